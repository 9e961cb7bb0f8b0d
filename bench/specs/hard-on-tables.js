/** Models in which nearly every state is a new situation, so that there is nothing to learn. */
import { always, defineSpec, machine } from "everyrun";

const counter = (limit) =>
  machine({ init: { count: 0 } })
    .action("add", { when: (state) => state.count < limit, run: (state) => void state.count++ })
    .properties({ "never-negative": always((state) => state.count >= 0) });

const loopOverEverything = (size) =>
  machine({ init: { dials: Array(size).fill(0) } })
    .action("turn", {
      each: [...Array(size).keys()],
      when: (state, dial) => state.dials[dial] < 4,
      run: (state, dial) => void state.dials[dial]++,
    })
    .properties({ "sum-is-small": always((state) => state.dials.reduce((sum, dial) => sum + dial) <= 4 * size) });

export default defineSpec({
  name: "hard-on-tables",
  params: { size: 8 },
  engines: { counter, "loop-over-everything": loopOverEverything },
  model: ({ params, engine }) => engine(params.size),
});
