export interface Params {
  /** All primaries. In an automatic failover one of them, the candidates' own, is dead from the start. */
  primaries: number;
  /** Replicas that stand for election. */
  candidates: number;
  /** A bound: the highest epoch that a candidate may start. */
  epochs: number;
  /** CLUSTER FAILOVER: the primary is alive and votes, and an election starts with no delay. */
  manual: boolean;
  /** Which candidate knows that it is the best-ranked replica: a sole one, one of any number, or none. */
  bestRanked: "sole" | "one" | "none";
  /** A voter that is marked FAIL has replicas too, and its shard goes first. That costs a candidate its best rank. */
  outranked: boolean;
  /** An election may time out at any moment, and be tried again. */
  timeouts: boolean;
  /** A node may hear of an epoch from any other node, ahead of the messages on its links. */
  gossip: boolean;
  /** A rival outside the model may take any voter's vote, in the epochs up to this one. */
  outsiderEpochs: number;
  /** Voters learn that the primary has failed one by one, and refuse to vote until then. */
  lateFail: boolean;
  /** How many voters may crash. */
  crashes: number;
  /** Which crashed voters a candidate may mark FAIL: any, or only those whose vote it has or has not received. */
  marks: "any" | "acked" | "not-acked";
  /** How often a candidate may mark a voter FAIL that is alive, or whose ACK is still on its way. */
  falseMarks: number;
  /** Adds `eventually-promoted`. A run with a liveness property does without symmetry. */
  liveness: boolean;
}

export const defaults: Params = {
  primaries: 3,
  candidates: 2,
  epochs: 2,
  manual: false,
  bestRanked: "sole",
  outranked: false,
  timeouts: false,
  gossip: false,
  outsiderEpochs: 0,
  lateFail: false,
  crashes: 0,
  marks: "any",
  falseMarks: 0,
  liveness: false,
};

/** Whether the first candidate is the best-ranked replica. A manual failover has no ranks. */
export function hasBestRanked({ bestRanked, candidates, manual }: Params): boolean {
  return !manual && (bestRanked === "one" || (bestRanked === "sole" && candidates === 1));
}

/** Whether some candidate may have to wait before it asks, and then ask without FORCEACK. */
export function canBeDelayed(params: Params): boolean {
  return !params.manual && (!hasBestRanked(params) || params.candidates > 1 || params.outranked);
}

/** The budget of an action that a parameter switches on or off. */
export function onlyIf(isOn: boolean): number {
  return isOn ? Infinity : 0;
}
