/** Notices work that a step leaves for later. Node announces each piece, however its function was imported. */
import { createHook } from "node:async_hooks";
import { clearImmediate, clearTimeout } from "node:timers";
import { USE_ACTION } from "./forbidden.js";

interface Resource {
  callback?: unknown;
  oncomplete?: unknown;
  ondone?: unknown;
  ref?(): void;
  unref?(): void;
}

export interface LaterWork {
  readonly type: string;
  readonly resource: Resource;
}

const NAMES: Readonly<Record<string, string>> = {
  Timeout: "a timer",
  Immediate: "setImmediate()",
  TickObject: "process.nextTick()",
  Microtask: "queueMicrotask()",
  PROMISE: "a promise",
};

/** Node announces these in their synchronous forms too. */
const COMPUTATION = /^(ZLIB|INSPECTORJSBINDING|(PBKDF2|SCRYPT|SIGN|HASH|CIPHER|DERIVEBITS|CHECKPRIME|ARGON2)REQUEST)$/;

export function laterWorkHook(onWork: (work: LaterWork) => void): { enable(): void; disable(): void } {
  return createHook({ init: (_id, type, _trigger, resource) => onWork({ type, resource }) });
}

/** Known only once the call that made the resource has returned. */
export function isPending({ type, resource }: LaterWork): boolean {
  return !COMPUTATION.test(type) || resource.ondone !== undefined;
}

export function describe({ type }: LaterWork): string {
  const remedy = type === "Timeout" ? USE_ACTION : "Do the work at once, or model the wait as another step.";
  return `it left work for later, with ${NAMES[type] ?? `input or output (${type})`}. A step is atomic. ${remedy}`;
}

/** Keeps the work from running, or at least from ending the process, after its step has been refused. */
export function cancel({ type, resource }: LaterWork): void {
  const ignore = (): void => undefined;
  if (type === "Timeout") clearTimeout(resource as NodeJS.Timeout);
  else if (type === "Immediate") clearImmediate(resource as NodeJS.Immediate);
  else if (resource instanceof Promise) resource.catch(ignore);
  else {
    for (const key of ["callback", "oncomplete", "ondone"] as const) if (resource[key]) resource[key] = ignore;
    resource.unref?.();
  }
}
