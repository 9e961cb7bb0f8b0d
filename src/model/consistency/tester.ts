/** What the testers of the consistency conditions share. */
import { encode, encodeInOrder, equal } from "../../values/encode.js";
import { format } from "../../values/format.js";
import type { Place } from "../../values/places.js";
import { snapshot } from "../../values/snapshot.js";
import { expectBoolean, expectSynchronous, SpecError } from "../spec-error.js";
import type { Transaction } from "../transaction.js";
import type { ConsistencyClaim } from "./claim.js";
import type { CallEvent } from "./events.js";

/** Decides a condition as a run goes. `Memory` is plain data, and never tells in what order clients came up. */
export interface Tester<Memory> {
  readonly initial: Memory;
  after(memory: Memory, event: CallEvent, transaction: Transaction): Memory;
  holds(memory: Memory, transaction: Transaction): boolean;
  hasOpenCall(memory: Memory, client: unknown): boolean;
  /** What the client's open call could return now. */
  resultsFor(memory: Memory, client: unknown, transaction: Transaction): unknown[];
}

export interface ClientCall {
  readonly client: unknown;
  readonly call: object;
}

/** Where the object's states and the calls stand in a tester's memory, which says whether they keep their order. */
export interface Places {
  readonly state: Place;
  readonly call: Place;
}

/** The object's state after a call and its result, or nothing while the call has to wait. */
export function effectOf(
  object: ConsistencyClaim["object"],
  state: unknown,
  { client, call }: ClientCall,
  places: Places,
  { lender }: Transaction,
): { readonly state: unknown; readonly result: unknown } | undefined {
  // Lent like any part of the state, so that code which depends on an order makes the search keep it.
  const [stateName, callName] = [state, call].map((value) => `${places.state.name} ${encodeInOrder(value)}`);
  const given = lender.copy(call, places.call, callName);
  if (object.when && !expectBoolean(object.when(lender.view(state, places.state, stateName), given, client), '"when"'))
    return undefined;
  const draft = lender.copy(state, places.state, stateName);
  const result = object.apply(draft, given, client);
  expectSynchronous(result, '"apply"');
  return { state: snapshot(draft, undefined, places.state), result: resultOf(result) };
}

/** `null` and `undefined` both say that there is no result. */
export function resultOf(result: unknown): unknown {
  return snapshot(result ?? undefined);
}

export function entryOf<Value>(byClient: ReadonlyMap<unknown, Value>, client: unknown): Value | undefined {
  return [...byClient].find(([other]) => equal(other, client))?.[1];
}

/** With `undefined`, the key is taken out. Keys are told apart by their contents. */
export function withEntry<Key, Value>(
  map: ReadonlyMap<Key, Value>,
  key: Key,
  value: Value | undefined,
): ReadonlyMap<Key, Value> {
  const others = new Map([...map].filter(([other]) => !equal(other, key)));
  return value === undefined ? others : others.set(key, value);
}

export function distinctResults(results: readonly unknown[]): unknown[] {
  return [...snapshot(new Set(new Map(results.map((result) => [encode(result), result])).values()))];
}

export function unasked({ client, is }: CallEvent): SpecError {
  return new SpecError(
    `${format(client)} emitted "${is}" with no call open. Emit { call: ... } first, and answer it once. ` +
      'If one node makes several calls at a time, or another answers for it, name the "client" in both events.',
  );
}
