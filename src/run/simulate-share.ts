import { distinctIn } from "../checkers/random/coverage.js";
import { simulateModel } from "../checkers/random/simulate.js";
import type { Model } from "../model/system.js";
import type { Found, Hooks, RunRequest, Share } from "./request.js";

export async function simulateShare(model: Model, request: RunRequest, share: Share, hooks: Hooks): Promise<Found> {
  const { seed, steps, variesLength, usual } = share;
  let seconds = 0;
  // A failure elsewhere sets a number, and the runs before that one are made whatever the time.
  const wanted = (): number =>
    usual && share.runs[0] === Infinity && seconds > usual.seconds ? usual.runs : share.runs[0];
  const { runs, longestRun, failingRun, sketch, ...found } = await simulateModel(model, {
    ...request,
    seed,
    steps,
    variesLength,
    leastRuns: usual?.runs,
    share,
    signal: hooks.signal,
    runs: wanted,
    onProgress: (progress) => {
      ({ seconds } = progress);
      hooks.onProgress?.({ ...progress, states: 0, transitions: progress.steps, depth: progress.longestRun });
    },
  });
  return {
    ...found,
    states: 0,
    transitions: found.steps,
    depth: longestRun,
    symmetry: false,
    threads: 1,
    simulation: { seed, runs, steps, failingRun, covered: sketch ? distinctIn(sketch) : 0, sketch },
  };
}
