import type { Shelf } from "./lens.js";
import { Budgets, newStep, type Semantics, stepCalls } from "./semantics.js";
import { copy, frozen, sharing } from "./values.js";

export function machineSemantics(config, actions, shelf: Shelf): Semantics<{ data: object; spent: number[] }> {
  const inits = config.inits ?? [config.init];
  const budgets = new Budgets();
  /** Puts away each field of a copy that no one else holds. */
  const stored = (data, old = {}) => {
    for (const field in data) data[field] = shelf.keep(field, data[field], old[field]);
    return data;
  };
  const rules = [...actions].flatMap(([name, action]) =>
    frozen(action.each ?? [undefined]).map((subject) =>
      budgets.limit(name, action.budget, {
        action: name,
        optional: action.optional,
        fair: action.fair,
        member: { name, item: subject },
        run(state, pick) {
          if (action.when && !action.when(state.data, subject)) return undefined;
          const step = newStep("action", name, undefined, subject);
          const data = copy(state.data);
          action.run(data, subject, stepCalls(step, pick));
          return { state: { data: stored(data, state.data), spent: state.spent }, step };
        },
      }),
    ),
  );
  return {
    rules,
    symmetric: config.symmetric ?? [],
    start: (pick) => ({ state: { data: stored(copy(inits[pick(inits.length)])), spent: budgets.unspent } }),
    key({ data, spent }, { name, inOrder }) {
      const fields = Object.keys(data).map((field) => `${name(field)}:${name(data[field])}`);
      return `${(inOrder ? fields : fields.sort()).join()} ${spent.join()}`;
    },
    world: (state, before) => (before ? sharing(state.data, before.data) : state.data),
    picture: (state) => ({ nodes: [], inFlight: [], state: state.data }),
  };
}
