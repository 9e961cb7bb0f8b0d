/** Another engine's own verdict on a counterexample's property. Only a search of that engine can clear it. */
import { isDeepStrictEqual } from "node:util";
import type { RunResult } from "../../run/result.js";
import { type Comparison, lengthOf, type Trace } from "../../trace/trace.js";
import { avoids, byLeastChange } from "./comparisons.js";
import { fromStep, withinBounds } from "./runs.js";
import { counted } from "./text.js";

export interface Standing {
  readonly comparison: Comparison;
  /** `unsearched` if the command made no run of that engine on the property, and the steps do not break it. */
  readonly verdict: "holds" | "violated" | "undecided" | "unsearched";
  /** The engine's own run, and its counterexample. */
  readonly run?: RunResult;
  readonly counterexample?: Trace;
}

/** `runs` are those of the command that found the trace. The cure, if there is one, comes first. */
export function standingsOf(trace: Trace, runs: readonly RunResult[]): Standing[] {
  const settingOf = ({ spec, source, scenario, params, after }: Trace | RunResult): unknown[] => [
    spec,
    source,
    scenario,
    { ...params },
    after,
  ];
  const peers = runs.filter((run) => isDeepStrictEqual(settingOf(run), settingOf(trace)));
  const standings = byLeastChange(trace.comparisons).map((comparison): Standing => {
    const run = peers.find(({ engine }) => engine === comparison.engine);
    const own = run?.properties.find(({ name }) => name === trace.violation.property);
    if (own?.verdict === "violated") return { comparison, verdict: "violated", run, counterexample: own.trace };
    if (comparison.outcome === "violated") return { comparison, verdict: "violated" };
    if (run?.error) return { comparison, verdict: "undecided", run };
    return own ? { comparison, verdict: own.verdict, run } : { comparison, verdict: "unsearched" };
  });
  const cure = cureAmong(standings);
  return cure ? [cure, ...standings.filter((standing) => standing !== cure)] : standings;
}

/** The least change that avoids the steps, among those known to hold or else expected to; or the one that is left. */
export function cureAmong(standings: readonly Standing[]): Standing | undefined {
  const candidates = standings.filter(({ comparison, verdict }) => {
    return (
      avoids(comparison) && (verdict === "holds" || (verdict !== "violated" && comparison.expected !== "violated"))
    );
  });
  return (
    candidates.find(({ verdict }) => verdict === "holds") ??
    candidates.find(({ comparison }) => comparison.expected === "holds") ??
    (candidates.length === 1 ? candidates[0] : undefined)
  );
}

/** A search that went on from a trace has seen only some of the engine's runs. */
export function cureTitle({ verdict, run }: Standing): string {
  return `The smallest change that ${verdict === "holds" && !run?.after ? "cures it" : "avoids these steps"}`;
}

export function standingText({ comparison, verdict, run, counterexample }: Standing): string {
  const expectation = { holds: "expected to hold", violated: "expected to break it by other steps" };
  if (verdict === "unsearched") return comparison.expected ? expectation[comparison.expected] : "not searched";
  if (verdict === "holds") return `holds${run ? withinBounds(run) + fromStep(run) : ""}`;
  if (verdict === "undecided") return run?.simulation && !run.error ? "nothing found by random runs" : "undecided";
  const how = comparison.outcome === "violated" ? "" : " by other steps";
  return `breaks it${how}${counterexample ? `, in ${counted(lengthOf(counterexample), "step")}` : ""}`;
}

/**
 * The runs that a trace's own record does not foretell. Markdown tells only of these, so that a file which is kept in a
 * repository is the same after `check` of one engine as after a `verify` that passes.
 */
export function unforeseenRuns(trace: Trace, runs: readonly RunResult[]): RunResult[] {
  return standingsOf(trace, runs).flatMap(({ comparison, verdict, run }) => {
    const isForetold = comparison.outcome === "violated" || verdict === comparison.expected || verdict === "undecided";
    return run && !isForetold ? [run] : [];
  });
}
