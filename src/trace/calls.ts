/** The calls that clients made in a run, and the answer that no order of them explains. */
import { take } from "../model/concrete.js";
import { type CallEvent, callEventOf } from "../model/consistency/events.js";
import type { System, SystemProperty } from "../model/system.js";
import { equal } from "../values/encode.js";
import type { Call } from "./trace.js";
import type { TraceNode } from "./walk.js";

/** Up to that answer, in the order in which they were made. `trail` ends with its step. */
export function callsIn(system: System, property: SystemProperty, trail: readonly TraceNode[]): Call[] {
  const { previous, move } = trail[trail.length - 1];
  const { transaction, step } = take(system, previous?.state ?? [], move);
  const conflict = step && property.calls?.conflictIn(transaction, step);
  const calls: Call[] = [];
  let moment = 0;
  const note = (event: CallEvent, at: number, isConflict: boolean): void => {
    const { client } = event;
    const when = { step: at, moment: moment++ };
    if (event.is === "call") return void calls.push({ client, call: event.call, made: when });
    const open = calls.findLastIndex((call) => equal(call.client, client));
    const answer = event.is === "returns" ? { returns: event.result } : { fails: event.reason };
    calls[open] = {
      ...calls[open],
      answered: { ...when, ...answer },
      ...(isConflict && { possible: conflict?.possible }),
    };
  };
  for (const [at, { step: recorded }] of trail.entries()) {
    for (const [position, emitted] of recorded.events.entries()) {
      const event = callEventOf(emitted);
      const isConflict = at === trail.length - 1 && position === conflict?.event;
      if (event) note(event, at, isConflict);
      if (isConflict) return calls;
    }
  }
  return calls;
}
