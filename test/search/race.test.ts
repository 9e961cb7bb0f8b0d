import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { Odometer } from "../../src/checkers/auto/odometer.js";
import { Race } from "../../src/run/race/race.js";

const MILLION = 1_000_000;
const STEP = MILLION / 4;

/** A search that takes `ms` for each step of work, and ends with `ending` once it has done `work`. */
function scripted(name, { work, ms, states = 1, workPerState = 1, ...ending }) {
  return async (request, { signal, onProgress }) => {
    const odometer = new Odometer(request.odometer);
    odometer.workPerState = workPerState;
    const result = { strategy: name, states, seconds: 0, properties: [], fired: {} };
    while (odometer.work < work) {
      if (signal.aborted) return { ...result, stoppedBy: "interrupt" };
      odometer.work += STEP;
      onProgress({ states });
      await setTimeout(ms);
    }
    return { ...result, ...ending };
  };
}

async function race(explicit, symbolic, request = {}) {
  const ended = new AbortController();
  let [starts, ends] = [0, 0];
  const result = await new Race(
    { command: "check", ...request },
    {},
    {
      explicit: scripted("bfs", explicit),
      symbolic: (request, hooks) => {
        starts++;
        const signal = AbortSignal.any([hooks.signal, ended.signal]);
        return scripted("symbolic", symbolic)(request, { ...hooks, signal });
      },
      endSymbolic: () => (ends++, ended.abort()),
    },
  ).perform();
  expect(ends).toBe(1);
  return { ...result, starts };
}

const violation = { stoppedBy: "violation", properties: [{ trace: {} }] };
const holds = { verdict: "holds" };
const unreached = { verdict: "violated" };

describe.concurrent("a race between the explicit strategies and symbolic search", () => {
  test("starts no thread for a small model", async () => {
    expect(await race({ work: 0, ms: 0 }, { work: 0, ms: 0 })).toMatchObject({ strategy: "bfs", starts: 0 });
  });

  test.for([
    [1, 20],
    [20, 1],
  ])("goes by counted work, at %i and %i ms a step", async ([first, second]) => {
    const winner = async (explicitWork, ending) =>
      (await race({ work: explicitWork, ms: first, ...ending }, { work: MILLION, ms: second, ...ending })).strategy;
    for (const ending of [{}, violation]) {
      expect(await winner(2 * MILLION, ending)).toBe("bfs");
      expect(await winner(3 * MILLION, ending)).toBe("symbolic");
    }
  });

  test("does not wait for a search that has too many states to visit", async () => {
    let steps = 0;
    const explicit = (request, hooks) =>
      scripted("bfs", { work: Infinity, ms: 50 })(request, { ...hooks, onProgress: () => steps++ });
    const symbolic = async (request) => {
      new Odometer(request.odometer).work = 1000 * MILLION;
      return { strategy: "symbolic", states: 1e12, properties: [] };
    };
    const result = await new Race({}, {}, { explicit, symbolic, endSymbolic() {} }).perform();
    expect(result.strategy).toBe("symbolic");
    expect(steps).toBeLessThan(1000);
  });

  test("leaves a model that symbolic search refuses to the others, but not an error that a run leads to", async () => {
    const explicit = { work: 5 * MILLION, ms: 2 };
    const failing = (error) => ({ work: 0, ms: 0, stoppedBy: "error", error });
    expect(await race(explicit, failing({}))).toMatchObject({ strategy: "bfs" });
    expect(await race(explicit, failing({ story: {} }))).toMatchObject({ strategy: "symbolic", stoppedBy: "error" });
  });

  test("is won by an error that symbolic search met once it had every state", async () => {
    const neverJudged = { work: 0, ms: 0, stoppedBy: "error", error: {}, fired: { raise: 1e15 } };
    expect(await race({ work: 5 * MILLION, ms: 2 }, neverJudged)).toMatchObject({ strategy: "symbolic", error: {} });
  });

  test("is not said to be interrupted if symbolic search fails after it was left the memory", async () => {
    const failing = { work: 10 * MILLION, ms: 10, states: 1e12, stoppedBy: "error", error: {} };
    const result = await race({ work: Infinity, ms: 20 }, failing, { maxMemoryMiB: 1 });
    expect(result).toMatchObject({ strategy: "symbolic", stoppedBy: "error" });
  });

  test.for([
    ["a violation for a holds", violation, holds],
    ["an error for a holds", { stoppedBy: "error", error: { story: {} } }, holds],
    ["an unreached witness for a holds", unreached, holds],
    ["an unreached witness for an early holds", unreached, { ...holds, stoppedBy: "decided" }],
    ["the trace of a witness for none", { ...holds, stoppedBy: "decided", properties: [{ trace: {} }] }, unreached],
  ])("does not give up %s that took less work", async ([, ending, cheaper]) => {
    const atOnce = (work) => async (request) => {
      new Odometer(request.odometer).work = work;
      return { properties: [], ...ending };
    };
    for (const runners of [
      { explicit: atOnce(50 * MILLION), symbolic: scripted("symbolic", { work: MILLION, ms: 1, ...cheaper }) },
      { explicit: scripted("bfs", { work: 2 * MILLION, ms: 5, ...cheaper }), symbolic: atOnce(50 * MILLION) },
    ])
      expect(await new Race({}, {}, { ...runners, endSymbolic() {} }).perform()).toMatchObject(ending);
  });

  test("shows no progress once it is over", async () => {
    const shown = [];
    let report;
    const symbolic = async (request, { onProgress }) => {
      [report, new Odometer(request.odometer).work] = [onProgress, 1000 * MILLION];
      return new Promise(() => {});
    };
    const runners = { explicit: scripted("bfs", { work: 2 * MILLION, ms: 5 }), symbolic, endSymbolic() {} };
    await new Race({}, { onProgress: ({ states }) => shown.push(states) }, runners).perform();
    report({ states: 7 });
    expect(shown).not.toContain(7);
  });

  test("is won by the side that answers, if the other meets a limit", async () => {
    const [early, late] = [
      { work: MILLION, ms: 30, stoppedBy: "max-memory" },
      { work: 20 * MILLION, ms: 2 },
    ];
    expect((await race(early, late)).strategy).toBe("symbolic");
    expect((await race(late, { ...early, ms: 1 })).strategy).toBe("bfs");
    expect(await race(early, early)).toMatchObject({ strategy: "bfs", stoppedBy: "max-memory" });
  });

  test("leaves scarce memory to symbolic search only if that has found too many states for the other", async () => {
    const winner = async (states) =>
      (await race({ work: 4 * MILLION, ms: 20 }, { work: 10 * MILLION, ms: 10, states }, { maxMemoryMiB: 1 })).strategy;
    expect(await winner(10)).toBe("bfs");
    expect(await winner(1e12)).toBe("symbolic");
  });
});
