/**
 * Proxies that stand in for parts of the state while a rule is probed, to note what it reads and whose order it sees.
 * They serve the operations that they can serve exactly. Any other ends the probe, and the rule gets plain values.
 */
import { inspect, types } from "node:util";
import { suggest } from "../values/nearest.js";
import { isObject, UNWATCHED } from "../values/plain.js";
import { SpecError } from "./spec-error.js";

const HANDLER = Symbol("stand-in");
const ESCAPE = Object.freeze({ reason: "this needs plain values" });

/** Counted as well as thrown, because user code may catch the throw. */
export const escapes = { count: 0 };

export function escape(): never {
  escapes.count++;
  throw ESCAPE;
}

/** For the checker's own use: during a step, those of `types` end the probe that hands them a stand-in. */
export const { isProxy, isSet, isMap } = types;

export function holdsStandIn(value: unknown): boolean {
  const parts = new Set([value]);
  for (const part of parts) {
    if (!isObject(part)) continue;
    if (handlerOf(part)) return true;
    for (const inner of part instanceof Set || part instanceof Map ? part : Object.values(part)) parts.add(inner);
  }
  return false;
}

/** For the argument of a built-in that looks behind an object, where a proxy can neither answer nor notice. */
export function escapeIfStandIn(value: unknown): false {
  return holdsStandIn(value) && escape();
}

export function refuseChange(): never {
  throw new SpecError("a guard or property changed the state. They may only read it: change it in a handler.");
}

/** `console.log` goes past a proxy to its target, so the targets hold nothing but a trip wire. */
const RECORD_TARGET = { [inspect.custom]: escape };
const ARRAY_TARGET = Object.assign([], RECORD_TARGET);

class Given {
  constructor(target: object) {
    return target;
  }
}

/** Puts a private field on any object. Unlike a property it runs no trap of a proxy, and unlike a `WeakSet` it is cheap. */
class ReadsState extends Given {
  readonly #isMarked = true;

  static marks(value: object): boolean {
    return #isMarked in value && value.#isMarked;
  }
}

/** Under this key a function holds itself, so that no copy of its properties counts, and a record holds its reader. */
const READS_STATE = Symbol("reads the state");

/** Marks a function of the world, such as `link`, which only reads the state. */
export function readingState<Code extends object>(code: Code): Code {
  (code as Fields)[READS_STATE] = code;
  return code;
}

/** Whether a value reads the state on demand. Looking into one is a read, and has no other effect. */
export function isStandIn(value: unknown): boolean {
  if (typeof value !== "function" && !isObject(value)) return false;
  // Asking a proxy of the user's anything would run its trap.
  if (isProxy(value)) return ReadsState.marks(value);
  return Object.hasOwn(value, READS_STATE) && (isObject(value) || Reflect.get(value, READS_STATE) === value);
}

export function handlerOf(value: object): StandIn | undefined {
  return (value as { [HANDLER]?: StandIn })[HANDLER];
}

export type Key = string | symbol;

export abstract class StandIn implements ProxyHandler<object> {
  readonly proxy: object;
  /** The snapshot that it was copied from, for as long as nothing has been taken out of it. */
  inOrderOf: object | undefined;

  constructor(private readonly prototype: object) {
    this.proxy = new Proxy(prototype === Array.prototype ? ARRAY_TARGET : RECORD_TARGET, this);
    new ReadsState(this.proxy);
  }

  protected abstract property(key: Key): unknown;

  isInOrderOf(stored: object): boolean {
    return this.inOrderOf === stored;
  }

  get(_: object, key: Key): unknown {
    return key === HANDLER ? this : this.property(key);
  }

  getPrototypeOf(): object {
    return this.prototype;
  }

  setPrototypeOf(): boolean {
    escape();
  }

  preventExtensions(): boolean {
    escape();
  }

  isExtensible(): boolean {
    escape();
  }

  defineProperty(): boolean {
    escape();
  }
}

/** In a record's data: a field that has not been assigned, and is read on demand. */
export const UNREAD = Symbol("unread");

export type Fields = Record<Key, unknown>;

export interface RecordParts {
  /** Gives a field that is `UNREAD`, each time that it is asked for. */
  readonly read?: (key: string) => unknown;
  /** Called when the order of the keys is seen. */
  readonly expose?: () => void;
  readonly isWritable?: boolean;
  /** What to call it, if reading a field that it lacks is a mistake. */
  readonly strictName?: string;
}

/** For a record or an array. */
export class RecordStandIn extends StandIn {
  constructor(
    private readonly fields: Fields,
    private readonly parts: RecordParts,
  ) {
    super(Object.getPrototypeOf(fields));
  }

  protected data(): Fields {
    return this.fields;
  }

  protected property(key: Key): unknown {
    if (key === UNWATCHED) return this.parts.expose && this.data();
    const value = this.data()[key];
    if (value === undefined && this.parts.strictName) expectField(this.fields, key, this.parts.strictName);
    return value === UNREAD ? this.parts.read?.(key as string) : value;
  }

  has(_: object, key: Key): boolean {
    return key in this.data();
  }

  ownKeys(): Key[] {
    this.parts.expose?.();
    return Reflect.ownKeys(this.data());
  }

  getOwnPropertyDescriptor(_: object, key: Key): PropertyDescriptor | undefined {
    const own = Reflect.getOwnPropertyDescriptor(this.data(), key);
    if (!own) return undefined;
    // Only an array's length is not listed, and a proxy must describe it as its target does.
    return { value: this.property(key), writable: true, enumerable: own.enumerable, configurable: own.enumerable };
  }

  set(_: object, key: Key, value: unknown, receiver: object): boolean {
    if (receiver !== this.proxy) escape();
    return this.parts.isWritable ? Reflect.set(this.data(), key, value) : refuseChange();
  }

  deleteProperty(_: object, key: Key): boolean {
    this.inOrderOf = undefined;
    return this.parts.isWritable ? Reflect.deleteProperty(this.data(), key) : refuseChange();
  }
}

/** What libraries ask of any object, to learn what kind it is. */
const PROBED_FIELDS = new Set(["then", "toJSON", "length", "size", "nodeType", "$$typeof", "asymmetricMatch"]);

function isMistake(fields: Fields, key: Key): key is string {
  return typeof key === "string" && !(key in fields) && !PROBED_FIELDS.has(key) && !/^(?:_|@@)/.test(key);
}

function expectField(fields: Fields, key: Key, owner: string): void {
  if (!isMistake(fields, key)) return;
  const remedy = "state" in fields ? `A node's own fields are under "state", as in node.state.${key}. ` : "";
  throw new SpecError(`${owner} has no field "${key}". ${remedy}${suggest(key, Object.keys(fields))}`);
}

function showFields(this: object): object {
  return { ...this };
}

/** Records whose getters are the same functions have one shape, which the runtime makes far faster than a new one. */
const getters = new Map<string, PropertyDescriptor>();

function getterOf(key: string): PropertyDescriptor {
  let getter = getters.get(key);
  if (!getter) {
    getter = {
      enumerable: true,
      get(this: { [READS_STATE]: (key: string) => unknown }): unknown {
        return this[READS_STATE](key);
      },
    };
    getters.set(key, getter);
  }
  return getter;
}

/**
 * A record with getters for the `UNREAD` fields, which every built-in follows. Without a proxy, only the mistakes that
 * are `foreseen` can be caught. Nothing lists their getters.
 */
export function withGetters(
  fields: Fields,
  read: (key: string) => unknown,
  name: string,
  foreseen: readonly string[],
): object {
  const record: Fields = {};
  for (const key in fields) {
    if (fields[key] === UNREAD) Object.defineProperty(record, key, getterOf(key));
    else record[key] = fields[key];
  }
  for (const key of foreseen) {
    if (isMistake(fields, key)) Object.defineProperty(record, key, { get: () => expectField(fields, key, name) });
  }
  Object.defineProperty(record, READS_STATE, { value: read });
  return Object.freeze(Object.defineProperty(record, inspect.custom, { value: showFields }));
}
