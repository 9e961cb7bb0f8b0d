/** Bytes, dates and errors count as plain data. Each is known by its kind and its contents, which are plain data too. */
import { types } from "node:util";

export type BuiltIn = Uint8Array | Date | Error;

export interface ErrorContents {
  readonly class: string;
  readonly message: unknown;
  /** Its enumerable properties, such as `code`. */
  readonly fields?: Readonly<Record<string, unknown>>;
  readonly cause?: unknown;
  readonly errors?: unknown;
}

export type Unboxed =
  | readonly [kind: "bytes" | "buffer", hex: string]
  | readonly [kind: "date", milliseconds: number]
  | readonly [kind: "error", contents: ErrorContents];

const ERRORS = [Error, AggregateError, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
/** What the constructors of errors set without listing it. */
const UNLISTED = ["cause", "errors"];

/** A subclass is none: a copy would lose its methods. */
export function isBuiltIn(value: object): value is BuiltIn {
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype === Uint8Array.prototype || prototype === Buffer.prototype) return true;
  // Fake timers make dates of a class of their own, which go by this name.
  if (types.isDate(value)) return value.constructor.name === "Date";
  return ERRORS.some((known) => known.prototype === prototype);
}

export function unboxed(value: BuiltIn): Unboxed {
  if (types.isDate(value)) return ["date", value.getTime()];
  if (value instanceof Uint8Array)
    return [Buffer.isBuffer(value) ? "buffer" : "bytes", Buffer.from(value).toString("hex")];
  const fields = Object.keys(value).length > 0 ? { fields: { ...value } } : {};
  const unlisted = UNLISTED.filter((key) => Object.getOwnPropertyDescriptor(value, key)?.enumerable === false);
  const others = Object.fromEntries(unlisted.map((key) => [key, Reflect.get(value, key)]));
  return ["error", { class: Object.getPrototypeOf(value).name, message: value.message, ...fields, ...others }];
}

/** Undefined if there is no such value. */
export function boxed(kind: string, contents: unknown): BuiltIn | undefined {
  if (kind === "date") return typeof contents === "number" ? new Date(contents) : undefined;
  if (kind === "error") return errorFrom(Object(contents));
  if (typeof contents !== "string" || !/^[\da-f]*$/.test(contents) || contents.length % 2 !== 0) return undefined;
  // A small Buffer is otherwise a view of a pool, whose other bytes would show.
  const bytes = new Uint8Array(Buffer.from(contents, "hex"));
  return kind === "bytes" ? bytes : kind === "buffer" ? Buffer.from(bytes.buffer) : undefined;
}

/** It has no frames in its stack, since those would tell apart errors that are equal. */
function errorFrom(contents: ErrorContents): Error | undefined {
  const maker = ERRORS.find(({ name }) => name === contents.class);
  if (!maker) return undefined;
  const error: Error = Object.setPrototypeOf(new Error(), maker.prototype);
  const define = (key: string, value: unknown, enumerable: boolean): Error =>
    Object.defineProperty(error, key, { value, enumerable, writable: true, configurable: true });
  define("message", contents.message, false);
  for (const key of UNLISTED) if (key in contents) define(key, Reflect.get(contents, key), false);
  for (const [key, value] of Object.entries(contents.fields ?? {})) define(key, value, true);
  return define("stack", String(error), false);
}

function refusing(names: readonly string[]): PropertyDescriptorMap {
  const refusal = (name: string) => (): never => {
    throw new TypeError(`${name}() was called on a value that has been frozen`);
  };
  return Object.fromEntries(names.map((name) => [name, { value: refusal(name) }]));
}

const changersOf = (prototype: object, pattern: RegExp): string[] =>
  Object.getOwnPropertyNames(prototype).filter((name) => pattern.test(name));
const DATE_CHANGERS = refusing(changersOf(Date.prototype, /^set/));
const BYTE_CHANGERS = refusing(["copyWithin", "fill", "reverse", "set", "sort"]);

/** As far as that can be done: nothing stops an assignment to one byte. */
export function frozenBuiltIn(value: BuiltIn): BuiltIn {
  if (value instanceof Uint8Array) return Object.preventExtensions(Object.defineProperties(value, BYTE_CHANGERS));
  return Object.freeze(types.isDate(value) ? Object.defineProperties(value, DATE_CHANGERS) : value);
}
