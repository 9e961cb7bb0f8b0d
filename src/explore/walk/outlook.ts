/** What can happen in a position, and what cannot. */
import { START } from "../../model/concrete.js";
import { SpecError } from "../../model/spec-error.js";
import { effectsOf, effectText, headline } from "../../report/words/steps.js";
import type { TraceState, TraceStep } from "../../trace/trace.js";
import { keyOf } from "../../trace/walk.js";
import { namedSuccessors } from "./named-steps.js";
import type { Position, RunTree } from "./run-tree.js";
import { type Disabled, whyNot } from "./why-not.js";

/** No one reads more of one rule's steps, and there may be a million. */
export const MOST_LISTED = 200;

export interface Offer {
  readonly position: Position;
  readonly step: TraceStep;
  readonly view: TraceState;
}

export interface Outlook {
  readonly offers: Offer[];
  readonly disabled: Disabled[];
  /** The rules that have more steps than were listed. */
  readonly abridged: string[];
  /** One rule that throws does not keep the others from being offered. */
  readonly errors: SpecError[];
}

/** Without a position, the ways to start. */
export function outlookAt(tree: RunTree, position: Position | undefined, most = MOST_LISTED): Outlook {
  const outlook: Outlook = { offers: [], disabled: [], abridged: [], errors: [] };
  for (const rule of position ? tree.system.rules.keys() : [START]) {
    try {
      addRule(outlook, tree, position, rule, most);
    } catch (error) {
      if (!(error instanceof SpecError)) throw error;
      outlook.errors.push(error);
    }
  }
  return outlook;
}

function addRule(outlook: Outlook, tree: RunTree, previous: Position | undefined, rule: number, most: number): void {
  const { system } = tree;
  const { title } = previous ? system.rules[rule] : system.start;
  const from = previous && tree.nodeAt(previous);
  const [listed, bounds] = [new Set<string>(), new Set<string>()];
  let error: SpecError | undefined;
  let ways = 0;
  for (const { id, successor } of namedSuccessors(system, from?.state ?? [], rule)) {
    if (successor.cutBy !== undefined) bounds.add(successor.cutBy);
    error ??= successor.error;
    if (id === undefined) continue;
    if (++ways > most) {
      outlook.abridged.push(title);
      break;
    }
    const position = tree.record(previous, id, successor);
    const { step, view, state } = tree.nodeAt(position);
    // Losing either of two equal messages, say, comes to the same.
    const likeness = JSON.stringify([headline(step), effectsOf(step).map(effectText), keyOf(state)]);
    if (!listed.has(likeness)) outlook.offers.push({ position, step, view });
    listed.add(likeness);
  }
  if (error) throw error;
  for (const bound of bounds) {
    outlook.disabled.push({
      rule: title,
      reason: `${ways > 0 ? "another way of " : ""}it would pass the bound "${bound}"`,
    });
  }
  const disabled = from && ways + bounds.size === 0 && whyNot(system, system.rules[rule], from.state);
  if (disabled) outlook.disabled.push(disabled);
}

export function firstStart(tree: RunTree): Position {
  const { offers, errors, disabled } = outlookAt(tree, undefined, 1);
  if (offers.length > 0) return offers[0].position;
  throw errors[0] ?? new SpecError(`The model has no initial state: ${disabled[0]?.reason}. Loosen the bound.`);
}
