/** Redis Cluster: a replica left under a demoted master (redis/redis issue 15472, fixed by PR 15530). */
import { defineSpec } from "everyrun";
import { MODES } from "./failover.js";
import { shard } from "./model.js";
import { failoverWitness, liveness, noCycle, safeguardWitness, safety } from "./properties.js";
import { server } from "./server.js";

const NO_TIMEOUTS = "No node is suspected of failure, and no failover deadline or voting delay runs out";
const assumptions = [
  NO_TIMEOUTS,
  "Pings never stop, but only as many as racingPings are sent while other packets are in flight",
];

const CHAIN = ["no-replica-of-replica"];
const CYCLE = ["no-cycle-in-records"];
const SECOND_MASTER = ["one-master-per-shard", "views-agree", "data-follows-roles"];
const NEVER_COMPLETES = [...CHAIN, "failover-eventually-completes"];

const afterOneFailover = { buggy: CHAIN, "early-return-only": CHAIN };
const afterTwoFailovers = {
  fixed: SECOND_MASTER,
  buggy: [...CHAIN, ...SECOND_MASTER],
  "early-return-only": [...CHAIN, ...SECOND_MASTER],
  "safeguard-only": SECOND_MASTER,
};

export default defineSpec({
  name: "redis-subreplica",
  description: "Redis Cluster: a manual failover leaves a replica under the demoted master",
  params: {
    failovers: "B",
    mode: "default",
    overlap: false,
    racingPings: 1,
    capacity: Infinity,
    losses: 0,
    checkCycles: false,
    checkLiveness: false,
  },
  ranges: {
    failovers: ["B", "B,A", "B,C", "B,A,B", "B,A,C", "B,C,A", "B,C,B"],
    mode: MODES,
    losses: { min: 0 },
  },
  engines: {
    fixed: { earlyReturn: true, safeguard: true },
    buggy: { earlyReturn: false, safeguard: false },
    "early-return-only": { earlyReturn: true, safeguard: false },
    "safeguard-only": { earlyReturn: false, safeguard: true },
  },
  engineDescriptions: {
    fixed: "With both parts of PR 15530: the safeguard and the early return",
    buggy: "The code before PR 15530",
    "early-return-only": "Really ignores a packet that the old code only logged as ignored, and has no safeguard",
    "safeguard-only": "Looks for a chain of replicas on every PING and PONG, and has no early return",
  },
  scenarios: {
    "manual-failover": {
      description: "A is the master of B and C, and B gets CLUSTER FAILOVER",
      expect: afterOneFailover,
      assumptions,
    },
    "free-pings": {
      description: "One failover, and any node may ping at any moment, any number of times",
      params: { racingPings: Infinity, capacity: 2 },
      engines: ["fixed", "buggy"],
      expect: { buggy: CHAIN },
      assumptions: [NO_TIMEOUTS],
      strategy: "symbolic",
      slow: true,
    },
    "stale-pong": {
      description: "What the early return is for: an old PONG puts a passing cycle in a node's records",
      params: { checkCycles: true },
      expect: { ...afterOneFailover, buggy: [...CHAIN, ...CYCLE], "safeguard-only": CYCLE },
      assumptions,
      slow: true,
    },
    "lost-messages": {
      description: "Any two packets may be lost",
      params: { losses: 2, racingPings: 0 },
      expect: afterOneFailover,
      assumptions,
    },
    "two-failovers": {
      description: "B replaces A, then C replaces B. The fix leaves a second master that has no slots",
      params: { failovers: "B,C", racingPings: 0 },
      expect: afterTwoFailovers,
      assumptions,
    },
    "cycle-after-two": {
      description: "After two failovers, the early return no longer keeps a cycle out of the records",
      params: { failovers: "B,C", racingPings: 0, checkCycles: true },
      engines: ["fixed"],
      expect: { fixed: [...SECOND_MASTER, ...CYCLE] },
      assumptions,
      slow: true,
    },
    "failover-completes": {
      description: "After the command, B is eventually promoted and followed by both others",
      params: { checkLiveness: true },
      expect: { buggy: NEVER_COMPLETES, "early-return-only": NEVER_COMPLETES },
      assumptions: [
        ...assumptions,
        "Fairness: every packet is delivered (weak, per link), and every node keeps pinging every other (strong, per pair)",
      ],
      slow: true,
    },
    "more-pings": {
      description: "One failover, with two racing pings",
      params: { racingPings: 2 },
      expect: afterOneFailover,
      assumptions,
      slow: true,
    },
    "loss-and-pings": {
      description: "One failover, with two lost packets and a racing ping",
      params: { losses: 2 },
      expect: afterOneFailover,
      assumptions,
      slow: true,
    },
    "overlapping-failovers": {
      description: "C may get its command before it has heard of B's promotion",
      params: { failovers: "B,C", overlap: true, racingPings: 0 },
      expect: afterTwoFailovers,
      assumptions,
      slow: true,
    },
  },
  driver: () => import("./driver/index.js"),
  model({ params, engine }) {
    const candidates = params.failovers.split(",");
    return shard(server(engine), { ...params, candidates }).properties({
      ...safety,
      ...(params.checkCycles && noCycle),
      ...(params.checkLiveness && liveness(candidates)),
      ...failoverWitness(candidates, params.mode),
      ...(engine.safeguard && safeguardWitness),
    });
  },
});
