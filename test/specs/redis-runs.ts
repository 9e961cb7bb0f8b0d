/** Runs of the Redis model that the search is asked to find, for the tests of the model and of real servers. */
import { everyStep } from "everyrun";
import spec from "../../specs/redis-subreplica/index.js";
import { explore } from "../../src/checkers/auto/explore.js";
import { buildTrace } from "../../src/trace/build.js";

/** The shortest counterexample, or undefined if the whole space has none. `adapt` may add to the model. */
export async function counterexample({ engine = "buggy", set = {}, property, adapt = (model) => model }) {
  const params = { ...spec.params, ...set };
  const model = adapt(spec.model({ params, engine: spec.engines[engine] }));
  const { findings, failure } = await explore(model, { properties: [property], workers: 1 });
  const [{ verdict, route }] = findings;
  if (failure || verdict === "undecided") throw failure?.error ?? new Error("the search did not finish");
  const origin = { spec: spec.name, source: spec.name, engine, scenario: "manual-failover", params, overrides: set };
  return route && buildTrace({ origin, model, property, route });
}

/** Leaves out the order of the bug report: C never learns of the failover from A's demotion. */
export const claimFirst = (model) =>
  model.assume({
    "C hears B's claim first": ({ node, events, before }) =>
      node !== "C" ||
      !events.some(({ event }) => event.type === "infers a failover") ||
      before.node("node", "C").state.slotOwner !== "A",
  });

/** Asks for a run that ends with such a step. */
export function reaching(isWanted) {
  return { property: "never", adapt: (model) => model.properties({ never: everyStep((step) => !isWanted(step)) }) };
}
