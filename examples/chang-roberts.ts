/** Leader election on a one-way ring. Any nodes may start it, and the one of them with the lowest number wins. */
import { always, defineSpec, every, leadsTo, machine, some } from "everyrun";

interface RingNode {
  initiator: boolean;
  awake: boolean;
  status: "candidate" | "lost" | "won";
  /** The numbers that wait to be received, in any order. */
  inbox: Set<number>;
}

interface State {
  ring: RingNode[];
}

/** Every ring of this size: each node is an initiator or not. */
function rings(size: number): RingNode[][] {
  if (size === 0) return [[]];
  return rings(size - 1).flatMap((ring) =>
    [false, true].map((initiator): RingNode[] => [
      ...ring,
      { initiator, awake: false, status: initiator ? "candidate" : "lost", inbox: new Set() },
    ]),
  );
}

export default defineSpec({
  name: "chang-roberts",
  description: "Chang and Roberts' election on a ring",
  params: { nodes: 3 },
  ranges: { nodes: { min: 1, max: 12 } },
  model({ params }) {
    const ids = Array.from({ length: params.nodes }, (_, id) => id);
    const pass = ({ ring }: State, from: number, id: number): void => void ring[(from + 1) % ring.length].inbox.add(id);
    const someoneIs = ({ ring }: State, status: RingNode["status"]): boolean =>
      some(ring, (node) => node.status === status);
    const isRightfulWinner = ({ ring }: State, winner: number): boolean =>
      ring[winner].initiator &&
      every(ids, (id) => id === winner || (ring[id].status === "lost" && (id > winner || !ring[id].initiator)));

    return machine<State>({ inits: rings(params.nodes).map((ring) => ({ ring })) })
      .action("wake", {
        each: ids,
        fair: "weak",
        when: ({ ring }, self) => !ring[self].awake,
        run(state, self) {
          state.ring[self].awake = true;
          if (state.ring[self].initiator) pass(state, self, self);
        },
      })
      .action("receive", {
        each: ids,
        fair: "weak",
        when: ({ ring }, self) => ring[self].awake && ring[self].inbox.size > 0,
        run(state, self, { choose }) {
          const me = state.ring[self];
          const id = choose(me.inbox);
          me.inbox.delete(id);
          if (id < self) me.status = "lost";
          if (me.status === "lost") pass(state, self, id);
          else if (id === self) me.status = "won";
        },
      })
      .properties({
        correctness: always(
          (state) => every(ids, (id) => state.ring[id].status !== "won" || isRightfulWinner(state, id)),
          { description: "A winner is the lowest initiator, and every other node knows that it has lost" },
        ),
        liveness: leadsTo(
          (state) => someoneIs(state, "candidate"),
          (state) => someoneIs(state, "won"),
          { description: "If any node stands, some node wins" },
        ),
      });
  },
});
