import { linearizable, lock, machine, register, sequentiallyConsistent } from "everyrun";
import { expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { callsView } from "../../src/report/html/calls.js";
import { callLines } from "../../src/report/terminal/calls.js";
import { penFor } from "../../src/report/terminal/pen.js";
import { endingOf, reasonOf } from "../../src/report/words/verdict.js";
import { resuming } from "../oracle/on-disk.js";
import { found } from "../trace/found.js";

/** Emits one event in each step. */
const playing = (claim, ...events) =>
  machine({ init: { at: 0 } })
    .action("next", { when: ({ at }) => at < events.length, run: (state, _, { emit }) => emit(events[state.at++]) })
    .properties({ claim });
const write = (client, value) => ({ client, call: "write", value });
const reads = (client, returns) => [
  { client, call: "read" },
  { client, returns },
];
const verdictOf = async (model) => (await explore(model)).findings[0].verdict;

test("a call that never returns may take effect late, or never, but only once", async () => {
  const seeing = (...values) =>
    verdictOf(playing(linearizable(register(0)), write("a", 1), ...values.flatMap((value) => reads("b", value))));
  expect([await seeing(0, 0), await seeing(0, 1), await seeing(1, 0)]).toEqual(["holds", "holds", "violated"]);
});

test("a stale read is sequentially consistent, unless it is the writer's own", async () => {
  const staleAt = (client) =>
    verdictOf(
      playing(sequentiallyConsistent(register(0)), write("a", 1), { client: "a", returns: null }, ...reads(client, 0)),
    );
  expect([await staleAt("b"), await staleAt("a")]).toEqual(["holds", "violated"]);
});

test("the counterexample draws the calls, and says what could have been returned", async () => {
  const { violation, steps } = await found(
    playing(linearizable(register(0)), write("a", 1), ...reads("<b>", 2)),
    "claim",
  );
  expect(callLines(violation.calls, penFor({})).slice(2)).toEqual([
    expect.stringMatching(/^a +write\(1\) +├╌+ +no answer$/),
    expect.stringMatching(/read\(\) +├──┤ +returns 2 ✗$/),
  ]);
  expect(reasonOf(violation)).toContain("It could only have returned 0 or 1.");
  expect(JSON.stringify(callsView(violation.calls))).toMatch(/^(?!.*<b>).*unexplained/);
  expect(JSON.stringify(steps)).not.toContain("givenUp");
});

test("a lock that is granted twice should have kept its second client waiting", async () => {
  const events = ["a", "b"].flatMap((client) => [
    { client, call: "acquire" },
    { client, returns: null },
  ]);
  const { violation } = await found(playing(linearizable(lock()), ...events), "claim");
  expect(reasonOf(violation)).toContain("It would still have had to wait.");
});

test("an object of the user's own is applied to each call", async () => {
  const counter = { init: { total: 0 }, apply: (state, { by }) => (state.total += by) };
  const adding = (...totals) =>
    verdictOf(
      playing(
        linearizable(counter),
        ...totals.flatMap((returns) => [
          { client: 1, call: "add", by: 2 },
          { client: 1, returns },
        ]),
      ),
    );
  expect([await adding(2, 4), await adding(2, 2)]).toEqual(["holds", "violated"]);
});

test("a search on disk that resumes after the last answer knows that there was one", async () => {
  const fresh = () => playing(linearizable(register(0)), ...reads("a", 0), "idle", "idle", "idle");
  const { failure, findings, checkpoint } = await resuming(fresh, [4])(fresh(), { workers: 1 });
  expect([failure, findings[0].verdict, checkpoint.resumedAt]).toEqual([undefined, "holds", 4]);
});

test.for([linearizable, sequentiallyConsistent])("other events pass, with a type while a call is open", async (is) => {
  const [call, answer] = reads("a", 0);
  const around = (event) => playing(is(register(0)), { client: "a", idle: 1 }, call, event, answer, { client: "a" });
  expect(await verdictOf(around({ client: "a", type: "retry" }))).toBe("holds");
  expect(await verdictOf(around({ client: "b", retry: 1 }))).toBe("holds");
  expect(await verdictOf(around({ client: "a", retry: 1 }))).toBe("undecided");
});

test.for(["bfs", "guided", "symbolic"])(
  "under %s, a read that wrongly returns nothing was judged",
  async (strategy) => {
    const model = playing(linearizable(register(0)), ...reads("a", null));
    const { failure, findings } = await explore(model, { strategy, keepGoing: true });
    expect([failure, findings[0].verdict]).toEqual([undefined, "violated"]);
  },
);

test("the counterexample says so if a client gave up a call", async () => {
  const trace = await found(playing(linearizable(register(0)), write("a", 1), ...reads("a", null)), "claim");
  expect(endingOf(trace, trace.violation)).toEqual([expect.stringContaining("before write(1) had an answer")]);
});

test.for([
  [/no call ever returns/, [write("a", 1)]],
  [/no call ever returns a result/, [write("a", 1), { client: "a", returns: null }, { client: "a", call: "read" }]],
  [/a has a call open/, [...reads("a", 0), { client: "a", call: "read" }, { client: "a", result: 7 }]],
  [/is no answer/, [...reads("a", 0), { client: "a", call: "read", return: 7 }]],
  [/is no answer/, [...reads("a", 0), { client: "a", call: "read" }, { client: "a", type: "return", value: 7 }]],
  [/with no call open/, [{ client: "a", returns: 1 }]],
  [/comes from no node/, [{ call: "read" }]],
  [/no call reed. Did you mean "read"/, [{ client: "a", call: "reed" }]],
  [/has no "value"/, [{ client: "a", call: "write" }]],
  [/both "call" and "returns"/, [{ client: "a", call: "read", returns: 0 }]],
])("a mistake in the events is an error: %s", async ([message, events]) => {
  const { failure, findings } = await explore(playing(linearizable(register(0)), ...events));
  expect(failure.error.message).toMatch(message);
  expect(findings[0].verdict).toBe("undecided");
});
