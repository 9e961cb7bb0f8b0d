/** Reads the calls of clients, and their answers, from the events of a step. */
import leven from "leven";
import { format } from "../../values/format.js";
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

/** An answer that was taken for some other event would leave its call unjudged, and the property would hold. */
export function expectNoStrayAnswer({ node, event }: Emitted, hasOpenCall: (client: unknown) => boolean): void {
  const fields: Record<string, unknown> = isObject(event) ? { ...event } : {};
  if (Object.hasOwn(fields, "returns") || Object.hasOwn(fields, "fails")) return;
  const { client = node, type } = fields;
  const slip = [...Object.keys(fields), type].find((word) => typeof word === "string" && leven(word, "returns") <= 1);
  if (slip !== undefined)
    throw new SpecError(`the event ${format(event)} is no answer. Write an answer as { returns: result }.`);
  if (type !== undefined || Object.hasOwn(fields, "call") || !hasOpenCall(client)) return;
  throw new SpecError(
    `${format(client)} has a call open, and the event ${format(event)} does not say whether it is the answer. ` +
      "If it is, write { returns: result } or { fails: reason }. If it is not, give it a type, as in { type: ... }.",
  );
}
