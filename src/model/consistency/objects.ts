/** Ready-made objects for `linearizable` and `sequentiallyConsistent`. */
import { equal } from "../../values/encode.js";
import { format } from "../../values/format.js";
import { suggest } from "../../values/nearest.js";
import { SpecError } from "../spec-error.js";
import type { SequentialObject } from "./claim.js";

export type RegisterCall<Value> =
  { call: "read" } | { call: "write"; value: Value } | { call: "compareAndSet"; expected: Value; value: Value };

export type KeyValueCall<Key, Value> =
  | { call: "get"; key: Key }
  | { call: "put"; key: Key; value: Value }
  | { call: "delete"; key: Key }
  | { call: "compareAndSet"; key: Key; expected: Value | undefined; value: Value };

export type QueueCall<Value> = { call: "enqueue"; value: Value } | { call: "dequeue" };

export type LockCall = { call: "acquire" } | { call: "tryAcquire" } | { call: "release" };

/** The fields that each call must have. */
type Signatures<Call extends { call: string }> = Readonly<Record<Call["call"], readonly string[]>>;

function expectCall<Call extends { call: string }>(object: string, signatures: Signatures<Call>, call: Call): void {
  const name: Call["call"] = call.call;
  if (!Object.hasOwn(signatures, name))
    throw new SpecError(`a ${object} has no call ${format(name)}. ${suggest(name, Object.keys(signatures))}`);
  const missing = signatures[name].find((field) => !Object.hasOwn(call, field));
  if (missing !== undefined) throw new SpecError(`the call ${name} has no "${missing}". Add it to the event.`);
}

const ownFunctions = new WeakSet<object>();

function readyMade<State, Call>(object: SequentialObject<State, Call>): SequentialObject<State, Call> {
  for (const code of [object.apply, object.when]) if (code) ownFunctions.add(code);
  return object;
}

/** Such a function is not the user's, so its source is not searched for mistakes. */
export function isReadyMade(code: object): boolean {
  return ownFunctions.has(code);
}

const REGISTER = { read: [], write: ["value"], compareAndSet: ["expected", "value"] };

/** `read` returns the value, and `compareAndSet` whether it wrote. */
export function register<Value>(initial?: Value): SequentialObject<{ value?: Value }, RegisterCall<Value>> {
  return readyMade({
    init: { value: initial },
    apply(state, call) {
      expectCall("register", REGISTER, call);
      if (call.call === "read") return state.value;
      if (call.call === "compareAndSet" && !isSameValue(state.value, call.expected)) return false;
      state.value = call.value;
      return call.call === "compareAndSet" ? true : undefined;
    },
  });
}

const KEY_VALUE_STORE = {
  get: ["key"],
  put: ["key", "value"],
  delete: ["key"],
  compareAndSet: ["key", "expected", "value"],
};

/** `get` returns the value, or nothing if there is none, and `compareAndSet` whether it wrote. */
export function keyValueStore<Key, Value>(
  initial: Iterable<readonly [Key, Value]> = [],
): SequentialObject<Map<Key, Value>, KeyValueCall<Key, Value>> {
  if (typeof initial?.[Symbol.iterator] !== "function")
    throw new SpecError("keyValueStore takes a Map or a list of [key, value]. For an object, use Object.entries.");
  return readyMade({
    init: new Map(initial),
    apply(entries, call) {
      expectCall("key-value store", KEY_VALUE_STORE, call);
      if (call.call === "get") return entries.get(call.key);
      if (call.call === "delete") return void entries.delete(call.key);
      if (call.call === "compareAndSet" && !isSameValue(entries.get(call.key), call.expected)) return false;
      entries.set(call.key, call.value);
      return call.call === "compareAndSet" ? true : undefined;
    },
  });
}

const QUEUE = { enqueue: ["value"], dequeue: [] };

/** `dequeue` returns the oldest value, or nothing if the queue is empty. */
export function queue<Value>(initial: readonly Value[] = []): SequentialObject<Value[], QueueCall<Value>> {
  return readyMade({
    init: [...initial],
    apply(values, call) {
      expectCall("queue", QUEUE, call);
      return call.call === "dequeue" ? values.shift() : void values.push(call.value);
    },
  });
}

const LOCK = { acquire: [], tryAcquire: [], release: [] };

/** `acquire` waits until the lock is free, and `tryAcquire` returns whether it was. Only its holder's `release` frees it. */
export function lock(): SequentialObject<{ holder: unknown }, LockCall> {
  return readyMade<{ holder: unknown }, LockCall>({
    init: { holder: undefined },
    when: ({ holder }, { call }) => call !== "acquire" || holder === undefined,
    apply(state, call, client) {
      expectCall("lock", LOCK, call);
      if (call.call === "release") {
        if (equal(state.holder, client)) state.holder = undefined;
        return undefined;
      }
      const isFree = state.holder === undefined;
      if (isFree) state.holder = client;
      return call.call === "tryAcquire" ? isFree : undefined;
    },
  });
}

/** As in a result, `null` and `undefined` both say that there is no value. */
function isSameValue(held: unknown, expected: unknown): boolean {
  return equal(held ?? undefined, expected ?? undefined);
}
