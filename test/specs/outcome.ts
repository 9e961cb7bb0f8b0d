import type { Spec } from "everyrun";
import { explore } from "../../src/checkers/auto/explore.js";

/** Explores one run to its end. `broken` maps each violated property to its shortest counterexample's length. */
export async function outcomeOf(spec: Spec, { engine = "default", scenario = "", params = {}, symmetry = true } = {}) {
  const model = spec.model({
    engine: spec.engines[engine],
    params: { ...spec.params, ...spec.scenarios[scenario]?.params, ...params },
  });
  const { states, findings, stoppedBy, failure, cuts } = await explore(model, {
    keepGoing: true,
    workers: 1,
    symmetry,
  });
  if (stoppedBy) throw failure?.error ?? new Error(`The search was stopped by ${stoppedBy}`);
  const notHolding = findings.filter(({ verdict }) => verdict !== "holds");
  return {
    states,
    cuts,
    checked: findings.map(({ name }) => name),
    broken: Object.fromEntries(notHolding.map(({ name, route }) => [name, route?.moves.length])),
  };
}
