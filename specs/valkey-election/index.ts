/** Valkey's cluster failover election, with the NACK that lets a candidate give up early. See docs/valkey.md. */
import { cluster, defineSpec, type NodeId } from "everyrun";
import { candidateRole } from "./candidate.js";
import { engines } from "./engines.js";
import { withFailureDetector, withGossip, withOutsider } from "./environment.js";
import { defaults, hasBestRanked } from "./params.js";
import {
  withFastFailProperties,
  withNackProperties,
  withProgressProperties,
  withSafetyProperties,
} from "./properties.js";
import { electorateOf } from "./protocol.js";
import { scenarios } from "./scenarios.js";
import { type Election, type Ghost, recordVotes, type Roles, tagReply } from "./truth.js";
import { voterRole } from "./voter.js";

export default defineSpec({
  name: "valkey-election",
  description: "Valkey's failover election and its fast-fail NACK",
  params: defaults,
  ranges: {
    primaries: { min: 3, max: 32 },
    candidates: { min: 1, max: 32 },
    epochs: { min: 1, max: 100 },
    bestRanked: ["sole", "one", "none"],
    outsiderEpochs: { min: 0 },
    crashes: { min: 0 },
    marks: ["any", "acked", "not-acked"],
    falseMarks: { min: 0 },
  },
  engines,
  engineDescriptions: {
    fixed: "PRs 4654, 4700 and 4655 as finished",
    buggy: "PR 3833, which added the NACK",
    "echo-epoch": "Only the fix for valkey#4627: a NACK names the request that it rejects",
    "per-voter": "Only the proposal of valkey#4626: one record for each voter",
    "as-proposed": "Both reports' proposals, and nothing else",
  },
  scenarios,
  model({ params, engine }) {
    const electorate = electorateOf(params.primaries, params.manual);
    const candidates = Array.from({ length: params.candidates }, (_, index) => `candidate${index + 1}`);
    let election: Election = cluster<Roles, Ghost>({
      roles: {
        candidate: { ...candidateRole(engine, electorate, params), ids: candidates, symmetric: !hasBestRanked(params) },
        voter: { ...voterRole(engine, params), count: electorate.size - electorate.failedAtStart, symmetric: true },
      },
      network: { order: "fifo", fair: "weak" },
      faults: { crashes: { budget: params.crashes, nodes: ["voter"] } },
      ghost: { votesReceived: Object.fromEntries(candidates.map((id) => [id, new Set<NodeId>()])) },
    })
      .tag(tagReply)
      .observe(recordVotes)
      .bounds({ [`epochs up to ${params.epochs}`]: { candidate: (me) => me.currentEpoch <= params.epochs } });
    election = withGossip(election, params);
    election = withOutsider(election, params);
    election = withFailureDetector(election, params);
    election = withNackProperties(election, params);
    election = withFastFailProperties(election, engine, electorate);
    election = withSafetyProperties(election, electorate, params);
    return withProgressProperties(election, electorate, params);
  },
});
