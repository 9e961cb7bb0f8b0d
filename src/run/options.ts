import {
  aBoolean,
  aFunction,
  anything,
  aString,
  type Check,
  fields,
  listOf,
  oneOf,
  recordOf,
  that,
} from "../model/settings.js";
import type { Limits, Progress } from "../checkers/exploration.js";
import type { Params } from "../spec/spec.js";
import { type Strategy, STRATEGY_NAMES } from "../spec/strategy.js";
import { type Trace, TRACE_FORMAT } from "../trace/trace.js";
import type { SpecArgument } from "./load.js";
import { OPTION_RULES, type RuledOption } from "./option-rules.js";
import type { RunResult } from "./result.js";

export interface RunName {
  readonly spec: string;
  readonly engine: string;
  readonly scenario: string;
}

/** Which runs, and which of their properties. */
export interface Selection {
  readonly engine?: string | readonly string[];
  readonly scenario?: string | readonly string[];
  readonly properties?: readonly string[];
}

export interface Controls {
  /** Threads for the whole command, shared between runs and within them. By default, the cores available. */
  readonly workers?: number;
  /** Ends the search as `incomplete`, with all that was found so far. */
  readonly signal?: AbortSignal;
  /** Called several times a second for each run under way. */
  readonly onProgress?: (progress: Progress, run: RunName) => void;
  /** Called with each run's result, in the order of `runs`. */
  readonly onRun?: (result: RunResult) => void;
  /** Gives each run a `profile`: the time in each of the spec's functions, and what makes the space large. */
  readonly profile?: boolean;
  /** A folder to write counterexamples and reports into. From code, nothing is written without it. */
  readonly reports?: string;
  /** The URL of a Redis or Valkey server, through which `everyrun worker` processes do the work. */
  readonly queue?: string;
  /** Called when the command has to wait for a worker, or for the queue's server. */
  readonly onNotice?: (notice: string) => void;
}

/** Each limit applies to each run, except that memory is that of the whole process. */
export interface SearchOptions extends Selection, Controls, Limits {
  /** By default the scenario's, or else `auto`. */
  readonly strategy?: Strategy;
  /** False to count every state, and not classes under symmetry. */
  readonly symmetry?: boolean;
  /** A folder to keep the search in. If it holds this search already, that goes on from its last finished level. */
  readonly checkpoint?: string;
}

export interface FindOptions extends SearchOptions {
  /** Parameters to change. */
  readonly set?: Params;
  /** Search only what can follow a step of this trace, or of the one in this file. Its engine and parameters are the defaults. */
  readonly from?: string | Trace;
  /** That step; by default the last. */
  readonly at?: number;
}

export interface CheckOptions extends FindOptions {
  /** Go on after a violation, until every property is decided. */
  readonly keepGoing?: boolean;
}

export interface VerifyOptions extends SearchOptions {
  /** Include the scenarios marked slow. */
  readonly all?: boolean;
  /** Do only one part of the runs. `index` counts from 1. */
  readonly shard?: { readonly index: number; readonly count: number };
}

export interface SimulateOptions
  extends Selection, Controls, Pick<CheckOptions, "set" | "from" | "at" | "timeoutSeconds" | "maxMemoryMiB"> {
  /** By default 10,000, and more for up to 30 seconds while they cover new states; or with a timeout as many as fit. */
  readonly runs?: number;
  /** The most steps in one run. By default it varies from run to run, up to 1,000. */
  readonly steps?: number;
  /** A whole number below 2^32; random by default. */
  readonly seed?: number;
}

export interface ReplayOptions {
  /** Another engine than the one that the trace was found on. */
  readonly engine?: string;
  /** Parameters to change from those of the trace. */
  readonly set?: Params;
  /** The spec, if it is no longer where the trace says. */
  readonly spec?: SpecArgument;
  readonly signal?: AbortSignal;
}

export interface WalkOptions {
  /** By default the trace's, or the spec's first. */
  readonly engine?: string;
  readonly scenario?: string;
  /** Parameters to change. */
  readonly set?: Params;
  /** The step of a trace to stand at; by default the last. */
  readonly at?: number;
  /** The spec of a trace, if it is no longer where the trace says. */
  readonly spec?: SpecArgument;
}

const names: Check = (value, where) => (Array.isArray(value) ? listOf(aString) : aString)(value, where);
const aSignal = that((value) => value instanceof AbortSignal, "an AbortSignal");

/** Its value is not shown, since it may hold a password. */
const aSecret: Check = (value, where) => {
  if (typeof value !== "string") throw new TypeError(`${where} must be a string.`);
};

function ruled(...options: RuledOption[]): Record<string, Check> {
  return Object.fromEntries(options.map((name) => [name, that(OPTION_RULES[name].isRight, OPTION_RULES[name].wanted)]));
}

const common = {
  ...ruled("workers", "timeoutSeconds", "maxMemoryMiB"),
  engine: names,
  scenario: names,
  properties: listOf(aString),
  signal: aSignal,
  onProgress: aFunction,
  onRun: aFunction,
  onNotice: aFunction,
  queue: aSecret,
  profile: aBoolean,
};
const search = {
  ...common,
  ...ruled("maxStates", "maxDepth", "checkpoint"),
  symmetry: aBoolean,
  strategy: oneOf(STRATEGY_NAMES),
};

const aTrace = that(
  (value) => typeof value === "string" || Object(value).format === TRACE_FORMAT,
  "a trace, or the path of one",
);
const ofOneRun = { ...ruled("reports", "at"), set: recordOf(anything), from: aTrace };

const OPTION_CHECKS = {
  simulate: fields({ ...common, ...ofOneRun, ...ruled("runs", "steps", "seed") }),
  check: fields({ ...search, ...ofOneRun, keepGoing: aBoolean }),
  find: fields({ ...search, ...ofOneRun }),
  verify: fields({ ...search, ...ruled("reports", "shard"), all: aBoolean }),
  testSpecs: fields({ ...search, all: aBoolean }),
  walk: fields({ ...ruled("at"), engine: aString, scenario: aString, spec: anything, set: recordOf(anything) }),
  replay: fields({ engine: aString, spec: anything, set: recordOf(anything), signal: aSignal }),
};

/** Callers in plain JavaScript have no compiler to catch a mistyped option. */
export function checkOptions(command: keyof typeof OPTION_CHECKS, options: unknown): void {
  try {
    OPTION_CHECKS[command](options, "options");
  } catch (error) {
    throw new TypeError(`${command}: ${(error as Error).message}`, { cause: error });
  }
}

export type CommandOptions = CheckOptions & VerifyOptions & SimulateOptions;
