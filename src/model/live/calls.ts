/** The two messages that a remote call is made of. */
import { isBuiltIn } from "../../values/built-in.js";
import { isObject } from "../../values/plain.js";

export interface RemoteCall<Method extends string = string> {
  readonly type: Method;
  /** Tells apart the calls of one caller, across its restarts too. */
  readonly call: string;
  readonly args: readonly unknown[];
}

export type CallOutcome =
  | { readonly value: unknown }
  /** `errorClass` names a subclass of `Error`, which the caller makes anew. */
  | { readonly error: unknown; readonly errorClass?: string };

export type RemoteReply = { readonly type: "reply"; readonly call: string; readonly method: string } & CallOutcome;

export const REPLY = "reply";

export function isRemoteCall(message: unknown): message is RemoteCall {
  const { call, args } = Object(message);
  return typeof call === "string" && Array.isArray(args) && Object.keys(message as object).length === 3;
}

export function isRemoteReply(message: unknown): message is RemoteReply {
  const { type, call, method } = Object(message);
  return type === REPLY && typeof call === "string" && typeof method === "string";
}

export function isPartOfCall(message: unknown): boolean {
  return isRemoteCall(message) || isRemoteReply(message);
}

export function replyTo({ type, call }: RemoteCall, outcome: CallOutcome): RemoteReply {
  return { type: REPLY, call, method: type, ...outcome };
}

export function failureWith(thrown: unknown): CallOutcome {
  if (!(thrown instanceof Error) || thrown instanceof DOMException || isBuiltIn(thrown as object))
    return { error: withoutClass(thrown) };
  return { error: withoutClass(thrown), errorClass: thrown.constructor.name };
}

function withoutClass(thrown: unknown): unknown {
  if (!(thrown instanceof Error) || (isBuiltIn(thrown as object) && !isObject(thrown.cause))) return thrown;
  const error = new Error(thrown.message, "cause" in thrown ? { cause: withoutClass(thrown.cause) } : {});
  if (isBuiltIn(thrown as object)) Object.setPrototypeOf(error, Object.getPrototypeOf(thrown));
  return Object.assign(error, thrown, thrown.name === error.name ? {} : { name: thrown.name });
}

/** Whether an error is of a kind that JavaScript throws at a slip in the code. */
export function isSlip(thrown: unknown): boolean {
  return [TypeError, ReferenceError, RangeError, SyntaxError].some((kind) => thrown instanceof kind);
}
