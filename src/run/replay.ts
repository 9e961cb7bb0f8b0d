import type { Params, Spec } from "../spec/spec.js";
import { readOverrides } from "../spec/params.js";
import { locateSpec, readTrace } from "../trace/file.js";
import { type Replay, replayTrace } from "../trace/replay.js";
import type { Trace } from "../trace/trace.js";
import { buildModel, outline } from "./build-model.js";
import { guarded, secondsToRetrace } from "./guarded.js";
import { type LoadedSpec, loadSpecs } from "./load.js";
import type { ReplayOptions } from "./options.js";
import { paramsFor, unknownNames } from "./plan.js";
import { problemOf } from "./problem.js";
import type { Problem, Status } from "./result.js";

export interface ReplayResult {
  /** Whether every step happened and nothing broke. */
  readonly ok: boolean;
  /** `failed`: the violation came back, or a witness is none any more. `incomplete`: a step cannot happen here, or the replay gave up. */
  readonly status: Status;
  readonly errors: readonly Problem[];
  /** The rest is there once the trace could be tried. */
  readonly trace?: Trace;
  readonly spec?: Spec;
  readonly engine?: string;
  /** The parameters that were changed for this replay. */
  readonly set?: Params;
  readonly replay?: Omit<Replay, "error">;
}

const STATUS = {
  passed: "passed",
  violated: "failed",
  error: "error",
  blocked: "incomplete",
  undecided: "incomplete",
} as const;

export async function runReplay(given: string | Trace, options: ReplayOptions): Promise<ReplayResult> {
  const refusal = (errors: Problem[]): ReplayResult => ({ ok: false, status: "error", errors });
  let loaded: LoadedSpec | undefined;
  const explain = (error: unknown): Promise<Problem> =>
    problemOf(error, { file: loaded?.from?.file, code: loaded?.spec.model });
  try {
    const trace = typeof given === "string" ? await readTrace(given) : given;
    const { specs, errors } = await loadSpecs([
      options.spec ?? locateSpec(trace, typeof given === "string" ? given : "."),
    ]);
    loaded = specs.length === 1 ? specs[0] : specs.find(({ spec }) => spec.name === trace.spec);
    const advice = {
      message: `The trace needs the spec "${trace.spec}" from ${trace.source}. Give its place with --spec.`,
    };
    if (!loaded) return refusal(options.spec && errors.length > 0 ? errors : [...errors, advice]);
    const { spec } = loaded;
    const engine = options.engine ?? trace.engine;
    const mistakes = unknownNames([spec], { engine });
    if (mistakes.length > 0) return refusal(mistakes);
    if (options.signal?.aborted) return { ok: false, status: "incomplete", errors: [] };

    const set = readOverrides(spec, options.set ?? {});
    const model = buildModel(spec, engine, { ...paramsFor(trace, spec), ...set });
    outline(spec, model);
    const { error, ...replay } = guarded("The replay", secondsToRetrace(trace.violation.kind), () =>
      replayTrace(trace, model),
    );
    const status = replay.isReached === false ? "failed" : STATUS[replay.outcome];
    return {
      ok: status === "passed",
      status,
      errors: error ? [await explain(error)] : [],
      trace,
      spec,
      engine,
      set,
      replay,
    };
  } catch (error) {
    return refusal([await explain(error)]);
  }
}
