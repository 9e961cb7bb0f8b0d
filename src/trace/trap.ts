/** Whether a run has come to where a goal can no longer be reached, and at which step it did. */
import { meets, type State } from "../model/concrete.js";
import { isWayOn } from "../model/standstill.js";
import type { System, SystemProperty } from "../model/system.js";
import { defined } from "./json.js";
import { outcomesOf, type RestLimit, RestUndecided } from "./rest.js";
import type { Trap } from "./trace.js";
import { keyOf } from "./walk.js";

/** How many more states are looked through to find the point of no return. The verdict does not rest on it. */
const MOST_EARLIER_STATES = 1000;

/** Returns the trap that the last of the states is in, or says why it is in none, or throws `RestUndecided`. */
export function trapAt(
  system: System,
  property: SystemProperty,
  states: readonly State[],
  { maxRestStates, isRestKnown }: RestLimit,
): Trap | string {
  const lost = new Set<string>();
  const last = states.length - 1;
  const atEnd = wayOut(system, property, states[last], lost, maxRestStates);
  if (atEnd === TOO_FAR && !isRestKnown) throw new RestUndecided(maxRestStates);
  if (atEnd === TOO_FAR) return { states: lost.size, partial: true, from: last };
  if (atEnd) return atEnd;
  const trap = { states: lost.size, from: last };
  let earlier: ReturnType<typeof wayOut>;
  while (trap.from > 0 && !earlier) {
    earlier = wayOut(system, property, states[trap.from - 1], lost, trap.states + MOST_EARLIER_STATES);
    if (!earlier) trap.from--;
  }
  return defined({ ...trap, isFirst: earlier === undefined || earlier === REACHABLE || undefined });
}

const TOO_FAR = Symbol("too many states");
const REACHABLE = "the condition can still be reached";

/** Adds to `lost` the states that can follow. If it returns anything, they are not all lost. */
function wayOut(
  system: System,
  { kind, conditions: [condition] }: SystemProperty,
  start: State,
  lost: Set<string>,
  mostStates: number,
): string | typeof TOO_FAR | undefined {
  const rules = system.rules.flatMap((rule, index) => (isWayOn(kind, rule) ? index : []));
  const stack = [start];
  for (let state = stack.pop(); state; state = stack.pop()) {
    if (lost.size === lost.add(keyOf(state)).size) continue;
    if (!meets(system, state, condition)) return REACHABLE;
    if (lost.size > mostStates) return TOO_FAR;
    for (const rule of rules) {
      for (const { cutBy, state: next } of outcomesOf(system, state, rule)) {
        if (cutBy !== undefined) return `the system goes on to the bound "${cutBy}"`;
        stack.push(next);
      }
    }
  }
  return undefined;
}
