import { always, atQuiescence, cluster, count, machine } from "everyrun";
import { expect, test } from "vitest";
import raft from "../../specs/raft-commit/index.js";
import { explore } from "../../src/checkers/auto/explore.js";
import { Portfolio } from "../../src/checkers/auto/portfolio.js";
import { simulateModel } from "../../src/checkers/random/simulate.js";
import { DEFAULT_TUNING } from "../../src/checkers/tuning.js";

const DIALS = [0, 1, 2, 3, 4, 5, 6, 7];
/** Has `notches` to the power of 8 states, and a far corner for each dial. */
const dials = (notches) =>
  machine({ init: { at: DIALS.map(() => 0) } }).action("turn", {
    each: DIALS,
    when: (state, dial) => state.at[dial] < notches - 1,
    run: (state, dial) => void state.at[dial]++,
  });
const farCorner = { near: always(({ at }) => at[3] < 20) };
const lengthsOf = ({ findings }) => findings.map(({ route }) => route?.moves.length);

test("auto finds a violation that is too deep for breadth-first search, and shrinks it", async () => {
  const found = await explore(dials(100).properties(farCorner), {
    strategy: "auto",
    tuning: { headStart: 1000, patience: 10_000 },
  });
  expect(found).toMatchObject({ strategy: "guided", stoppedBy: "violation", findings: [{ mayBeLonger: true }] });
  expect(lengthsOf(found)).toEqual([20]);
});

test("auto gives breadth-first search's own result where that is cheap, whoever comes upon the violation first", async () => {
  const model = dials(3).properties({ low: always(({ at }) => at[0] + at[1] + at[2] + at[3] < 8) });
  for (const keepGoing of [false, true]) {
    const [auto, bfs] = await Promise.all(
      ["auto", "bfs"].map((strategy) => explore(model, { strategy, keepGoing, tuning: { headStart: 0 } })),
    );
    expect({ ...auto, seconds: 0, memoryBytes: 0 }).toEqual({ ...bfs, seconds: 0, memoryBytes: 0 });
  }
});

test("strategies that take turns may each meet new members of a set", async () => {
  const add = { when: (me) => me.n < 6, run: (me, { emit }) => emit(++me.n) };
  const model = cluster({
    roles: { node: { init: () => ({ n: 0 }), actions: { add }, count: 3, symmetric: true } },
    ghost: { seen: new Set() },
  })
    .observe((ghost, { node, events }) => events.forEach(({ event }) => ghost.seen.add({ node, event })))
    .properties({ fine: always(({ ghost }) => ghost.seen.size <= 18) });
  const found = await explore(model, { strategy: "auto", maxStates: 1000, tuning: { headStart: 0 } });
  expect(found).toMatchObject({ strategy: "bfs", states: 84, findings: [{ verdict: "holds" }] });
});

test("guided search starts from initial states that are wider than a word", async () => {
  const inits = [0, 1, 2].map((n) => ({ at: Array(24).fill(n) }));
  const model = machine({ inits }).properties({ level: always(({ at }) => at[0] === at[23]) });
  expect(await explore(model, { strategy: "guided" })).toMatchObject({ states: 3, findings: [{ verdict: "holds" }] });
});

test("guided search gives the same figures and trace on any number of threads, and with no tables", async () => {
  const model = raft.model({ params: { ...raft.params, writes: 2 }, engine: raft.engines.fixed }).properties({
    short: always(({ nodes }) => count(nodes.server, ({ state }) => state.commit > 0) < 2),
  });
  const outcome = async (options) => {
    const { states, fired, findings, threads } = await explore(model, { strategy: "guided", ...options });
    return [{ states, fired, findings }, threads];
  };
  const [alone] = await outcome({});
  expect(alone.findings.at(-1).verdict).toBe("violated");
  expect(await outcome({ workers: 2, tuning: { threadsFrom: 0, compileAfter: 0 } })).toEqual([alone, 2]);
  expect(await outcome({ tuning: { freeLeaves: 0, reactions: false } })).toEqual([alone, 1]);
});

test("guided search finds a deep deadlock without finishing", async () => {
  const model = machine({ init: { at: DIALS.map(() => 0) } })
    .action("turn", { each: DIALS, when: ({ at }) => at[5] < 12, run: (state, dial) => void state.at[dial]++ })
    .properties({ busy: atQuiescence(() => false) });
  expect(lengthsOf(await explore(model, { strategy: "guided" }))).toEqual([12]);
});

test("a handler that throws deep down is reported with a shrunk way there", async () => {
  const model = dials(100)
    .action("read", {
      when: ({ at }) => at[2] === 12,
      run() {
        throw new Error("broken");
      },
    })
    .properties({ fine: always(() => true) });
  const { failure } = await explore(model, { strategy: "guided" });
  expect([failure.error.message, failure.route.moves.length]).toEqual([expect.stringContaining("broken"), 13]);
});

test("a violation that only the sorted order of a set shows is not reported", async () => {
  const model = machine({ init: { ids: new Set([2]), first: 2 } })
    .action("add", { run: (state) => void state.ids.add(1) })
    .action("look", { run: (state) => void (state.first = [...state.ids][0]) })
    .properties({ oldest: always(({ first }) => first === 2) });
  expect(await explore(model, { strategy: "guided" })).toMatchObject({ findings: [{ verdict: "holds" }], states: 2 });
});

test("guided search does not say that a spec holds which is not symmetric", async () => {
  const node = {
    init: () => ({ n: 0 }),
    actions: { add: { when: (me) => me.n === 0, run: (me, { self }) => void (me.n = self === "node1" ? 1 : 2) } },
  };
  const model = cluster({ roles: { node: { ...node, count: 2, symmetric: true } } });
  const { failure } = await explore(model.properties({ fine: always(() => true) }), { strategy: "guided" });
  expect(failure.error.message).toMatch(/symmetric/);
});

test("short of memory it forgets states if they are many, and then finds violations but never says that one holds", () => {
  const outcome = (model, tuning = { ...DEFAULT_TUNING, leastHeld: 0 }) => {
    const search = new Portfolio(model.lower({ flattenExcept: [] }), { strategy: "guided" }, tuning);
    const task = search.run();
    let step;
    while (!(step = task.next()).done) if (search.progress().states > 300) search.economize();
    return [step.value, search.result().findings[0].verdict, search.progress().states > 330];
  };
  expect(outcome(dials(100).properties({ near: always(({ at }) => Math.max(...at) < 10) }))).toEqual([
    "violation",
    "violated",
    true,
  ]);
  expect(outcome(dials(3).properties(farCorner))).toEqual(["max-memory", "undecided", true]);
  expect(outcome(dials(3).properties(farCorner), DEFAULT_TUNING)).toEqual([undefined, "holds", true]);
});

test("a random run that goes nowhere is left, and so are runs that cover nothing new", async () => {
  const model = machine({ init: { n: 0 } })
    .action("turn", { run: (state) => void (state.n = (state.n + 1) % 5) })
    .properties({ fine: always(() => true) });
  const { runs, steps } = await simulateModel(model, { seed: 1, steps: 1000, leastRuns: 200 });
  expect(runs).toBe(200);
  expect(steps / runs).toBeLessThan(100);
});
