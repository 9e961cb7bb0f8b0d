/**
 * Short names for steps, of which a link is made. A name stands for what happened, and not for a position in a list, so
 * it outlasts most edits to the spec.
 */
import { createHash } from "node:crypto";
import { eachSuccessorBy, START, type State, type Successor } from "../../model/concrete.js";
import { everyBranch } from "../../model/enumeration.js";
import type { Envelope, StepRecord } from "../../model/step.js";
import type { System } from "../../model/system.js";
import { encode } from "../../values/encode.js";

const DIGEST_LENGTH = 3;

export interface NamedSuccessor {
  /** Absent for a cut or an error. */
  readonly id?: string;
  readonly successor: Successor;
}

/** An id has a digest of the rule, one of the step, and a count if an earlier step of the rule has the same. */
export function* namedSuccessors(system: System, state: State, rule: number): Generator<NamedSuccessor> {
  const ruleName = rule === START ? "" : digest(system.rules[rule].title);
  const met = new Map<string, number>();
  for (const successor of eachSuccessorBy(system, state, rule, everyBranch)) {
    if (!successor.step || successor.error) {
      yield { successor };
      continue;
    }
    const name = ruleName + digest(happeningText(system.shown(successor.step)));
    const earlier = met.get(name) ?? 0;
    met.set(name, earlier + 1);
    yield { id: name + (earlier || ""), successor };
  }
}

/** Without a state, a start. */
export function successorNamed(system: System, state: State | undefined, id: string): Successor | undefined {
  const rules = system.rules.flatMap(({ title }, rule) => (id.startsWith(digest(title)) ? [rule] : []));
  for (const rule of state ? rules : [START]) {
    for (const named of namedSuccessors(system, state ?? [], rule)) if (named.id === id) return named.successor;
  }
  return undefined;
}

function happeningText({ kind, name, node, subject, delivered, chosen, lost }: StepRecord): string {
  const onWire = ({ from, to, channel, message }: Envelope): unknown => [from, to, channel, message];
  return encode([kind, name, node, subject, delivered && onWire(delivered), chosen, lost.map(onWire)]);
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, DIGEST_LENGTH);
}
