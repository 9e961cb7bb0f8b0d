/** The versions of nats-server under test, each as its differences from another. */
import type { ApplyError } from "./state.js";

export interface Engine {
  /** How many times a stream catch-up asks for its messages before it fails with too many retries. */
  readonly maxRequests: number;
  /** What `resetClusteredState`, or the lack of a call to it, does about each error. */
  readonly onError: Readonly<Record<ApplyError, "delete Raft state" | "restart Raft node" | "drop snapshot">>;
  /** Whether a server may campaign while a snapshot waits in its apply queue. */
  readonly campaignsBeforeApplying: boolean;
  /** Whether the end of the leader's answer counts as success even if messages are still missing. */
  readonly trustsEndMarker: boolean;
  /** Whether a leader leaves a request unanswered until it has applied as far as the follower's snapshot. */
  readonly answersOnlyWhenApplied: boolean;
  /** Whether a leader that is asked for more than its store holds steps down, where it would send what it has. */
  readonly stepsDownIfShort: boolean;
  /** Whether the election timer ends a wait for missing entries, so that the next one can begin a campaign. */
  readonly cancelsRaftCatchup: boolean;
  /** Whether a follower saves a snapshot that it is sent, and catches up with its saved one at every start. */
  readonly resumesCatchup: boolean;
  /** Whether a start ends with a snapshot, if there is none yet. */
  readonly snapshotsAtStart: boolean;
  /** How many of the entries that a snapshot covers stay in the log. */
  readonly entriesKept: 0 | 1;
  /** Whether a voter refuses a shorter log even when it ends in a later term. */
  readonly refusesShorterLog: boolean;
}

/** Just before PR 5939. */
export const buggy: Engine = {
  maxRequests: 2, // `maxRetries` is 3, and the test is off by one.
  onError: {
    "too many retries": "delete Raft state",
    "no leader": "drop snapshot",
    "last sequence mismatch": "delete Raft state",
  },
  campaignsBeforeApplying: true,
  trustsEndMarker: true,
  answersOnlyWhenApplied: false,
  stepsDownIfShort: false,
  cancelsRaftCatchup: true,
  resumesCatchup: true,
  snapshotsAtStart: false,
  entriesKept: 0,
  refusesShorterLog: false,
};

/** Never a release: 2.10.22, the first with this PR, has PR 5986 too. */
export const pr5939: Engine = {
  ...buggy,
  maxRequests: 3,
  onError: { ...buggy.onError, "too many retries": "restart Raft node" },
};

/** All of this first appears in 2.11.7. */
export const fixed: Engine = {
  ...pr5939,
  onError: { ...pr5939.onError, "no leader": "restart Raft node" }, // PR 5986
  campaignsBeforeApplying: false, // PRs 6056 and 7040
  answersOnlyWhenApplied: true, // PR 6216
  trustsEndMarker: false, // PR 6943
  stepsDownIfShort: true, // PR 6943
};

/** The release that Debian 12 ships. It has the deleting reset, and is older than the retry limit. */
export const v2_9_10: Engine = {
  ...buggy,
  maxRequests: Infinity,
  cancelsRaftCatchup: false,
  resumesCatchup: false,
  snapshotsAtStart: true,
  entriesKept: 1,
  refusesShorterLog: true,
};
