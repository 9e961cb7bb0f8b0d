/** Carries out one run: builds the model, searches it, and re-checks what the search found. */
import type { Finding } from "../checkers/checker.js";
import type { Route } from "../model/concrete.js";
import { SpecError } from "../model/spec-error.js";
import type { Model, System } from "../model/system.js";
import { watchedOnce } from "../model/variants.js";
import { expectDistinctNames } from "../spec/names.js";
import { describeEngine, expectedIn } from "../spec/spec.js";
import { defined } from "../trace/json.js";
import type { Origin, Trace } from "../trace/trace.js";
import { suggest } from "../values/nearest.js";
import { annotated } from "./annotate.js";
import { buildModel, outline } from "./build-model.js";
import { guarded, secondsToRetrace } from "./guarded.js";
import { type Evidence, judge } from "./judge.js";
import type { PlannedRun } from "./plan.js";
import { problemOf, UsageError } from "./problem.js";
import { type Found, type Hooks, type RunRequest, strategyOf } from "./request.js";
import type { Problem, PropertyResult, RunResult } from "./result.js";
import { searchRun } from "./search.js";

/** Never rejects: whatever goes wrong is the run's `error`. */
export async function perform(run: PlannedRun, request: RunRequest, hooks: Hooks): Promise<RunResult> {
  const { command } = request;
  let evidence = untried(run, request.properties);
  if (hooks.signal?.aborted) return judge(command, { ...evidence, stoppedBy: "interrupt" });
  const explain = (error: unknown): Promise<Problem> =>
    problemOf(error, { file: run.from?.file, code: run.spec.model });
  try {
    const model = buildModel(run.spec, run.engine, run.params);
    const system = outline(run.spec, model);
    checkProperties(run, system);
    const properties = system.properties
      .filter(({ name }) => request.properties?.includes(name) ?? true)
      .map(({ name, kind, description }): PropertyResult => ({ name, kind, description, verdict: "undecided" }));
    if (command === "find") expectWitnesses(properties, system);
    const assumptions = [...evidence.assumptions, ...system.premises.assumptions];
    const { bounds, switchedOff } = system.premises;
    const names = properties.map(({ name }) => name);
    const unchecked = system.properties.map(({ name }) => name).filter((name) => !names.includes(name));
    evidence = { ...evidence, properties, unchecked, bounds, assumptions, switchedOff };

    const strategy = strategyOf(run, request);
    const until = command !== "verify" ? names : run.hunt && evidence.expected;
    const found = await searchRun(run, model, { ...request, strategy, until, properties: names }, hooks);
    const {
      states,
      transitions,
      depth,
      seconds,
      stoppedBy,
      fired,
      cuts,
      initialCuts,
      symmetry,
      threads,
      growing,
      profile,
      simulation,
    } = found;
    evidence = {
      ...evidence,
      // A bound that a handler names in `cut` is known only once it is met.
      bounds: [...new Set([...evidence.bounds, ...Object.keys(cuts)])],
      strategy: found.strategy,
      checkpoint: found.checkpoint,
      exactStates: found.exactStates ?? String(states),
      states,
      transitions,
      depth,
      seconds,
      stoppedBy,
      fired,
      cuts,
      initialCuts,
      symmetry,
      threads,
      growing,
      profile,
      simulation,
    };
    const mistake = found.failure?.error ?? idleFault(system, found);
    let error = mistake && (await explain(mistake));
    if (error && found.failure?.route) {
      const { executionToFailure } = await import("../trace/build.js");
      const { route } = found.failure;
      const retrace = (): Problem["story"] => executionToFailure(model, route);
      error = { ...error, story: guarded("Retracing the failure", secondsToRetrace("always"), retrace) };
    }
    const watched = watchedOnce(model);
    let traces: Trace[] = [];
    for (const [index, property] of properties.entries()) {
      const finding = found.findings.find(({ name }) => name === property.name);
      const { verdict = "undecided", route, endsAtBound } = finding ?? {};
      try {
        if (route) traces.push(await traceOf(run, watched, property, route, finding));
        const isInDoubt = mistake && !found.failure && verdict === "holds";
        properties[index] = { ...property, verdict: isInDoubt ? "undecided" : verdict, endsAtBound };
      } catch (thrown) {
        // A violation that could not be re-checked stays undecided, and the other counterexamples are kept.
        error ??= await explain(thrown);
      }
    }
    try {
      if (traces.length > 0) traces = await comparedWithOtherEngines(run, traces);
    } catch (thrown) {
      error ??= await explain(thrown);
    }
    for (const [index, property] of properties.entries()) {
      const trace = traces.find(({ violation }) => violation.property === property.name);
      properties[index] = { ...property, trace: trace && annotated(trace, run, seedingOf(found, request)) };
    }
    const neverBroken = command === "verify" ? neverBrokenOf(run, properties) : [];
    return judge(command, { ...evidence, neverBroken, error }, found.coverage);
  } catch (error) {
    return judge(command, { ...evidence, stoppedBy: "error", error: await explain(error) });
  }
}

function seedingOf({ simulation }: Found, { share }: RunRequest): Trace["simulation"] {
  const steps = share?.variesLength ? undefined : share?.steps;
  return simulation?.failingRun && defined({ seed: simulation.failingRun.seed, steps });
}

/** A fault whose filter let nothing through has tested nothing, so no property can be said to hold under it. */
function idleFault(system: System, { coverage, stoppedBy, fired, findings }: Found): SpecError | undefined {
  const isAnyCleared = findings.some(({ verdict }) => verdict === "holds");
  const idle = system.filteredFaults.find((fault) => fired[fault] === 0);
  if (coverage !== "exhaustive" || stoppedBy || !isAnyCleared || idle === undefined) return undefined;
  return new SpecError(
    `faults.${idle === "lose" ? "losses" : "resets"} never struck: its filter matched no message that was ever on a link. ` +
      "Correct the filter, or switch the fault off with a budget of 0.",
  );
}

/** What is known of a run before its model is built. */
export function untried(run: PlannedRun, properties: readonly string[] | undefined): Evidence {
  const { spec, scenario } = run;
  return {
    ...originOf(run),
    description: spec.description,
    engineDescription: describeEngine(spec, run.engine),
    scenarioDescription: spec.scenarios[scenario].description,
    hunt: run.hunt,
    expected: expectationOf(run).filter((name) => properties?.includes(name) ?? true),
    states: 0,
    exactStates: "0",
    transitions: 0,
    depth: 0,
    seconds: 0,
    properties: [],
    unchecked: [],
    switchedOff: [],
    neverBroken: [],
    bounds: [],
    assumptions: assumptionsOf(run),
    fired: {},
    cuts: {},
    initialCuts: {},
    symmetry: false,
    threads: 0,
    growing: [],
  };
}

function expectationOf({ spec, scenario, engine }: PlannedRun): readonly string[] {
  return expectedIn(spec.scenarios[scenario], engine);
}

/** It goes by the expectations, which `verify` holds to be true, so the answer is the same however few runs are made. */
function neverBrokenOf({ spec }: PlannedRun, properties: readonly PropertyResult[]): string[] {
  const breakable = Object.values(spec.scenarios).flatMap(({ expect = {} }) => Object.values(expect).flat());
  return properties
    .filter(({ name, kind, verdict }) => kind !== "sometimes" && verdict === "holds" && !breakable.includes(name))
    .map(({ name }) => name);
}

export function assumptionsOf({ spec, scenario, prefix }: PlannedRun): string[] {
  const { assumptions = [] } = spec.scenarios[scenario];
  if (!prefix) return [...assumptions];
  return [...assumptions, `only what can follow step ${prefix.step} of ${prefix.file ?? "the given trace"} is judged`];
}

export function originOf({ spec, source, engine, scenario, params, overrides, prefix }: PlannedRun): Origin {
  const origin = { spec: spec.name, source, engine, scenario, params, overrides };
  return prefix ? { ...origin, after: defined({ step: prefix.step, file: prefix.file }) } : origin;
}

function expectWitnesses(wanted: readonly PropertyResult[], { properties }: System): void {
  const other = wanted.find(({ kind }) => kind !== "sometimes");
  if (!other) return;
  const names = properties.filter(({ kind }) => kind === "sometimes").map(({ name }) => name);
  const choice = names.length > 0 ? `Name one with --property: ${names.join(", ")}.` : "This model has none: add one.";
  const cause = `"${other.name}" is ${other.kind}, for which "check" finds counterexamples`;
  throw new UsageError(`find looks for a run that reaches a sometimes property, and ${cause}. ${choice}`);
}

function checkProperties(run: PlannedRun, system: System): void {
  const names = system.properties.map(({ name }) => name);
  if (names.length === 0) {
    throw new SpecError(
      `The model of ${run.spec.name} has no property, so there is nothing to check. ` +
        'Add one: .properties({ "its-name": always((state) => ...) }).',
    );
  }
  expectDistinctNames("properties", names);
  // Other parameters may well give other properties.
  if (Object.keys(run.overrides).length > 0) return;
  const stray = expectationOf(run).find((name) => !names.includes(name));
  if (stray === undefined) return;
  const claim = `Scenario "${run.scenario}" expects ${run.engine} to break "${stray}"`;
  throw new SpecError(`${claim}, but there is no such property. ${suggest(stray, names)}`);
}

export async function traceOf(
  run: PlannedRun,
  model: Model,
  { name: property, kind }: Pick<PropertyResult, "name" | "kind">,
  route: Route,
  { mayBeLonger, isRestUnlisted }: Partial<Finding> = {},
): Promise<Trace> {
  const { buildTrace } = await import("../trace/build.js");
  const counterexample = {
    origin: originOf(run),
    model,
    property,
    route,
    shortest: !mayBeLonger,
    isRestUnlisted,
    assumptions: assumptionsOf(run),
  };
  return guarded(`Retracing "${property}"`, secondsToRetrace(kind), () => buildTrace(counterexample));
}

/** Engine by engine: building one may set up data that all share, and reading its source takes longer than retracing. */
export async function comparedWithOtherEngines(run: PlannedRun, traces: Trace[]): Promise<Trace[]> {
  const { comparedWith } = await import("../trace/build.js");
  const { spec, engine, params } = run;
  let compared = traces;
  for (const other of Object.keys(spec.engines).filter((name) => name !== engine)) {
    let model: Model | undefined;
    const build = (): Model => (model ??= watchedOnce(buildModel(spec, other, params)));
    compared = compared.map((trace) => {
      const { property, kind } = trace.violation;
      return guarded(`Retracing "${property}" on ${other}`, secondsToRetrace(kind), () =>
        comparedWith(trace, other, build),
      );
    });
  }
  return compared;
}
