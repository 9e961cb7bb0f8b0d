/** Seeded random runs of the buggy Redis engine, each to a state of rest. */
import fc from "fast-check";
import { FAILOVER } from "../../specs/redis-subreplica/model.js";
import spec from "../../specs/redis-subreplica/index.js";
import { driverRunOf } from "../../src/confirm/driver-run.js";
import { initialStates, meets, successors } from "../../src/model/concrete.js";
import { restAt } from "../../src/trace/rest.js";
import { advance, trailTo, executionOf } from "../../src/trace/walk.js";

const DRAWS = 2000;
/** Each link keeps its speed for a whole run, so that some frames are overtaken by many others. */
const SPEEDS = [0.02, 0.3, 1, 1, 5];

export function randomRun(seed) {
  const draws = fc.sample(fc.noBias(fc.nat(999_999)), { seed, numRuns: DRAWS }).map((draw) => draw / 1e6);
  const pick = (options, weightOf = () => 1) => {
    let left = draws.pop() * options.reduce((sum, option) => sum + weightOf(option), 0);
    return options.find((option) => (left -= weightOf(option)) < 0);
  };
  const params = {
    ...spec.params,
    failovers: pick(["B", "B", "B", "B,C", "B,C", "B,A", "B,A,B", "B,C,B"]),
    mode: pick(["default", "default", "default", "force", "takeover"]),
    overlap: pick([false, false, true]),
    racingPings: pick([0, 2, 4]),
    losses: pick([0, 0, 1]),
  };
  const system = spec.model({ params, engine: spec.engines.buggy }).lower();
  const speeds = system.rules.map(() => pick(SPEEDS));
  const weightOf = ({ step, move }) => {
    if (step.kind === "deliver") return speeds[move.rule];
    return { [FAILOVER]: 1, lose: 0.02 }[step.name] ?? 0.1;
  };

  let stop = advance(system, undefined, initialStates(system)[0]);
  for (;;) {
    const { state } = stop;
    const next = [...successors(system, state)];
    const isOver =
      next.every(({ step }) => step.name === "ping") &&
      typeof restAt(system, state, { maxRestStates: Infinity }) !== "string";
    if (isOver) break;
    stop = advance(system, stop, pick(next, weightOf));
  }
  const broken = system.properties
    .filter(({ kind, conditions }) => kind === "atQuiescence" && meets(system, stop.state, conditions[0]))
    .map(({ name }) => name);
  return { run: driverRunOf(executionOf(system, trailTo(stop)), { engine: "buggy", params }), broken };
}
