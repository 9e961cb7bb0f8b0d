/** Decides linearizability as a run goes, by keeping every way in which the calls so far could have taken effect. */
import type { NodeId } from "everyrun";

/** A write returns null. */
export type Event = { calls: "read" } | { calls: "write"; value: number } | { returns: number | null };

/** A call that has not returned: it has yet to take effect, or it has, with this result. */
type OpenCall = { writes: number | null } | { result: number | null };

export interface Linearization {
  readonly value: number;
  readonly open: Readonly<Record<NodeId, OpenCall>>;
}

/** The linearizations that are left after a client's call or return. With none, the history is not linearizable. */
export function afterEvent(possible: readonly Linearization[], client: NodeId, event: Event): Linearization[] {
  const found = new Map<string, Linearization>();
  const add = (value: number, open: [NodeId, OpenCall][]): void => {
    const linearization = { value, open: Object.fromEntries(open.toSorted(byKey)) };
    found.set(JSON.stringify(linearization), linearization);
  };
  for (const { value, open } of possible) {
    const call = open[client];
    if ("calls" in event)
      add(value, [...allBut(open, client), [client, { writes: "value" in event ? event.value : null }]]);
    else if ("result" in call && call.result === event.returns) add(value, allBut(open, client));
  }
  // Any open call may take effect now. The loop also visits what it adds.
  for (const { value, open } of found.values()) {
    for (const [id, call] of Object.entries(open)) {
      if ("result" in call) continue;
      add(call.writes ?? value, [...allBut(open, id), [id, { result: call.writes === null ? value : null }]]);
    }
  }
  // Sorted, so that equal histories give equal states.
  return [...found].sort(byKey).map(([, linearization]) => linearization);
}

function allBut(open: Linearization["open"], client: NodeId): [NodeId, OpenCall][] {
  return Object.entries(open).filter(([id]) => id !== client);
}

function byKey([one]: [string, unknown], [other]: [string, unknown]): number {
  return one < other ? -1 : 1;
}
