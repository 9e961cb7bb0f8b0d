/** The functions of the platform whose answers do not follow from their arguments. */
import childProcess from "node:child_process";
import crypto from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import { isDeepStrictEqual, types } from "node:util";
import v8 from "node:v8";
import { escapeIfStandIn } from "./stand-in.js";

export interface Forbidden {
  readonly owner: object;
  readonly key: string;
  readonly message: string;
  /** For one that is harmless with some arguments. */
  readonly when?: (values: unknown[], isConstructed: boolean) => boolean;
  /** It is the property's getter that is forbidden, and not a function that the property holds. */
  readonly isGetter?: boolean;
  /** Building a model may use it, as to read a file of settings. */
  readonly inStepsOnly?: boolean;
}

export const USE_ACTION = "Model a timer as an action that may fire at any moment.";
const USE_CHOOSE = "Use choose([...]), so that every outcome is explored.";
const USE_STATE = "A step may depend only on its arguments. Read it once in model(), or keep it in the state.";

function calls(owner: object, prefix: string, keys: string, remedy: string, inStepsOnly = false): Forbidden[] {
  return keys
    .split(" ")
    .filter((key) => key in owner)
    .map((key) => ({ owner, key, message: `${prefix}${key}() was called. ${remedy}`, inStepsOnly }));
}

/** These are harmless, but a probe that hands one a stand-in must end, even if the user's code would catch the failure. */
function onPlainValuesOnly(owner: object, keys: string): Forbidden[] {
  return calls(owner, "", keys, "", true).map((call) => ({ ...call, when: ([value]) => escapeIfStandIn(value) }));
}

function clockReadThrough(name: string, owner: object, key: string, when: Forbidden["when"]): Forbidden {
  return { owner, key, message: `the clock was read through ${name}. ${USE_ACTION}`, when };
}

function clockBehind(name: string, owner: object, key: string): Forbidden {
  return { ...clockReadThrough(name, owner, key, undefined), isGetter: true, inStepsOnly: true };
}

/** Asked for each time that guards go up, since a test may have replaced a global, as fake timers do. */
export function forbiddenFunctions(): Forbidden[] {
  // Node loads this on first use, and would keep the guards on `types`. It must not meet their throws; see stand-in.ts.
  isDeepStrictEqual(0, 0);
  const { Temporal } = globalThis as { Temporal?: { Now: object } };
  const lacksDate = ([date]: unknown[]): boolean => date === undefined;
  const isPresent = (values: unknown[], isConstructed: boolean): boolean => !isConstructed || values.length === 0;
  const generators = "generateKeySync generateKeyPairSync generatePrimeSync";
  const usage = "cpuUsage memoryUsage resourceUsage availableMemory";
  const heap = "getHeapStatistics getHeapSpaceStatistics getHeapCodeStatistics getHeapSnapshot";
  const reads = "readFileSync readSync readvSync readdirSync opendirSync readlinkSync globSync";
  return [
    ...onPlainValuesOnly(types, "isSet isMap isProxy"),
    ...onPlainValuesOnly(globalThis, "structuredClone"),
    ...calls(Math, "Math.", "random", USE_CHOOSE),
    ...calls(crypto, "crypto.", `randomBytes randomInt randomUUID randomFill randomFillSync ${generators}`, USE_CHOOSE),
    ...calls(crypto.ECDH.prototype, "ECDH.", "generateKeys", USE_CHOOSE),
    ...calls(Object.getPrototypeOf(crypto.webcrypto), "crypto.", "getRandomValues randomUUID", USE_CHOOSE),
    ...calls(Date, "Date.", "now", USE_ACTION),
    clockReadThrough("Date", globalThis, "Date", isPresent),
    clockReadThrough("Date", Date.prototype, "constructor", isPresent),
    clockReadThrough("Intl", Intl.DateTimeFormat.prototype, "format", lacksDate),
    clockReadThrough("Intl", Intl.DateTimeFormat.prototype, "formatToParts", lacksDate),
    clockBehind("an event's timeStamp", Event.prototype, "timeStamp"),
    clockBehind("a performance entry", PerformanceEntry.prototype, "startTime"),
    ...["duration", "idleTime"].map((key) => clockBehind("performance.nodeTiming", performance.nodeTiming, key)),
    ...calls(Temporal?.Now ?? {}, "Temporal.Now.", "instant plainDateISO plainTimeISO", USE_ACTION),
    ...calls(Temporal?.Now ?? {}, "Temporal.Now.", "plainDateTimeISO zonedDateTimeISO", USE_ACTION),
    ...calls(performance, "performance.", "now mark measure eventLoopUtilization toJSON", USE_ACTION),
    ...calls(process.hrtime, "process.hrtime.", "bigint", USE_ACTION),
    ...calls(process, "process.", "hrtime uptime", USE_ACTION),
    ...calls(os, "os.", "uptime", USE_ACTION),
    ...calls(globalThis, "", "setTimeout setInterval setImmediate", USE_ACTION, true),
    ...calls(process.memoryUsage, "process.memoryUsage.", "rss", USE_STATE, true),
    ...calls(process, "process.", usage, USE_STATE, true),
    ...calls(os, "os.", "freemem loadavg cpus", USE_STATE, true),
    ...calls(v8, "v8.", `${heap} getCppHeapStatistics queryObjects`, USE_STATE, true),
    ...calls(fs, "fs.", `${reads} existsSync accessSync statSync lstatSync statfsSync`, USE_STATE, true),
    ...calls(childProcess, "", "exec execSync execFile execFileSync spawn spawnSync fork", USE_STATE, true),
  ];
}
