/** NATS JetStream: acknowledged messages are lost after a stream catch-up fails (nats-server PR 5939). */
import { defineSpec } from "everyrun";
import { buggy, fixed, pr5939, v2_9_10 } from "./engines.js";
import { natsModel, type Params } from "./model.js";

const params: Params = {
  publishes: 3,
  snapshots: 1,
  elections: 1,
  resets: 2,
  partitions: 0,
  restarts: 0,
  crashes: 0,
  backlog: 0,
  hollowServersWait: true,
  faultsAreAimed: false,
};

const AROUND_THE_FIX = ["fixed", "buggy", "pr-5939"] as const;
const DESYNC = ["acked-messages-survive", "sequences-never-repeat", "replicas-agree"];
const HEALTHY_START = "At the start A leads, and all three servers hold one acknowledged message.";

/** In 2.9.10 a follower must miss two messages to be sent a snapshot, and must restart to abandon its catch-up. */
const CRASH_IN_CATCHUP = { publishes: 4, resets: 0, partitions: 2, restarts: 1, crashes: 1, faultsAreAimed: true };
const AIMED = "Only B and C are cut off, only B restarts, and only A crashes for good.";

export default defineSpec({
  name: "nats-catchup",
  description: "NATS JetStream: a three-replica stream whose catch-up fails",
  params,
  engines: { fixed, buggy, "pr-5939": pr5939, "v2-9-10": v2_9_10 },
  scenarios: {
    "stalled-catchup": {
      description: "The reported bug: a server gives up its catch-up, deletes its log and votes for a stale server",
      engines: AROUND_THE_FIX,
      expect: { buggy: DESYNC },
      assumptions: [
        HEALTHY_START,
        "A server with an unfinished catch-up hears from a leader before it acts, which keeps out the other routes to a loss.",
      ],
    },
    "hollow-leader": {
      description:
        "What PR 5939 leaves open: a server drops its snapshot unfinished, and is elected without the messages",
      params: { publishes: 2, hollowServersWait: false },
      engines: AROUND_THE_FIX,
      // `buggy` deletes its log before it can drop the snapshot, and that route takes a third publish to reuse a sequence.
      expect: { buggy: ["acked-messages-survive"], "pr-5939": DESYNC },
      assumptions: [HEALTHY_START],
    },
    "gap-reset": {
      description: "How 2.9.10 comes to delete its log: it restarts in a catch-up, and meets a gap in its store",
      params: CRASH_IN_CATCHUP,
      engines: ["v2-9-10"],
      expect: { "v2-9-10": DESYNC },
      assumptions: [HEALTHY_START, AIMED],
    },
    restart: {
      description: "A partition and a restart of any server",
      params: { publishes: 2, resets: 0, partitions: 1, restarts: 1, hollowServersWait: false },
      engines: AROUND_THE_FIX,
      expect: { buggy: DESYNC, "pr-5939": DESYNC },
      assumptions: [HEALTHY_START],
      slow: true,
    },
    overlap: {
      description: "Timers and publishes overtake a message in flight",
      params: { publishes: 2, resets: 1, backlog: 1, hollowServersWait: false },
      engines: ["fixed", "pr-5939"],
      expect: { "pr-5939": DESYNC },
      assumptions: [HEALTHY_START],
      slow: true,
    },
    "forgotten-vote": {
      description: "Two campaigns: the reset also deletes a vote, so a server can vote twice in one term",
      params: { publishes: 1, elections: 2, resets: 0, partitions: 2 },
      engines: AROUND_THE_FIX,
      expect: { buggy: ["one-leader-per-term"] },
      assumptions: [HEALTHY_START],
      slow: true,
    },
  },
  model: ({ params, engine }) => natsModel(engine, params),
  driver: () => import("./driver/index.js"),
});
