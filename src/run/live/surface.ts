/** Checks what the set-up of a live node returns. */
import { ACTION_OPTIONS } from "../../model/action.js";
import type { Typed } from "../../model/cluster/role.js";
import { REPLY } from "../../model/live/calls.js";
import type { Surface } from "../../model/live/history.js";
import type { LiveNode } from "../../model/live/live.js";
import { aFunction, anObject, fields, recordOf } from "../../model/settings.js";
import { SpecError } from "../../model/spec-error.js";
import { methodsOf } from "./remote-calls.js";

const checkNode = fields({
  view: aFunction,
  on: recordOf(aFunction),
  serve: anObject,
  actions: recordOf(fields({ ...ACTION_OPTIONS, when: aFunction, run: aFunction }, ["run"])),
  fingerprint: aFunction,
});

export function surfaceOf(node: LiveNode<object, Typed>): Surface {
  if (node instanceof Promise) {
    node.catch(() => undefined);
    throw new SpecError("it is async. Start the work without awaiting it, as with track(work()), and return at once.");
  }
  checkNode(node, "its result");
  const serves = methodsOf(node.serve ?? {});
  if (serves.includes(REPLY)) throw new SpecError(`it serves a method named "${REPLY}", as answers are. Rename it.`);
  const actions = Object.entries(node.actions ?? {}).map(([name, action]) => [
    name,
    Object.fromEntries(Object.entries(action).filter(([key]) => key in ACTION_OPTIONS)),
  ]);
  return {
    handles: Object.keys(node.on ?? {}),
    serves,
    actions: Object.fromEntries(actions),
    hasFingerprint: node.fingerprint !== undefined,
  };
}
