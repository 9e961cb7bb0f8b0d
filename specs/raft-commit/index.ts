/** Raft with a log: elections, replication and commit. */
import { always, cluster, count, defineSpec, every, sometimes } from "everyrun";
import { server } from "./server.js";

interface Ghost {
  /** Each entry that any leader has committed, with the term in which that first happened. */
  committed: { entry: number; inTerm: number }[];
}

const FIGURE_8 = { buggy: ["leader-completeness", "commits-agree"] };

export default defineSpec({
  name: "raft-commit",
  description: "Raft with a log; the buggy engine commits an entry of an earlier term by counting replicas",
  params: {
    servers: 3,
    terms: 2,
    writes: 1,
    network: "fifo",
    capacity: 1,
    /** 0 for no bound on the whole network. */
    inFlight: 0,
    losses: 0,
    restarts: 0,
    quiet: false,
    askEach: false,
  },
  ranges: {
    servers: { min: 2 },
    terms: { min: 1 },
    writes: { min: 1 },
    network: ["fifo", "unordered"],
    capacity: { min: 1 },
  },
  engines: { fixed: { commitsOldTerms: false }, buggy: { commitsOldTerms: true } },
  engineDescriptions: {
    fixed: "A leader counts replicas only for entries of its own term",
    buggy: "A leader commits an entry of any term once a majority has it",
  },
  scenarios: {
    "two-terms": { description: "Too few terms for the bug to show", engines: ["fixed"] },
    "figure-8": {
      description: "Four terms, with one message in flight at a time",
      params: { terms: 4, writes: 2, inFlight: 1, quiet: true, askEach: true },
      expect: FIGURE_8,
      slow: true,
    },
    natural: {
      description: "Four terms, with a loss and a restart, and no bound on the whole network",
      params: { terms: 4, writes: 2, network: "unordered", capacity: 2, losses: 1, restarts: 1 },
      expect: { buggy: ["leader-completeness"] },
      hunt: true,
      slow: true,
    },
    faults: {
      description: "Two terms, with reordering, a loss and a restart",
      params: { network: "unordered", capacity: 2, inFlight: 2, losses: 1, restarts: 1 },
      engines: ["fixed"],
      slow: true,
    },
  },
  model({ params, engine }) {
    const ghost: Ghost = { committed: [] };
    return cluster({
      roles: { server: { ...server({ ...params, ...engine }), count: params.servers, symmetric: true } },
      network: { order: params.network, capacity: params.capacity, maxInFlight: params.inFlight || undefined },
      faults: { losses: params.losses, restarts: { budget: params.restarts, inFlight: "kept" } },
      ghost,
    })
      .bounds({ [`terms up to ${params.terms}`]: { server: (me) => me.term <= params.terms } })
      .observe((ghost, { events }) => {
        for (const { event } of events) {
          const fresh = event.entries.slice(ghost.committed.length);
          ghost.committed.push(...fresh.map((entry) => ({ entry, inTerm: event.inTerm })));
        }
      })
      .properties({
        "one-leader-per-term": always(({ nodes }) =>
          every(
            nodes.server,
            ({ state: one }) =>
              one.role !== "leader" ||
              count(nodes.server, ({ state: other }) => other.role === "leader" && other.term === one.term) === 1,
          ),
        ),
        "leader-completeness": always(
          ({ nodes, ghost }) =>
            every(
              nodes.server,
              ({ state }) =>
                state.role !== "leader" ||
                ghost.committed.every(({ entry, inTerm }, at) => state.term < inTerm || state.log[at] === entry),
            ),
          { description: "A leader holds every entry that was committed in its term or before" },
        ),
        "commits-agree": always(
          ({ nodes, ghost }) =>
            every(nodes.server, ({ state }) =>
              state.log.slice(0, state.commit).every((entry, at) => ghost.committed[at]?.entry === entry),
            ),
          { description: "No two servers commit different entries at one index" },
        ),
        "something-commits": sometimes(({ ghost }) => ghost.committed.length > 0),
      });
  },
});
