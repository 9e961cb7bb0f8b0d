/** Keeps chance, time, the outside world and work for later out of a model's code. */
import { syncBuiltinESMExports } from "node:module";
import { callSites } from "./call-sites.js";
import { running } from "./execute.js";
import { type Forbidden, forbiddenFunctions } from "./forbidden.js";
import { cancel, describe, isPending, type LaterWork, laterWorkHook } from "./later-work.js";
import { SpecError } from "./spec-error.js";

type Callable = (...values: unknown[]) => unknown;

/** Printing and loading a module use the clock, files and callbacks, in ways that the step cannot see. */
const BYSTANDER = /^node:internal\/(console\/|streams\/writable|bootstrap\/switches\/|modules\/|process\/warning)/;

let isGuarding = false;
let isForbiddenThroughout = false;
/** Kept apart from the throw, which the user's code may catch. */
let refusal: SpecError | undefined;
let leftForLater: { work: LaterWork; error: SpecError }[] = [];
const guards = new WeakMap<object, Callable>();
const originals = new WeakMap<object, Callable>();
const objections = new WeakMap<object, string>();

const hook = laterWorkHook((work) => {
  if (running.transaction && !isBystander()) {
    leftForLater.push({ work, error: new SpecError(describe(work), { code: running.transaction.code }) });
  }
});

/**
 * Runs `body` with guards in place against any handler or property that it calls, or against all of it.
 * A guard that a module takes hold of meanwhile keeps working in later calls.
 */
export function withoutChance(body: () => void, { throughout = false } = {}): void {
  const stopGuarding = startGuarding(throughout);
  try {
    body();
    if (refusal) throw refusal;
  } finally {
    stopGuarding();
  }
}

/** For a body that may be ended in a way that skips `finally`. Returns the function that takes the guards away. */
export function startGuarding(throughout = false): () => void {
  const outer = { isGuarding, isForbiddenThroughout };
  // Only the outermost holds the guards, since only it is sure to be stopped.
  const release = isGuarding ? undefined : holdGuards();
  isGuarding = true;
  isForbiddenThroughout = throughout;
  return () => {
    ({ isGuarding, isForbiddenThroughout } = outer);
    takeRefusal();
    release?.();
  };
}

let holders = 0;
let lowerGuards: (() => void) | undefined;

/** Raising the guards takes a millisecond, so a check holds them up between its slices. They stop nothing there. */
export function holdGuards(): () => void {
  if (holders++ === 0) lowerGuards = raiseGuards();
  return () => void (--holders === 0 && lowerGuards?.());
}

/** What the code that has just run did wrong, if anything. Its work for later is cancelled. */
export function takeRefusal(): SpecError | undefined {
  if (!refusal && leftForLater.length === 0) return undefined;
  const pending = leftForLater.filter(({ work }) => isPending(work));
  const first = refusal ?? pending[0]?.error;
  refusal = undefined;
  leftForLater = [];
  for (const { work } of pending) cancel(work);
  return first;
}

/** The objection to a function that was taken hold of before any guard stood in for it. */
export function objectionTo(value: object): string | undefined {
  return isGuarding ? objections.get(value) : undefined;
}

/** The same value whether guards are up or down. */
export function withoutGuard(value: unknown): unknown {
  return (typeof value === "function" && originals.get(value)) || value;
}

function raiseGuards(): () => void {
  const restores = forbiddenFunctions().map(replace);
  syncBuiltinESMExports();
  hook.enable();
  return () => {
    hook.disable();
    for (const restore of restores.reverse()) restore();
    syncBuiltinESMExports();
  };
}

function replace(forbidden: Forbidden): () => void {
  const { owner, key } = forbidden;
  const own = Object.getOwnPropertyDescriptor(owner, key);
  Object.defineProperty(owner, key, { configurable: true, ...guardedProperty(own, forbidden) });
  return () => void (own ? Object.defineProperty(owner, key, own) : Reflect.deleteProperty(owner, key));
}

function guardedProperty(own: PropertyDescriptor | undefined, forbidden: Forbidden): PropertyDescriptor {
  const getter = own?.get;
  if (!getter) return { value: guardOf(Reflect.get(forbidden.owner, forbidden.key), forbidden), writable: true };
  if (forbidden.isGetter) return { get: guardOf(getter, forbidden) };
  return {
    get(): Callable {
      return guardOf(getter.call(this), forbidden);
    },
  };
}

function guardOf(original: Callable, forbidden: Forbidden): Callable {
  let guard = guards.get(original);
  if (guard) return guard;
  guard = new Proxy(original, {
    apply: (target, self, values) => (check(forbidden, values, false), Reflect.apply(target, self, values)),
    construct: (target, values, kind) => (check(forbidden, values, true), Reflect.construct(target, values, kind)),
  });
  guards.set(original, guard);
  originals.set(guard, original);
  if (!forbidden.when) objections.set(original, forbidden.message);
  return guard;
}

function check({ message, when, inStepsOnly }: Forbidden, values: unknown[], isConstructed: boolean): void {
  if (!running.transaction && (inStepsOnly || !isForbiddenThroughout)) return;
  if (when?.(values, isConstructed) === false || isBystander()) return;
  throw (refusal ??= new SpecError(message));
}

/** Looks no further out than the step, or than the watchdog: either may itself run while a module loads. */
function isBystander(): boolean {
  const sites = callSites();
  const end = sites.findIndex((site) => site.getFunctionName() === "executeOnce" || site.getFileName() === "node:vm");
  return sites.slice(0, end < 0 ? undefined : end).some((site) => BYSTANDER.test(site.getFileName() ?? ""));
}
