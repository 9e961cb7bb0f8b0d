/** Reads the calls of clients, and their answers, from the events of a step. */
import { isObject } from "../../values/plain.js";
import { SpecError } from "../spec-error.js";
import type { Emitted } from "../step.js";

/** A call that fails is known not to have taken effect. */
export type CallEvent = { readonly client: unknown } & (
  | { readonly is: "call"; readonly call: object }
  | { readonly is: "returns"; readonly result: unknown }
  | { readonly is: "fails"; readonly reason: unknown }
);

const KEYS = ["call", "returns", "fails"] as const;

/** Undefined for an event that is about something else. */
export function callEventOf({ node, event }: Emitted): CallEvent | undefined {
  const [is, other] = isObject(event) ? KEYS.filter((key) => Object.hasOwn(event, key)) : [];
  if (!is) return undefined;
  if (other) throw new SpecError(`an event has both "${is}" and "${other}". Emit two events, one after the other.`);
  const { client = node, ...fields } = event as Record<string, unknown>;
  if (client === undefined)
    throw new SpecError(`an event with "${is}" comes from no node. Say whose it is: emit({ client, ${is}: ... }).`);
  if (is === "call") return { client, is, call: fields };
  return is === "returns" ? { client, is, result: fields.returns } : { client, is, reason: fields.fails };
}
