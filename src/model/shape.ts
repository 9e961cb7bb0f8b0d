import { SpecError } from "./spec-error.js";
import type { Reader, Transaction } from "./transaction.js";

/** How a value is laid over slots. */
export interface Shape {
  /** A writable value must be opened on the state before the step, and committed once. */
  open(reader: Reader, writable: boolean): Opened;
  /** Replaces the whole value with a snapshot. Throws `Reshape` if it does not fit. */
  assign(transaction: Transaction, value: unknown): void;
}

export interface Opened {
  value(): unknown;
  /** Writes whatever was changed through `value()`. */
  commit(transaction: Transaction): void;
}

export function refuseChange(): never {
  throw new SpecError("a guard or property changed the state. They may only read it: change it in a handler.");
}
