import { describe, expect, test } from "vitest";
import { buggy, fixed, pr5939, v2_9_10 } from "../../specs/nats-catchup/engines.js";
import spec from "../../specs/nats-catchup/index.js";
import { explore } from "../../src/checkers/auto/explore.js";
import { buildTrace } from "../../src/trace/build.js";
import { comparedWithEach } from "../trace/found.js";
import { play, playExactly } from "./nats-script.js";

const PARTITIONS = { resets: 0, partitions: 2, hollowServersWait: false };
const ofType = (events, type) => events.filter(({ event }) => event.type === type);
const acksOf = (events) => ofType(events, "acknowledged").map(({ event }) => `${event.message}@${event.sequence}`);

/** B misses m2 and is sent a snapshot. While it waits for m2, it alone confirms m3. */
const B_IS_PAUSED = ["partition B", "publish A", "snapshot A", "heal", "partition C", "publish A, unanswered"];
const stalls = (times) => Array(times).fill("catch-up round B, unanswered");

async function search(engine, params, property) {
  const origin = { params: { ...spec.params, ...params } };
  const modelOf = (engine) => spec.model({ engine, params: origin.params });
  const { findings } = await explore(modelOf(engine), { properties: [property], workers: 1 });
  const [{ verdict, route }] = findings;
  const otherEngines = { "pr-5939": () => modelOf(pr5939), fixed: () => modelOf(fixed) };
  const trace =
    route && comparedWithEach(buildTrace({ origin, model: modelOf(engine), property, route }), otherEngines);
  return { verdict, trace, events: trace?.steps.flatMap((step) => step.events) };
}

describe("the search", () => {
  test("finds the upstream cause: too many retries, a deleted log, and a vote for a stale server", async () => {
    const { trace, events } = await search(buggy, { publishes: 2 }, "acked-messages-survive");
    const [deleted, vote, elected] = events.slice(-3);
    expect(deleted.event).toEqual({ type: "raft-state-deleted", error: "too many retries" });
    expect(vote).toEqual({ node: deleted.node, event: { type: "vote-granted", candidateIndex: 3, ownIndex: 0 } });
    expect(trace.violation.explanation).toContain(
      `m3 was acknowledged as sequence 3, but ${elected.node} leads term 2`,
    );
    expect(trace.comparisons.map(({ outcome }) => outcome)).not.toContain("violated");
  });

  const HOLLOW = { publishes: 1, resets: 1, hollowServersWait: false };

  test("finds a hollow leader after PR 5939, with no log deleted", async () => {
    const { events } = await search(pr5939, HOLLOW, "acked-messages-survive");
    expect(ofType(events, "raft-state-deleted")).toEqual([]);
    expect(ofType(events, "raft-node-restarted")[0].node).toBe(ofType(events, "elected")[0].node);
  });

  test.each([
    ["no hollow leader with all the later fixes", {}, "holds"],
    ["one without PR 5986", { onError: pr5939.onError }, "violated"],
    ["one without PRs 6056 and 7040", { campaignsBeforeApplying: true }, "violated"],
  ])("finds %s", async (_, undone, verdict) => {
    expect((await search({ ...fixed, ...undone }, HOLLOW, "acked-messages-survive")).verdict).toBe(verdict);
  });
});

describe("a stream catch-up", () => {
  test("does not stop a server from forming a quorum", () => {
    const { servers, events } = play(buggy, PARTITIONS, B_IS_PAUSED);
    expect(acksOf(events)).toEqual(["m2@2", "m3@3"]);
    expect([servers.B.store, servers.C.store]).toEqual([["m1"], ["m1"]]);
  });

  test("that is answered fills the store, and the entries behind it follow", () => {
    const { servers } = play(buggy, PARTITIONS, [...B_IS_PAUSED, "heartbeat A", "catch-up round B"]);
    expect(servers.B.store).toEqual(["m1", "m2", "m3"]);
  });

  test.each([
    ["buggy", buggy, 2, "raft-state-deleted"],
    ["pr-5939", pr5939, 3, "raft-node-restarted"],
  ])("of %s gives up after its last request", (_, engine, requests, type) => {
    const { story, events } = play(engine, PARTITIONS, [...B_IS_PAUSED, ...stalls(requests)]);
    const sent = story.steps.flatMap((step) => step.sent).filter(({ message }) => message.type === "SYNC_REQUEST");
    expect(sent).toHaveLength(requests);
    expect(events.at(-1)).toEqual({ node: "B", event: { type, error: "too many retries" } });
  });

  test("of 2.9.10 never gives up", () => {
    const script = B_IS_PAUSED.toSpliced(1, 0, "publish A");
    const { servers } = play(v2_9_10, PARTITIONS, [...script, ...stalls(10)]);
    expect(servers.B).toMatchObject({ requests: 1, store: ["m1"] });
  });

  /** C knows of m2 but not that it is committed. It wins, and nobody's confirmation of its first entry arrives. */
  const NEW_LEADER_IS_ASKED = `publish A, reset AB, APPEND C, CONFIRM A, snapshot A, heartbeat A, reset AC, HEARTBEAT B,
    BEHIND A, SNAPSHOT B, lose BA, campaign C, VOTE_REQUEST A, VOTE_REQUEST B, VOTE C, VOTE C, reset CA, APPEND B,
    reset BC, catch-up round B, SYNC_REQUEST C`.split(/,\s+/);
  const answersAtOnce = { ...fixed, answersOnlyWhenApplied: false };

  test.each([
    ["ends before PR 6943", pr5939, 0],
    ["goes on after PR 6943", { ...answersAtOnce, stepsDownIfShort: false }, 1],
  ])("that a new leader answers short %s", (_, engine, stillQueued) => {
    const { servers } = playExactly(engine, { resets: 4 }, [...NEW_LEADER_IS_ASKED, "SYNC_REPLY B"]);
    expect(servers.B.store).toEqual(["m1"]);
    expect(servers.B.queued).toHaveLength(stillQueued);
  });

  test.each([
    ["steps down after PR 6943", answersAtOnce, "follower"],
    ["stays, if it has yet to apply them, after PR 6216", fixed, "leader"],
  ])("gets no answer from a leader without the messages, which %s", (_, engine, role) => {
    const { story, servers } = playExactly(engine, { resets: 4 }, NEW_LEADER_IS_ASKED);
    expect(story.steps.at(-1).sent).toEqual([]);
    expect(servers.C.role).toBe(role);
  });
});

test("a follower that waits for entries campaigns only once it has cancelled the wait, which 2.9.10 never does", () => {
  const waits = "publish A, reset AB, APPEND C, CONFIRM A, heartbeat A, HEARTBEAT B, reset BA, HEARTBEAT C".split(", ");
  const cancels = [...waits, "cancel Raft catch-up B"];
  expect(() => playExactly(fixed, {}, [...waits, "campaign B"])).toThrow('"campaign B" cannot happen');
  expect(playExactly(fixed, {}, [...cancels, "campaign B"]).servers.B.role).toBe("candidate");
  expect(() => playExactly(v2_9_10, {}, cancels)).toThrow('"cancel Raft catch-up B" cannot happen');
});

describe("an election after B has given up", () => {
  const election = (engine) =>
    play(engine, PARTITIONS, [...B_IS_PAUSED, ...stalls(engine.maxRequests), "heal", "campaign C"]);

  test("goes to the stale server before the fix", () => {
    expect(ofType(election(buggy).events, "elected")).toMatchObject([{ node: "C" }]);
  });

  test("is refused by B after it", () => {
    const { events } = election(pr5939);
    expect(ofType(events, "elected")).toEqual([]);
    expect(events).toContainEqual({ node: "B", event: { type: "vote-refused", candidateIndex: 3, ownIndex: 4 } });
  });
});

test("after PR 5939 a dropped snapshot still ends in a deleted log, and after PR 5986 it does not", () => {
  const script = [...B_IS_PAUSED, ...stalls(3), "catch-up round B", "heartbeat A"];
  expect(play(pr5939, PARTITIONS, script).events.slice(-2)).toEqual([
    { node: "B", event: { type: "snapshot-dropped", error: "no leader" } },
    { node: "B", event: { type: "raft-state-deleted", error: "last sequence mismatch" } },
  ]);
  expect(play(fixed, PARTITIONS, [...script, "catch-up round B"]).servers.B.store).toEqual(["m1", "m2", "m3"]);
});
