import type { Scenario } from "everyrun";
import type { engines } from "./engines.js";
import type { Params } from "./params.js";

const STALE_NACK = ["no-foreign-nack", "no-needless-reset"];
const LOW_BOUND = ["bound-covers-achievable", "no-needless-reset"];
const LATE_ACK = ["quorum-in-epoch", "one-winner-per-epoch"];

const ACCURATE_MARKS = "A voter is marked FAIL only when it has crashed and no ACK of its own is still on its way";
const LONE_CANDIDATE = { primaries: 5, candidates: 1, epochs: 1, outsiderEpochs: 1 };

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
  },
  "ack-then-fail": {
    description: "An automatic failover with four live voters, of which one may crash after voting (valkey#4626)",
    params: { ...LONE_CANDIDATE, crashes: 1, marks: "acked" },
    assumptions: [ACCURATE_MARKS, "Only a voter whose vote the candidate has received is marked FAIL"],
    expect: { buggy: LOW_BOUND, "echo-epoch": LOW_BOUND },
  },
  "late-ack": {
    description: "Two replicas compete, with no gossip and no fault",
    expect: { buggy: LATE_ACK, "echo-epoch": LATE_ACK, "per-voter": LATE_ACK, "as-proposed": LATE_ACK },
  },
  "false-suspicion": {
    description: "The candidate may mark one live voter FAIL",
    params: { ...LONE_CANDIDATE, falseMarks: 1 },
    expect: {
      fixed: LOW_BOUND,
      buggy: LOW_BOUND,
      "echo-epoch": LOW_BOUND,
      "per-voter": LOW_BOUND,
      "as-proposed": LOW_BOUND,
    },
  },
  "sole-candidate": {
    description: "A sole candidate is promoted without waiting for a timeout, despite a rival and a crash",
    params: { ...LONE_CANDIDATE, epochs: 2, crashes: 1, liveness: true },
    assumptions: [
      ACCURATE_MARKS,
      "Weak fairness for each step of the candidate, for delivery on each link, and for marking a crashed voter FAIL",
      "The outsider competes in the first epoch only",
    ],
    expect: {
      buggy: [...LOW_BOUND, "quorum-in-epoch", "eventually-promoted"],
      "echo-epoch": [...LOW_BOUND, "quorum-in-epoch", "eventually-promoted"],
      "per-voter": ["quorum-in-epoch", "eventually-promoted"],
      "as-proposed": ["quorum-in-epoch", "eventually-promoted"],
    },
  },
  "five-primaries": {
    description: "Two replicas compete for four live voters, with gossip and timeouts",
    params: { primaries: 5, gossip: true, timeouts: true },
    engines: ["fixed"],
    slow: true,
  },
};
