import { budgeted, newStep, type Semantics, stepCalls } from "./semantics.js";
import { copy, frozen, text } from "./values.js";

export function machineSemantics(config, actions): Semantics<{ data: unknown; spent: object }> {
  const inits = config.inits ?? [config.init];
  const rules = [...actions].flatMap(([name, action]) =>
    frozen(action.each ?? [undefined]).map((subject) =>
      budgeted(`action ${name}`, action.budget, {
        action: name,
        optional: action.optional,
        fair: action.fair,
        run(state, pick) {
          if (action.when && !action.when(state.data, subject)) return undefined;
          const step = newStep("action", name, { subject });
          const data = copy(state.data);
          action.run(data, subject, stepCalls(step, pick));
          return { state: { ...state, data: frozen(data) }, step };
        },
      }),
    ),
  );
  return {
    rules,
    symmetric: config.symmetric ?? [],
    start: (pick) => ({ data: frozen(inits[pick(inits.length)]), spent: {} }),
    key: text,
    world: (state) => state.data,
    picture: (state) => ({ nodes: [], inFlight: [], state: state.data }),
  };
}
