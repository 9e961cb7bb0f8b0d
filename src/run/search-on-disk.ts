import assert from "node:assert";
import type { Exploration } from "../checkers/exploration.js";
import { exploreOnDisk } from "../checkers/partitioned/explore.js";
import { fingerprintOf } from "../checkers/partitioned/identity.js";
import type { Model } from "../model/system.js";
import { encode } from "../values/encode.js";
import { VERSION } from "./package.js";
import type { PlannedRun } from "./plan.js";
import { UsageError } from "./problem.js";
import type { Hooks, RunRequest } from "./request.js";

export function searchOnDisk(run: PlannedRun, model: Model, request: RunRequest, hooks: Hooks): Promise<Exploration> {
  const { checkpoint: folder, strategy } = request;
  assert(folder !== undefined && run.digests && run.constants, "A run on disk has a folder, and its spec's digests");
  if (strategy !== "auto" && strategy !== "bfs")
    throw new UsageError(
      `Only breadth-first search keeps a checkpoint, and this run's strategy is ${strategy}. Give --strategy bfs, or leave out --checkpoint.`,
    );
  const identity = {
    settings: settingsOf(run, request),
    files: run.digests,
    release: VERSION,
    constants: run.constants,
  };
  return exploreOnDisk(model, { ...request, ...hooks }, { folder, identity, queue: hooks.queue });
}

/** All that decides which states there are, and what is asked of them. Limits and threads may change from one command to the next. */
function settingsOf({ spec, engine, params, prefix }: PlannedRun, request: RunRequest): Record<string, string> {
  const steps = prefix && fingerprintOf(encode([prefix.trace.initial, prefix.trace.steps.slice(0, prefix.step)]));
  return {
    "the spec": spec.name,
    "the engine": engine,
    ...Object.fromEntries(Object.entries(params).map(([name, value]) => [`the parameter ${name}`, encode(value)])),
    "the list of properties": (request.properties ?? []).join(", "),
    "the command": request.command === "find" ? "find" : "check or verify",
    symmetry: request.symmetry === false ? "off" : "on",
    ...(prefix && { "--from": `step ${prefix.step} of the trace ${steps?.slice(0, 8)}` }),
  };
}
