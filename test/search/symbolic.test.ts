import { always, atQuiescence, check, cluster, count, eventually, everyStep, machine, sometimes, some } from "everyrun";
import { describe, expect, test } from "vitest";
import twoPhaseCommit from "../../specs/two-phase-commit/index.js";
import { explore } from "../../src/checkers/auto/explore.js";
import { Portfolio } from "../../src/checkers/auto/portfolio.js";
import { DEFAULT_TUNING } from "../../src/checkers/tuning.js";
import { coverageText } from "../../src/report/words/runs.js";
import { compare } from "../oracle/compare.js";
import { verdictsOf } from "../oracle/every-tuning.js";
import { exploreNaively } from "../oracle/naive/explore.js";

const search = (model, options = {}) => explore(model, { strategy: "symbolic", ...options });
const agreed = (model) =>
  compare(model, exploreNaively(model), { strategy: "symbolic", tuning: { surveyAttempts: 0 } });

const grid = (top, axes = ["x", "y"]) =>
  machine({ init: Object.fromEntries(axes.map((axis) => [axis, 0])) }).action("raise", {
    each: axes,
    fair: "weak",
    when: (state, axis) => state[axis] < top,
    run: (state, axis) => void state[axis]++,
  });
const MANY_AXES = Array.from({ length: 16 }, (_, at) => `axis${at}`);

test("two-phase commit with n managers has exactly 6^n + 4^n + 2^n states, past 2^53 too", async () => {
  const { runs } = await check(twoPhaseCommit, { strategy: "symbolic", set: { managers: 21 } });
  const exact = 6n ** 21n + 4n ** 21n + 2n ** 21n;
  expect(runs[0]).toMatchObject({
    verdict: "holds",
    strategy: "symbolic",
    exactStates: String(exact),
    depth: undefined,
  });
  expect(coverageText(runs[0])).toMatch(/^2\.19 × 10\^16 states, .* transitions, [\d.]+ s, by symbolic search$/);
});

test("auto hands a space that cannot be enumerated to symbolic search, and a small one to breadth-first search", async () => {
  const options = { strategy: "auto", workers: 1, tuning: { headStart: 5000, surveyAttempts: 2000 } };
  const large = await explore(grid(9, MANY_AXES).properties({ fine: always(() => true) }), options);
  expect(large).toMatchObject({ strategy: "symbolic", exactStates: String(10n ** 16n), stoppedBy: undefined });
  const small = await explore(grid(2).properties({ fine: always(() => true) }), options);
  expect(small).toMatchObject({ strategy: "bfs", states: 9, depth: 4 });
});

describe("short of memory, auto goes on with one strategy", () => {
  const outcome = (model, isShort) => {
    const tuning = { ...DEFAULT_TUNING, headStart: 0, surveyAttempts: 100, symbolicStretch: 500 };
    const auto = new Portfolio(model.lower({ flattenExcept: [] }), { strategy: "auto", workers: 1 }, tuning);
    const task = auto.run();
    while (!task.next().done) if (isShort(auto.members.at(-1))) auto.economize();
    return { left: auto.members.map(({ name }) => name), verdicts: verdictsOf(auto.result()) };
  };
  const fine = { fine: always(() => true) };

  test("which is breadth-first search, as it would have been alone", () => {
    const found = outcome(grid(30).properties(fine), (symbolic) => symbolic.work > 0);
    expect(found).toEqual({ left: ["bfs"], verdicts: { fine: "holds" } });
  });

  test("or symbolic search, if the states are known to be too many", () => {
    const found = outcome(grid(9, MANY_AXES).properties(fine), (symbolic) => symbolic.statesKnown > 1e8);
    expect(found).toEqual({ left: ["symbolic"], verdicts: { fine: "holds" } });
  });
});

test("the way back along a counter is found, to a bad state and from the rest", async () => {
  const model = grid(700, ["x"]).properties({
    low: always(({ x }) => x < 600),
    top: atQuiescence(({ x }) => x === 700),
  });
  expect(verdictsOf(await search(model, { keepGoing: true }))).toEqual({ low: "violated in 600", top: "holds" });
});

test("an early violation is found in a log that grows without end", async () => {
  const model = machine({ init: { log: [] } })
    .action("add", { run: ({ log }) => void log.push(0) })
    .properties({ short: always(({ log }) => log.length < 3) });
  expect(verdictsOf(await search(model))).toEqual({ short: "violated in 3" });
});

test("the profile counts no value that no state has", async () => {
  const peer = {
    init: () => ({ asked: 0 }),
    actions: {
      ask: {
        when: (me) => me.asked < 2,
        run: (me, { send, self }) => send(self === "a" ? "b" : "a", { type: "ASK", n: me.asked++ }),
      },
    },
    on: { ASK: (_, { n }, { from, send }) => send(from, { type: "TELL", n }), TELL() {} },
  };
  const model = cluster({ roles: { peer: { ...peer, ids: ["a", "b"] } } }).properties({ fine: always(() => true) });
  const messagesBy = async (strategy) => (await explore(model, { strategy, profile: true })).profile.messages;
  expect(await messagesBy("symbolic")).toEqual(await messagesBy("bfs"));
});

test("one bad state among 10^16 is found, with a run that has no needless step", async () => {
  const model = grid(9, MANY_AXES).properties({ low: always((state) => some(MANY_AXES, (axis) => state[axis] < 9)) });
  expect(verdictsOf(await search(model, { tuning: { surveyAttempts: 2000 } }))).toEqual({ low: "violated in 144" });
});

test("it counts how often each action fires and each bound cuts", async () => {
  const model = grid(9)
    .action("never", { when: ({ x }) => x > 20, run() {} })
    .bounds({ narrow: ({ x }) => x < 3, wide: ({ y }) => y < 50 })
    .properties({ fine: always(() => true) });
  expect(await agreed(model)).toMatchObject({ fired: { raise: 47, never: 0 }, cuts: { narrow: 10, wide: 0 } });
});

describe("user code", () => {
  const inStep = machine({ init: { x: 0, y: 0 } }).action("both", {
    when: ({ x }) => x < 3,
    run: (state) => void (state.x++, state.y++),
  });
  const fail = () => {
    throw new Error("planned");
  };

  test("is never run on a mix of values that no state has", async () => {
    const model = inStep
      .action("look", { when: ({ x, y }) => x !== y && fail(), run() {} })
      .properties({ fine: always(({ x, y }) => x === y || fail()) });
    expect(verdictsOf(await agreed(model))).toEqual({ fine: "holds" });
  });

  test("that throws in a property is reported with the way there", async () => {
    const { failure } = await search(inStep.properties({ fine: always(({ x }) => x < 2 || fail()) }));
    expect(failure.error.message).toMatch(/planned/);
    expect(failure.route.moves).toHaveLength(2);
  });

  test("that throws before it reads anything is not tried in each state", async () => {
    const { failure } = await search(grid(9, MANY_AXES).properties({ fine: always(fail) }));
    expect(failure.error.message).toMatch(/planned/);
    expect(failure.route.moves).toHaveLength(0);
  });

  test("that throws on an item which a quantifier did not need is still reported", async () => {
    const model = machine({ init: { items: { a: { n: 1 }, b: { n: 1 } }, done: false } })
      .action("spoil", { run: (state) => void (state.items.b = null) })
      .action("finish", {
        when: (state) => some(["a", "b"], (key) => state.items[key].n === 1),
        run: (state) => void (state.done = true),
      })
      .properties({ fine: always(() => true) });
    const { failure } = await search(model);
    expect(failure.error.message).toMatch(/finish.*TypeError/);
  });

  test("that throws only after a property was broken does not hide the violation", async () => {
    const model = inStep
      .action("assert", { when: ({ x }) => x === 3, run: fail })
      .properties({ low: always(({ x }) => x < 2) });
    const result = await search(model);
    expect(result).toMatchObject({ stoppedBy: "violation", failure: undefined });
    expect(verdictsOf(result)).toEqual({ low: "violated in 2" });
  });

  test("that never returns is reported with the way there", async () => {
    const hang = ({ x }) => {
      while (x === 2);
    };
    const model = inStep.action("hang", { run: hang }).properties({ fine: always(() => true) });
    const { failure } = await search(model, { tuning: { handlerSeconds: 0.2, surveyAttempts: 0 } });
    expect(failure.error.message).toMatch(/hang/);
    expect(failure.route.moves).toHaveLength(2);
  });
});

test("a set that meets new members on the way is counted in full", async () => {
  const model = machine({ init: { next: 0, seen: new Set(), full: false } })
    .action("pass", { when: ({ next }) => next < 6, run: (state) => void state.next++ })
    .action("note", { run: (state) => void state.seen.add(state.next) })
    .action("fill", { when: ({ seen }) => count(seen, (n) => n > 1) > 3, run: (state) => void (state.full = true) })
    .properties({ fills: sometimes(({ full }) => full), small: everyStep(({ after }) => after.seen.size < 8) });
  expect(verdictsOf(await agreed(model))).toEqual({ fills: "holds", small: "holds" });
});

test("a step with too many branches for a tree is followed all the same", async () => {
  const digits = Array.from({ length: 65 }, (_, digit) => digit);
  const model = machine({ init: { n: 0, rolled: false } })
    .action("roll", {
      when: ({ rolled }) => !rolled,
      run: (state, _, { choose }) =>
        void Object.assign(state, { n: (choose(digits) + choose(digits)) % 3, rolled: true }),
    })
    .properties({ fine: always(({ n }) => n < 3) });
  expect(await search(model, { tuning: { surveyAttempts: 0, drawnStates: 0 } })).toMatchObject({
    states: 4,
    transitions: 65 * 65,
  });
});

describe("a rest that circles", () => {
  const settling = (claim) =>
    machine({ init: { phase: 0, tick: 0 } })
      .action("tick", { run: (state) => void (state.tick = (state.tick + 1) % 3) })
      .action("settle", { when: ({ phase }) => phase < 2, run: (state) => void state.phase++ })
      .properties({ rests: atQuiescence(claim) });

  test("is judged in each of its states, and in none on the way", async () => {
    expect(verdictsOf(await agreed(settling(({ phase }) => phase === 2)))).toEqual({ rests: "holds" });
    expect(verdictsOf(await agreed(settling(({ tick }) => tick < 2)))).toEqual({ rests: "violated in 4" });
  });

  test("is found among 2^24 states on the way that break the property too", async () => {
    const flags = Array.from({ length: 24 }, (_, at) => at);
    const model = machine({ init: { isSet: flags.map(() => false) } })
      .action("set", { each: flags, run: ({ isSet }, at) => void (isSet[at] = true) })
      .properties({ clear: atQuiescence(({ isSet }) => !isSet[0]) });
    expect(verdictsOf(await search(model, { tuning: { surveyAttempts: 100 } }))).toEqual({ clear: "violated in 24" });
  });

  test("blames a predicate that throws only if it does so at rest", async () => {
    expect(verdictsOf(await search(settling(({ phase }) => [null, null, []][phase].length === 0)))).toEqual({
      rests: "holds",
    });
    const { failure } = await search(settling(({ phase }) => [[], [], null][phase].length === 0));
    expect(failure.error.message).toMatch(/TypeError/);
  });
});

test.for([
  ["max-states", () => ({ maxStates: 1000 })],
  ["timeout", () => ({ timeoutSeconds: 0.1 })],
  ["max-memory", () => ({ maxMemoryMiB: 1 })],
  ["interrupt", () => ({ signal: AbortSignal.timeout(50) })],
])("an endless search ended by %s decides nothing, and makes up no figure", async ([stoppedBy, limits]) => {
  const model = grid(Infinity).properties({ state: always(() => true), witness: sometimes(() => false) });
  const result = await search(model, { ...limits(), tuning: { surveyAttempts: 200 } });
  expect(result).toMatchObject({ stoppedBy, failure: undefined, transitions: undefined });
  expect(result.fired).toEqual({});
  expect(verdictsOf(result)).toEqual({ state: "undecided", witness: "undecided" });
});

test("it refuses liveness and a limit on depth, which auto leaves to breadth-first search", async () => {
  const live = grid(2).properties({ top: eventually(({ x }) => x === 2) });
  expect((await search(live)).failure.error.message).toMatch(/cannot judge "top".*--strategy bfs/);
  const safe = grid(2).properties({ fine: always(() => true) });
  expect((await search(safe, { maxDepth: 1 })).failure.error.message).toMatch(/--max-depth/);
  const result = await explore(live, { strategy: "auto", tuning: { headStart: 0 } });
  expect(verdictsOf(result)).toEqual({ top: "holds" });
});
