import type { Scenario } from "everyrun";
import { engines } from "./engines.js";
import type { Params } from "./params.js";

const STALE_NACK = ["no-foreign-nack", "no-needless-reset"];
const LOW_BOUND = ["bound-covers-achievable", "no-needless-reset"];
const NO_QUORUM = ["quorum-in-epoch"];
const LATE_ACK = [...NO_QUORUM, "one-winner-per-epoch"];
const WAITS = ["eventually-promoted"];

const THREE_ENGINES = ["fixed", "buggy", "as-proposed"] as const;
const ACCURATE_MARKS = "A voter is marked FAIL only when it has crashed and no ACK of its own is still on its way";
const LONE_CANDIDATE = { primaries: 5, candidates: 1, epochs: 1, outsiderEpochs: 1 };
const PROMOTION = { ...LONE_CANDIDATE, epochs: 2, liveness: true };
const EARLY_REQUEST = { ...PROMOTION, outsiderEpochs: 0, lateFail: true };

export const scenarios: Record<string, Scenario<Params, keyof typeof engines>> = {
  "stale-nack": {
    description: "Two replicas compete, and gossip spreads epochs (valkey#4627)",
    params: { gossip: true },
    expect: {
      buggy: [...STALE_NACK, ...LATE_ACK],
      "echo-epoch": LATE_ACK,
      "per-voter": [...STALE_NACK, ...LATE_ACK],
      "as-proposed": LATE_ACK,
    },
  },
  "nack-then-fail": {
    description: "A manual failover with five voters, of which one may crash without having voted (valkey#4626)",
    params: { ...LONE_CANDIDATE, manual: true, crashes: 1, marks: "not-acked" },
    assumptions: [ACCURATE_MARKS, "Only a voter whose vote the candidate has not received is marked FAIL"],
    expect: { buggy: LOW_BOUND, "echo-epoch": LOW_BOUND },
    slow: true,
  },
  "ack-then-fail": {
    description: "An automatic failover with four live voters, of which one may crash after voting (valkey#4626)",
    params: { ...LONE_CANDIDATE, crashes: 1, marks: "acked" },
    assumptions: [ACCURATE_MARKS, "Only a voter whose vote the candidate has received is marked FAIL"],
    expect: { buggy: LOW_BOUND, "echo-epoch": LOW_BOUND },
  },
  "any-mark": {
    description: "An automatic failover with four live voters, of which any may crash at any moment (valkey#4626)",
    params: { ...LONE_CANDIDATE, crashes: 1 },
    engines: ["fixed", "buggy"],
    assumptions: [ACCURATE_MARKS],
    expect: { buggy: LOW_BOUND },
  },
  "any-mark-timeouts": {
    description: "The same at any timing: the election may time out, gossip spreads epochs, and a rival contests both",
    params: { ...LONE_CANDIDATE, epochs: 2, outsiderEpochs: 2, crashes: 1, timeouts: true, gossip: true },
    engines: ["fixed", "buggy"],
    assumptions: [ACCURATE_MARKS],
    expect: { buggy: [...LOW_BOUND, "no-foreign-nack"] },
    slow: true,
  },
  "false-suspicion-of-five": {
    description: "What the fix needs accurate marks for: with one wrong mark it gives up an election that it could win",
    params: { ...LONE_CANDIDATE, falseMarks: 1 },
    expect: Object.fromEntries(Object.keys(engines).map((engine) => [engine, LOW_BOUND])),
  },
  "false-suspicion": {
    description: "Two replicas compete, gossip spreads epochs, and one FAIL mark may be wrong",
    params: { gossip: true, falseMarks: 1 },
    engines: ["fixed", "as-proposed"],
    expect: { fixed: ["bound-covers-achievable"], "as-proposed": ["bound-covers-achievable", ...LATE_ACK] },
  },
  "late-ack": {
    description: "Two replicas compete, neither of them best-ranked, with no gossip and no fault",
    engines: THREE_ENGINES,
    expect: { buggy: LATE_ACK, "as-proposed": LATE_ACK },
  },
  "best-ranked": {
    description: "Two replicas compete, and one is the best-ranked, so only the other can count a late ACK",
    params: { bestRanked: "one" },
    engines: ["fixed", "as-proposed"],
    expect: { "as-proposed": NO_QUORUM },
  },
  "best-ranked-of-five": {
    description: "With four live voters, one delayed candidate is enough for two winners",
    params: { primaries: 5, bestRanked: "one" },
    engines: ["fixed", "as-proposed"],
    expect: { "as-proposed": LATE_ACK },
    slow: true,
  },
  "late-fail": {
    description: "Two replicas compete before every voter knows that their primary has failed (PR 4700)",
    params: { lateFail: true },
    engines: ["fixed", "as-proposed"],
    expect: { "as-proposed": [...LATE_ACK, "only-lost-races-count"] },
  },
  "sole-candidate": {
    description: "A sole candidate is promoted without waiting for a timeout, despite a rival and a crash",
    params: { ...PROMOTION, crashes: 1 },
    engines: THREE_ENGINES,
    assumptions: [ACCURATE_MARKS, "The outsider competes in the first epoch only"],
    expect: { buggy: [...LOW_BOUND, ...WAITS], "as-proposed": WAITS },
  },
  "sole-late-fail": {
    description: "FORCEACK gets a sole candidate the votes of those who have yet to mark its primary FAIL",
    params: EARLY_REQUEST,
    engines: ["fixed"],
  },
  "sole-unranked": {
    description: "The same candidate without the best rank is refused, and since PR 4700 it waits for its timeout",
    params: { ...EARLY_REQUEST, bestRanked: "none" },
    engines: ["fixed"],
    expect: { fixed: WAITS },
  },
  "five-primaries": {
    description: "Two replicas compete for four live voters, with gossip and timeouts",
    params: { primaries: 5, gossip: true, timeouts: true },
    engines: ["fixed"],
    strategy: "symbolic",
    slow: true,
  },
  everything: {
    description: "Two replicas compete for four live voters, with gossip, timeouts, and a crash of any voter",
    params: { primaries: 5, gossip: true, timeouts: true, crashes: 1 },
    engines: ["fixed"],
    assumptions: [ACCURATE_MARKS],
    strategy: "symbolic",
    slow: true,
  },
};
