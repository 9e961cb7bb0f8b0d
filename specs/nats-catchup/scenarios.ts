import type { Scenario } from "everyrun";
import type { Params } from "./model.js";

const AROUND_THE_FIX = ["fixed", "buggy", "pr-5939"] as const;
const LOSS = ["acked-messages-survive"];
const DESYNC = [...LOSS, "sequences-never-repeat", "replicas-agree"];
const assumptions = ["At the start A leads, and all three servers hold one acknowledged message"];

const ANY_TIMING = { publishes: 2, backlog: Infinity, capacity: 1, hollowServersWait: false };
const ONE_CATCHUP = { ...ANY_TIMING, publishes: 1, resets: 1 };
const REPORTED_ROUTE = { ...ANY_TIMING, resets: 1, hollowServersWait: true };

export const scenarios: Record<string, Scenario<Params, (typeof AROUND_THE_FIX)[number] | "v2-9-10">> = {
  "stalled-catchup": {
    description: "The reported bug alone: a server gives up its catch-up, deletes its log and votes for a stale server",
    engines: AROUND_THE_FIX,
    expect: { buggy: DESYNC },
    assumptions,
    slow: true,
  },
  "hollow-leader": {
    description:
      "What PR 5939 leaves open: a server drops its snapshot unfinished, and is elected without the messages",
    params: { publishes: 2, hollowServersWait: false },
    engines: AROUND_THE_FIX,
    // `buggy` deletes its log before it can drop the snapshot, and that route takes a third publish to reuse a sequence.
    expect: { buggy: LOSS, "pr-5939": DESYNC },
    assumptions,
    slow: true,
  },
  "any-timing": {
    description: "Timers, publishes and faults come at any moment, and all the fixes together hold",
    params: ANY_TIMING,
    engines: ["fixed"],
    assumptions,
    strategy: "bfs",
    slow: true,
  },
  "any-timing-quick": {
    description: "Any timing, with the fewest publishes and faults that lead to a catch-up",
    params: ONE_CATCHUP,
    engines: ["fixed"],
    assumptions,
    strategy: "bfs",
  },
  "any-timing-bug": {
    description: "The reported bug at any timing, with the other routes to a loss kept out",
    params: REPORTED_ROUTE,
    expect: { buggy: LOSS },
    assumptions,
    strategy: "bfs",
    hunt: true,
  },
  "any-timing-pr-5939": {
    description: "In the same runs PR 5939 stops the loss, but a new leader's short answer splits the stores",
    params: REPORTED_ROUTE,
    engines: ["pr-5939"],
    expect: { "pr-5939": ["replicas-agree"] },
    assumptions,
    strategy: "bfs",
    slow: true,
  },
  "any-timing-hollow": {
    description: "If they do not wait, a server is elected without the messages of its snapshot",
    params: ONE_CATCHUP,
    expect: { "pr-5939": LOSS },
    assumptions,
    strategy: "bfs",
    hunt: true,
  },
  "gap-reset": {
    description: "How 2.9.10 comes to delete its log: it restarts in a catch-up, and meets a gap in its store",
    // There a follower must miss two messages to be sent a snapshot, and must restart to abandon its catch-up.
    params: { resets: 0, partitions: 2, restarts: 1 },
    expect: { "v2-9-10": LOSS },
    assumptions,
    strategy: "bfs",
    hunt: true,
    slow: true,
  },
  restart: {
    description: "A partition and a restart of any server",
    params: { publishes: 2, resets: 0, partitions: 1, restarts: 1, hollowServersWait: false },
    engines: AROUND_THE_FIX,
    expect: { buggy: DESYNC, "pr-5939": DESYNC },
    assumptions,
    slow: true,
  },
  overlap: {
    description: "Timers and publishes overtake one message in flight, and no link has a capacity",
    params: { publishes: 2, resets: 1, backlog: 1, hollowServersWait: false },
    engines: ["fixed", "pr-5939"],
    expect: { "pr-5939": DESYNC },
    assumptions,
    slow: true,
  },
  "forgotten-vote": {
    description: "Two campaigns: the reset also deletes a vote, so a server can vote twice in one term",
    params: { publishes: 1, elections: 2, resets: 0, partitions: 2 },
    engines: AROUND_THE_FIX,
    expect: { buggy: ["one-leader-per-term"] },
    assumptions,
    slow: true,
  },
};
