/** What the views share: a saved counterexample, and the addresses by which they lead to each other. */
import type { RunResult } from "../../run/result.js";
import type { Trace } from "../../trace/trace.js";
import type { Confirmation } from "../confirmations.js";
import { digestOf } from "../paths.js";
import { runName } from "../words/runs.js";

export interface Exhibit {
  readonly trace: Trace;
  /** The saved trace. */
  readonly file: string;
  readonly confirmations: readonly Confirmation[];
}

/** The command that found a counterexample, as seen from the page that shows it. */
export interface Surroundings {
  readonly runs: readonly RunResult[];
  /** The address of the index: empty within the index, and absent if there is none. */
  readonly index?: string;
  addressOf(trace: Trace): string | undefined;
}

export const ALONE: Surroundings = { runs: [], addressOf: () => undefined };

export function tabTitleOf(trace: Trace): string {
  return `${trace.violation.property} · ${runName(trace)}`;
}

/** Anchors come from names, so that an old link never opens another run. */
export function anchorOf(trace: Trace): string {
  return `trace-${digestOf(JSON.stringify([trace.source, runName(trace), trace.violation.property]))}`;
}

export function runAnchor(run: RunResult): string {
  return `run-${runDigest(run)}`;
}

/** Of the run's cell in the overview. */
export function cellAnchor(run: RunResult | Trace): string {
  return `cell-${runDigest(run)}`;
}

function runDigest(run: RunResult | Trace): string {
  return digestOf(JSON.stringify([run.source, run.spec, run.scenario, run.engine]));
}
