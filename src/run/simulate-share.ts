import { simulateModel } from "../checkers/random/simulate.js";
import type { Model } from "../model/system.js";
import type { Found, Hooks, RunRequest, Share } from "./request.js";

export async function simulateShare(model: Model, request: RunRequest, share: Share, hooks: Hooks): Promise<Found> {
  const { seed, steps } = share;
  const { runs, longestRun, failingRun, ...found } = await simulateModel(model, {
    ...request,
    seed,
    steps,
    share,
    signal: hooks.signal,
    runs: () => share.runs[0],
    onProgress: (progress) =>
      hooks.onProgress?.({ ...progress, states: 0, transitions: progress.steps, depth: progress.longestRun }),
  });
  return {
    ...found,
    states: 0,
    transitions: found.steps,
    depth: longestRun,
    symmetry: false,
    threads: 1,
    simulation: { seed, runs, steps, failingRun },
  };
}
