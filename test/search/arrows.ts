import { machine } from "everyrun";

/** A machine whose actions are lists of arrows between numbered states, such as "0>1 1>0". */
export function arrows(actions) {
  return Object.entries(actions).reduce(
    (model, [name, [list, options]]) => {
      const from = (x) => list.split(" ").flatMap((arrow) => (arrow.startsWith(`${x}>`) ? Number(arrow.slice(2)) : []));
      const run = (state, _, { choose }) => void (state.x = choose(from(state.x)));
      return model.action(name, { ...options, when: ({ x }) => from(x).length > 0, run });
    },
    machine({ init: { x: 0 } }),
  );
}
