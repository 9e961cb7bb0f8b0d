import type { Reader } from "./readers.js";
import type { Transaction } from "./transaction.js";

/** How a value is laid over slots. */
export interface Shape {
  /** The value, read-only. A part that a step has not changed is the same object before and after it. */
  view(reader: Reader): unknown;
  /** Opens the value as it was before the step. It must be committed once. */
  edit(transaction: Transaction): Edit;
  /** Replaces the whole value. Throws `Reshape` if it does not fit. */
  assign(transaction: Transaction, value: unknown): void;
}

export interface Edit {
  value(): unknown;
  /** Writes whatever was changed through `value()`. */
  commit(): void;
}
