/** What a run found and covered, in words. */
import { relative } from "node:path";
import type { CommandResult, SourcePlace, PropertyResult, RunResult } from "../../run/result.js";
import { isCutShort, type StopReason } from "../../checkers/checker.js";
import { KINDS_ON_DISK } from "../../checkers/partitioned/kinds.js";
import type { Params } from "../../spec/spec.js";
import { lengthOf, mayHaveDetours, type Trace } from "../../trace/trace.js";
import { growthNotes } from "./profile.js";
import { counted, duration, groupBy, numeral } from "./text.js";

const STOPPED: Readonly<Record<StopReason, string>> = {
  violation: "Stopped at the first violation; --keep-going decides the other properties",
  decided: "Stopped before the last state, with the answer known",
  error: "Stopped at a mistake in the spec",
  "max-states": "Stopped at the limit on states (--max-states)",
  "max-depth": "Stopped at the limit on depth (--max-depth)",
  timeout: "Stopped at the time limit (--timeout)",
  "max-memory": "Stopped at the memory limit (--max-memory)",
  interrupt: "Interrupted",
};

export function paramsText(params: Params): string {
  return Object.entries(params)
    .map(([name, value]) => `${name}=${value}`)
    .join(" ");
}

export function scenarioName(run: Pick<RunResult, "scenario" | "overrides">): string {
  return `${run.scenario} ${paramsText(run.overrides)}`.trimEnd();
}

/** `valkey-election / stale-nack / buggy`, without the parts that the spec does not name. */
export function runName(run: Pick<RunResult, "spec" | "scenario" | "engine" | "overrides">): string {
  const named = [run.scenario, run.engine].filter((name) => name !== "default");
  return `${[run.spec, ...named].join(" / ")} ${paramsText(run.overrides)}`.trimEnd();
}

export function brokenIn(run: RunResult): PropertyResult[] {
  return run.properties.filter((property) => property.verdict === "violated");
}

export function verdictText(run: RunResult): string {
  const broken = brokenIn(run).map(({ name, trace }) => (trace ? name : `${name} (never reached)`));
  if (run.error) return "error";
  if (broken.length > 0) return `breaks ${broken.join(", ")}`;
  if (run.verdict === "holds" && run.properties.some(({ trace }) => trace)) return "found";
  return run.verdict === "nothing-found" ? "nothing found" : run.verdict;
}

export function withinBounds({ bounds }: RunResult): string {
  return bounds.length > 0 ? " within its bounds" : "";
}

export function fromStep({ after }: Pick<RunResult, "after">): string {
  return after ? ` from step ${after.step} on` : "";
}

/** What a run leaves unsaid of the model's properties: those that it did not decide, and those not asked of it. */
export function gapsIn(run: RunResult): { text: string; names: readonly string[] }[] {
  const open = run.error || run.verdict === "nothing-found" ? [] : undecidedIn(run);
  return Object.entries({ undecided: open, "not checked": run.unchecked })
    .filter(([, names]) => names.length > 0)
    .map(([gap, names]) => ({ text: `${counted(names.length, "property", "properties")} ${gap}`, names }));
}

/** A run's verdict, naming the properties that it is about if there are others. */
export function claimText(run: RunResult): string {
  if (verdictText(run) !== "holds") return verdictText(run);
  const names = run.properties.map(({ name }) => name);
  const subject = run.unchecked.length === 0 ? "holds" : `${names.join(", ")} ${names.length > 1 ? "hold" : "holds"}`;
  return subject + withinBounds(run) + fromStep(run);
}

export function undecidedIn({ properties }: RunResult): string[] {
  return properties.filter(({ verdict }) => verdict === "undecided").map(({ name }) => name);
}

export function detourNote(trace: Trace): string {
  return mayHaveDetours(trace) ? " (not known to be shortest)" : "";
}

/** For a hunt that passed, which says nothing of these. */
export function leftUndecided(run: RunResult): string[] {
  return run.hunt && run.status === "passed" ? undecidedIn(run) : [];
}

export function propertyText({ kind, verdict, trace, endsAtBound }: PropertyResult, run: RunResult): string {
  if (verdict === "undecided" && run.simulation && kind !== "sometimes") {
    return kind === "always" || kind === "everyStep" || kind === "noDeadlock"
      ? "no violation found"
      : "not tested: random runs cannot decide it";
  }
  if (verdict === "undecided") return "undecided";
  if (trace)
    return `${kind === "sometimes" ? "reached" : "violated"} in ${counted(lengthOf(trace), "step")}${detourNote(trace)}`;
  if (kind === "sometimes") return verdict === "holds" ? "reached" : "never reached";
  if (endsAtBound && kind === "alwaysPossible")
    return `${verdict}, leaving aside ${counted(endsAtBound, "state")} from which only a bound can be reached`;
  return endsAtBound
    ? `${verdict}, leaving aside the runs that end at a bound in ${counted(endsAtBound, "state")}`
    : verdict;
}

export function coverageText(run: RunResult): string {
  const { simulation, transitions, depth, checkpoint } = run;
  const covered = simulation
    ? [counted(simulation.runs, "random run"), counted(transitions ?? 0, "step"), `seed ${simulation.seed}`]
    : [
        counted(BigInt(run.exactStates), "state") + (run.symmetry ? " up to symmetry" : ""),
        ...(transitions === undefined ? [] : [counted(transitions, "transition")]),
        ...(depth === undefined ? [] : [`depth ${numeral(depth)}`]),
        ...(checkpoint?.resumedAt === undefined ? [] : [`resumed at depth ${numeral(checkpoint.resumedAt)}`]),
      ];
  return (
    [...covered, duration(run.seconds)].join(", ") +
    (run.strategy && run.strategy !== "bfs" ? `, by ${run.strategy} search` : "")
  );
}

/** What random runs saw, which their number does not say. */
export function sampleText({ simulation, transitions = 0, depth = 0 }: RunResult): string | undefined {
  if (!simulation?.runs) return undefined;
  const lengths = `${counted(Math.round(transitions / simulation.runs), "step")} on average, and at most ${numeral(depth)}`;
  return `Covered about ${counted(simulation.covered, "state")}, apart from messages in flight. A run took ${lengths}.`;
}

export function boundTexts(run: RunResult): string[] {
  if (run.transitions === undefined) return [...run.bounds];
  return run.bounds.map((bound) => {
    if (!Object.hasOwn(run.cuts, bound)) return bound;
    const cut = run.cuts[bound];
    const atStart = Object.hasOwn(run.initialCuts, bound) ? run.initialCuts[bound] : 0;
    const parts = [atStart > 0 && counted(atStart, "initial state"), cut > atStart && counted(cut - atStart, "step")];
    return `${bound} (${cut === 0 ? "never met" : `cut ${parts.filter(Boolean).join(" and ")}`})`;
  });
}

/** Only a search that saw everything, or random runs that went on to their end, can say that an action never fired. */
function knowsWhatFired(run: RunResult): boolean {
  return !run.error && (!run.stoppedBy || run.verdict === "nothing-found");
}

export function neverFired(run: RunResult): string[] {
  return knowsWhatFired(run) ? Object.keys(run.fired).filter((action) => run.fired[action] === 0) : [];
}

/** With the actions that could not fire. Empty only if all did. */
export function idleTexts(run: RunResult): string[] {
  const off = run.switchedOff.length > 0 ? [`${run.switchedOff.join(", ")} (switched off)`] : [];
  if (knowsWhatFired(run)) return [...neverFired(run), ...off];
  const counts = Object.values(run.fired);
  const haveAllFired = counts.length > 0 && counts.every((count) => count > 0);
  return haveAllFired
    ? off
    : [...off, `${off.length > 0 ? "the rest is " : ""}not known, since the search stopped early`];
}

/** What a verdict rests on. Each is to be shown even if it is empty. */
export function limitsOf(run: RunResult): [title: string, items: readonly string[]][] {
  return [
    ["Assumptions", run.assumptions],
    ["Bounds", boundTexts(run)],
    ["Never fired", idleTexts(run)],
  ];
}

/** Nothing shows that these properties can fail, so their passes may be empty. The runs are of one spec. */
export function neverBrokenNote(runs: readonly RunResult[]): string | undefined {
  const broken = runs.flatMap((run) => brokenIn(run).map(({ name }) => name));
  const names = [...new Set(runs.flatMap((run) => run.neverBroken))].filter((name) => !broken.includes(name));
  if (names.length === 0) return undefined;
  const doubt = `so nothing shows that ${names.length === 1 ? "it" : "they"} can fail`;
  return `No engine breaks ${names.join(", ")} in any scenario of ${runs[0].spec}, ${doubt}.`;
}

export function neverBrokenNotes({ runs }: CommandResult): string[] {
  return [...groupBy(runs, (run) => run.spec).values()].flatMap((ofSpec) => neverBrokenNote(ofSpec) ?? []);
}

/** Why the result is less than the whole truth. */
export function caveatsOf(run: RunResult): string[] {
  const failing = run.simulation?.failingRun;
  const undecided = leftUndecided(run);
  const isDecided = run.properties.every((property) => property.verdict !== "undecided");
  const stopped = run.stoppedBy === "violation" && (isDecided || run.simulation) ? undefined : run.stoppedBy;
  return [
    ...(stopped && !run.error && undecided.length === 0 ? [`${STOPPED[stopped]}.`] : []),
    ...(undecided.length > 0 ? [`This scenario only hunts. Not decided: ${undecided.join(", ")}.`] : []),
    ...(run.unchecked.length > 0 && run.verdict !== "violated" && !run.error
      ? [`Not checked, since --property names others: ${run.unchecked.join(", ")}.`]
      : []),
    ...checkpointNotes(run),
    ...growthNotes(run),
    ...(failing
      ? [`Found in run ${numeral(failing.index + 1)}, and shrunk. To repeat it: --seed ${failing.seed} --runs 1`]
      : []),
    ...(run.verdict === "nothing-found" ? ["Random runs found nothing, which does not show that it holds."] : []),
  ];
}

function checkpointNotes({ checkpoint, stoppedBy, simulation, properties }: RunResult): string[] {
  if (!isCutShort(stoppedBy) || simulation) return [];
  if (checkpoint) {
    const more = stoppedBy === "timeout" || stoppedBy === "interrupt" ? "" : ", with a higher limit,";
    return [
      `Run the command again${more} to go on from depth ${numeral(checkpoint.depth)}, which ${checkpoint.folder} holds.`,
    ];
  }
  const onDisk = properties.filter(({ kind }) => KINDS_ON_DISK.includes(kind));
  if (stoppedBy !== "max-memory" || onDisk.length === 0) return [];
  const choice = onDisk.length < properties.length ? onDisk.map(({ name }) => ` --property ${name}`).join("") : "";
  return [`To search with the states on disk, add: --checkpoint DIR${choice}`];
}

/** How a run of `verify` departs from its scenario's expectation. */
export function surprisesOf(run: RunResult): string[] {
  const isWitness = (name: string): boolean => run.properties.some((one) => one.name === name && !one.trace);
  return [
    ...run.unexpected.map(
      (name) => `${name} is ${isWitness(name) ? "never reached" : "violated"}, which is not expected.`,
    ),
    ...run.missed.map((name) => `${name} is expected to break, and holds.`),
  ];
}

export function placeText({ file, line, column }: SourcePlace): string {
  return [relative(process.cwd(), file), line, column].filter((part) => part !== undefined).join(":");
}

export function totalText({ command, runs, errors, seconds }: CommandResult): string {
  const share = (status: RunResult["status"], what: string): string[] => {
    const count = runs.filter((run) => run.status === status).length;
    return count > 0 ? [`${numeral(count)} ${what}`] : [];
  };
  const passed = { check: "held", verify: "as expected", simulate: "with nothing found", find: "found" }[command];
  const shares = [
    ...share("passed", passed),
    ...share(
      "failed",
      { check: "violated", verify: "not as expected", simulate: "violated", find: "never reached" }[command],
    ),
    ...share("incomplete", "incomplete"),
    ...share("error", "with an error"),
    ...(errors.length > 0 ? [counted(errors.length, "error") + " outside the runs"] : []),
  ];
  return `${counted(runs.length, "run")} in ${duration(seconds)}${shares.length > 0 ? ": " : ""}${shares.join(", ")}`;
}

/** One spec's runs: a row for each scenario, a column for each engine. */
export interface Matrix {
  readonly spec: string;
  readonly description?: string;
  readonly engines: readonly string[];
  readonly engineDescriptions: readonly (string | undefined)[];
  readonly rows: readonly { scenario: string; description?: string; cells: readonly (RunResult | undefined)[] }[];
}

export function matricesOf(runs: readonly RunResult[]): Matrix[] {
  return Array.from(
    groupBy(runs, (run) => run.spec),
    ([spec, ofSpec]) => {
      const engines = [...new Set(ofSpec.map((run) => run.engine))];
      const rows = Array.from(groupBy(ofSpec, scenarioName), ([scenario, inRow]) => ({
        scenario,
        description: inRow[0].scenarioDescription,
        cells: engines.map((engine) => inRow.find((run) => run.engine === engine)),
      }));
      const engineDescriptions = engines.map((name) => ofSpec.find(({ engine }) => engine === name)?.engineDescription);
      return { spec, description: ofSpec[0].description, engines, engineDescriptions, rows };
    },
  );
}
