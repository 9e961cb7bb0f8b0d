/**
 * Measure 4 gallons with a 3-gallon and a 5-gallon jug. The spec claims that it cannot be done, so the counterexample
 * is the shortest solution.
 */
import { always, defineSpec, machine } from "everyrun";

const CAPACITY = { small: 3, big: 5 };
const JUGS = ["small", "big"] as const;

export default defineSpec({
  name: "die-hard",
  description: "The water jug puzzle",
  scenarios: { "four-gallons": { expect: { default: ["not-solved"] } } },
  model: () =>
    machine({ init: { small: 0, big: 0 } })
      .action("fill", { each: JUGS, run: (gallons, jug) => void (gallons[jug] = CAPACITY[jug]) })
      .action("empty", { each: JUGS, run: (gallons, jug) => void (gallons[jug] = 0) })
      .action("pour into", {
        each: JUGS,
        run(gallons, jug) {
          const other = jug === "big" ? "small" : "big";
          const poured = Math.min(gallons[other], CAPACITY[jug] - gallons[jug]);
          gallons[other] -= poured;
          gallons[jug] += poured;
        },
      })
      .properties({
        "not-solved": always(({ big }) => big !== 4, { explain: () => "the big jug holds exactly 4 gallons" }),
      }),
});
