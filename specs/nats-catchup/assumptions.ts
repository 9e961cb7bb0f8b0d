/** What the scenarios take for granted. A step that fails one of these cannot happen. */
import { type NodeId, some } from "everyrun";
import type { Cluster, Transition } from "./properties.js";
import { CHANNELS, SERVERS } from "./state.js";

type Assumptions = Record<string, (step: Transition) => boolean>;

const LINKS = SERVERS.flatMap((from) => SERVERS.filter((to) => to !== from).map((to) => ({ from, to })));

/** Whether at most `backlog` messages are in flight. It stops at the first too many, which keeps the tables small. */
export function isQuiet(world: Cluster, backlog: number): boolean {
  if (backlog === Infinity) return true;
  let inFlight = 0;
  return LINKS.every(({ from, to }) =>
    CHANNELS.every((channel) => (inFlight += world.link(from, to, channel).length) <= backlog),
  );
}

/** Messages take milliseconds, and timers seconds. */
export function networkIsPrompt(backlog: number): Assumptions {
  if (backlog === Infinity) return {};
  const condition = backlog === 0 ? "no message is" : `at most ${backlog} message${backlog === 1 ? " is" : "s are"}`;
  return {
    [`timers, publishes, partitions and crashes wait until ${condition} in flight`]: ({ kind, before }) =>
      kind === "deliver" || kind === "lose" || kind === "reset" || isQuiet(before, backlog),
  };
}

/** Its log has moved past a snapshot whose messages its store does not hold. */
function isHollow(world: Cluster, id: NodeId): boolean {
  const { base, store } = world.node("server", id).state;
  return some(
    world.nodes.server,
    ({ state: { snapshot } }) => snapshot !== null && snapshot.index <= base.index && store.length < snapshot.last,
  );
}

/** Keeps out the routes to a loss that begin with an unfinished catch-up and no known leader. */
export const hollowServersWait: Assumptions = {
  "a server whose store trails a snapshot does not campaign": ({ name, subject, before }) =>
    name !== "campaign" || !isHollow(before, String(subject)),
  "a catch-up resumes only when a leader is known": ({ events }) =>
    !events.some(({ event }) => "error" in event && event.error === "no leader"),
};
