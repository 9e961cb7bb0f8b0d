/**
 * Single-decree Paxos (Lamport, "Paxos Made Simple"). The buggy acceptor reads the paper to the letter: accepting a
 * proposal does not raise its promise, so an older proposal can later overwrite a chosen one.
 */
import { always, cluster, defineSpec, protocol } from "everyrun";

const { role } = protocol();
const NOTHING = { ballot: 0, value: 0 };

const acceptor = (raisesPromise) =>
  role({
    init: () => ({ promised: 0, accepted: NOTHING }),
    durable: ["promised", "accepted"],
    on: {
      PREPARE(me, { ballot }, { from, send }) {
        if (ballot <= me.promised) return;
        me.promised = ballot;
        send(from, { type: "PROMISE", ballot, accepted: me.accepted });
      },
      ACCEPT(me, { ballot, value }, { from, send }) {
        if (ballot < me.promised) return;
        if (raisesPromise) me.promised = ballot;
        me.accepted = { ballot, value };
        send(from, { type: "ACCEPTED", ballot });
      },
    },
  });

const proposer = ({ acceptors, proposers, rounds }) =>
  role({
    init: () => ({ round: 0, ballot: 0, phase: "idle", heard: new Set(), best: NOTHING }),
    actions: {
      prepare: {
        when: (me) => me.round < rounds && me.phase !== "done",
        run(me, { self, ids, broadcast }) {
          const number = ids("proposer").indexOf(self) + 1;
          me.ballot = me.round++ * proposers + number;
          me.phase = "preparing";
          me.heard.clear();
          me.best = { ballot: 0, value: number };
          broadcast({ type: "PREPARE", ballot: me.ballot });
        },
      },
    },
    on: {
      PROMISE(me, { ballot, accepted }, { from, broadcast }) {
        if (me.phase !== "preparing" || ballot !== me.ballot) return;
        if (accepted.ballot > me.best.ballot) me.best = accepted;
        if (2 * me.heard.add(from).size <= acceptors) return;
        me.phase = "accepting";
        me.heard.clear();
        broadcast({ type: "ACCEPT", ballot, value: me.best.value });
      },
      ACCEPTED(me, { ballot }, { from, emit }) {
        if (me.phase !== "accepting" || ballot !== me.ballot || 2 * me.heard.add(from).size <= acceptors) return;
        me.phase = "done";
        me.heard.clear();
        emit({ chosen: me.best.value });
      },
    },
  });

export default defineSpec({
  name: "paxos-promise",
  params: { acceptors: 3, proposers: 3, rounds: 2, losses: 1, restarts: 1 },
  engines: { fixed: true, buggy: false },
  model: ({ params, engine }) =>
    cluster({
      roles: {
        acceptor: { ...acceptor(engine), count: params.acceptors, symmetric: true },
        proposer: { ...proposer(params), count: params.proposers },
      },
      network: { order: "unordered" },
      faults: { losses: params.losses, restarts: { budget: params.restarts, nodes: ["acceptor"], inFlight: "kept" } },
      ghost: { chosen: new Set() },
    })
      .observe((ghost, { events }) => {
        for (const { event } of events) ghost.chosen.add(event.chosen);
      })
      .properties({ agreement: always(({ ghost }) => ghost.chosen.size <= 1) }),
});
