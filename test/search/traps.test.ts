/** The ways in which learning a rule once, and reusing it for many states, could lose a state or a violation. */
import {
  always,
  cluster,
  contains,
  count,
  every,
  everyStep,
  filter,
  machine,
  protocol,
  pure,
  some,
  sometimes,
} from "everyrun";
import { expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { exploreEveryWay, verdictsOf } from "../oracle/every-tuning.js";

const { role } = protocol();
const upTo = (length) => Array.from({ length }, (_, index) => index);

/** Counters that each rise to `top`, in any order. */
const counters = (size, top) =>
  machine({ init: { at: upTo(size).map(() => 0) } }).action("raise", {
    each: upTo(size),
    when: ({ at }, which) => at[which] < top,
    run: ({ at }, which) => void at[which]++,
  });

test.for(["fifo", "unordered"])("two sends on one %s link in one step both arrive", async (order) => {
  const run = (_, { send }) => ["A", "B", "A"].forEach((type) => send("log", { type }));
  const note = (me, { type }) => void (me.seen += type);
  const model = cluster({
    roles: {
      source: role({ init: () => ({}), actions: { burst: { budget: 2, run } } }),
      log: role({ init: () => ({ seen: "" }), on: { A: note, B: note } }),
    },
    network: { order },
  }).properties({ short: always(({ nodes }) => nodes.log[0].state.seen !== "ABAABA") });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ short: "violated in 8" });
});

test("a delivery that sends on its own link takes one message and adds another", async () => {
  const echo = role({
    init: () => ({}),
    start: (_, { self, send }) => [2, 1].forEach((left) => send(self, { type: "LOOP", left })),
    on: { LOOP: (_, { left }, { self, send }) => void (left > 0 && send(self, { type: "LOOP", left: left - 1 })) },
  });
  const model = cluster({ roles: { echo } }).properties({ busy: always((world) => world.inFlight().length > 0) });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ busy: "violated in 5" });
});

test("a change after send or emit reaches neither the message nor the event", async () => {
  const run = (me, { self, send, emit }) => {
    send(self, { type: "COPY", list: me.list });
    emit(me.list);
    me.list.push(1);
  };
  const node = role({ init: () => ({ list: [] }), actions: { go: { budget: 1, run } }, on: { COPY() {} } });
  const model = cluster({ roles: { node } }).properties({
    message: always((world) => world.inFlight().every(({ message }) => message.list.length === 0)),
    event: everyStep(({ events }) => events.every(({ event }) => event.length === 0)),
  });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ message: "holds", event: "holds" });
});

test.for([
  ["some", (set) => some(set, (member) => member === 3)],
  ["every", (set) => !every(set, (member) => member !== 3)],
  ["count", (set) => count(set, (member) => member >= 3) > 0],
  ["filter", (set) => filter(set, (member) => member === 3).length > 0],
  ["contains", (set) => contains(set, 3)],
  ["a plain loop", (set) => [...set].includes(3)],
])("a set that gains a member late is seen again by %s", async ([, hasThree]) => {
  const model = machine({ init: { clock: 0, set: new Set(), noticed: false } })
    .action("notice", { when: ({ set }) => hasThree(set), run: (state) => void (state.noticed = true) })
    .action("tick", { when: ({ clock }) => clock < 4, run: (state) => void state.set.add(state.clock++) })
    .properties({ guard: always(({ noticed }) => !noticed), property: always(({ set }) => !hasThree(set)) });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ guard: "violated in 5", property: "violated in 4" });
});

test("a step that lists a set does not commute with one that adds a member it never met", async () => {
  const model = machine({ init: { set: new Set(), sizeSeen: null } })
    .action("add", { run: ({ set }) => void set.add(1) })
    .action("look", { budget: 1, run: (state) => void (state.sizeSeen = state.set.size) })
    .properties({ current: always(({ set, sizeSeen }) => !(sizeSeen === 0 && set.size > 0)) });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ current: "violated in 2" });
});

test("clearing a set also clears the members that it gains later", async () => {
  const model = machine({ init: { clock: 0, set: new Set() } })
    .action("clear", { run: (state) => void (state.set = new Set()) })
    .action("tick", { when: ({ clock }) => clock < 4, run: (state) => void state.set.add(state.clock++) })
    .properties({ cleared: everyStep(({ name, after }) => name !== "clear" || after.set.size === 0) });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ cleared: "holds" });
});

test("a member that filter found can be deleted and changed", async () => {
  const model = machine({ init: { mail: new Set([{ to: 1 }, { to: 2 }]) } })
    .action("take", { run: ({ mail }) => filter(mail, ({ to }) => to === 1).forEach((it) => mail.delete(it)) })
    .action("forward", { run: ({ mail }) => filter(mail, ({ to }) => to === 2).forEach((it) => void (it.to = 1)) })
    .properties({ pending: always(({ mail }) => mail.size > 0) });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ pending: "violated in 2" });
});

test("a set with hundreds of possible members, and a slot with hundreds of values, lose none", async () => {
  const model = machine({ init: { last: 0, set: new Set() } })
    .action("next", { when: ({ last }) => last < 600, run: (state) => void (state.set = new Set([++state.last])) })
    .properties({ small: always(({ set }) => !set.has(600)) });
  const result = await explore(model, { keepGoing: true });
  expect([result.states, verdictsOf(result)]).toEqual([601, { small: "violated in 600" }]);
});

test("a quantifier counts combinations of values that were only ever learned apart", async () => {
  const model = counters(5, 2).properties({
    few: always(({ at }) => count(upTo(5), (which) => at[which] === 2) < 4),
    nested: always(
      ({ at }) => !some(upTo(5), (one) => count(upTo(5), (other) => at[other] < at[one]) === 4 && at[one] === 2),
    ),
    captured: always(({ at }) => {
      const [first] = at;
      return first === 0 || !every(upTo(5), (which) => at[which] === first);
    }),
  });
  const verdicts = { few: "violated in 8", nested: "violated in 2", captured: "violated in 5" };
  expect(verdictsOf(await exploreEveryWay(model))).toEqual(verdicts);
});

test("a predicate that keeps a total of its own is not learned item by item", async () => {
  const sumIsSmall = ({ at }) => {
    let sum = 0;
    return every(upTo(4), (which) => (sum += at[which]) >= 0) && sum < 7;
  };
  const result = await exploreEveryWay(counters(4, 2).properties({ small: always(sumIsSmall) }));
  expect(verdictsOf(result)).toEqual({ small: "violated in 7" });
});

test("a predicate that remembers earlier items through a helper is not learned item by item", async () => {
  const areDistinct = (items, valueOf) => {
    const seen = new Set();
    const isNew = (value) => !seen.has(value) && Boolean(seen.add(value));
    return every(items, (item) => valueOf(item) === 0 || isNew(valueOf(item)));
  };
  const model = counters(3, 1).properties({ unique: always(({ at }) => areDistinct(upTo(3), (which) => at[which])) });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ unique: "violated in 2" });

  const replace = (state, member) => void (state.set = new Set([member]));
  const single = machine({ init: { set: new Set() } })
    .action("replace", { each: [1, 3], run: replace })
    .properties({ unique: always(({ set }) => areDistinct(set, (member) => member % 2)) });
  expect(verdictsOf(await exploreEveryWay(single))).toEqual({ unique: "holds" });
});

test("a predicate that counts its calls through a helper never meets a member that a set lacks", async () => {
  const hasTwo = (set) => {
    let calls = 0;
    const isSecond = () => ++calls > 1;
    return some(set, () => isSecond());
  };
  const model = machine({ init: { set: new Set([0]) } })
    .action("replace", { run: (state) => void (state.set = new Set([1])) })
    .properties({ single: always(({ set }) => set.has(0) || !hasTwo(set)) });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ single: "holds" });
});

test("a helper that adds to a total of the property's own makes a plain loop", async () => {
  const model = counters(3, 1).properties({
    odd: always(({ at }) => {
      let total = 0;
      const note = (value) => (total += value) >= 0;
      return every(upTo(3), (which) => note(at[which])) && total !== 3;
    }),
  });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ odd: "violated in 3" });
});

test.each([
  ["called", (isSmall) => (value) => isSmall(value)],
  ["handed over by name", (isSmall) => (value) => [value].every(isSmall)],
])("a helper that adds to a total outside the property makes a plain loop when %s", async (_, predicateOf) => {
  const totalIsNot = (values, forbidden) => {
    let total = 0;
    const isSmall = predicateOf((value) => (total += value()) >= 0);
    return every(values, isSmall) && total !== forbidden;
  };
  const values = (at) => upTo(3).map((which) => () => at[which]);
  const model = counters(3, 1).properties({ odd: always(({ at }) => totalIsNot(values(at), 3)) });
  expect(verdictsOf(await exploreEveryWay(model))).toEqual({ odd: "violated in 3" });
});

test("a predicate that calls a helper is learned item by item once it is declared pure", async () => {
  const callsOf = async (declare) => {
    let calls = 0;
    const isLow = (value) => (calls++, value < 9);
    const low = always(({ at }) =>
      every(
        upTo(12),
        declare((which) => isLow(at[which])),
      ),
    );
    await explore(counters(12, 1).properties({ low }));
    return calls;
  };
  expect(await callsOf(pure)).toBeLessThan((await callsOf((predicate) => predicate)) / 5);
});

test("the world can be copied and compared like plain data", async () => {
  const node = role({ init: () => ({ on: false }), actions: { start: { run: (me) => void (me.on = true) } } });
  const model = cluster({ roles: { node }, ghost: { rows: [{ v: 0 }, { v: 1 }] } })
    .observe(() => {})
    .properties({
      spread: always(({ nodes }) => ({ ...nodes.node[0] }).up === true),
      json: everyStep(({ before, after }) => JSON.stringify(before.nodes) === JSON.stringify(after.nodes)),
      identity: always((world) => world.ghost.rows.indexOf(world.ghost.rows[1]) === 1),
    });
  const verdicts = { spread: "holds", json: "violated in 1", identity: "holds" };
  expect(verdictsOf(await exploreEveryWay(model))).toEqual(verdicts);
});

test("a property that reads every slot in a plain loop is right with any budget of leaves", async () => {
  const model = counters(6, 2).properties({ uneven: always(({ at }) => at.join() !== "2,0,1,2,0,1") });
  const result = await exploreEveryWay(model);
  expect([result.states, verdictsOf(result)]).toEqual([3 ** 6, { uneven: "violated in 6" }]);
});

test("steps are judged when they change nothing, lead to a known state, or commute", async () => {
  const model = counters(2, 1)
    .action("idle", { run() {} })
    .properties({
      "self-loop": everyStep(({ name, before }) => name !== "idle" || before.at[1] === 0),
      first: everyStep(({ subject, before }) => subject !== 0 || before.at[1] === 0),
      second: everyStep(({ subject, before }) => subject !== 1 || before.at[0] === 0),
      witness: sometimes.step(({ name, after }) => name === "idle" && after.at.join() === "1,1"),
    });
  const verdicts = { "self-loop": "violated in 2", first: "violated in 2", second: "violated in 2", witness: "holds" };
  expect(verdictsOf(await exploreEveryWay(model))).toEqual(verdicts);
});

test("compiled code does not assume that every branch of a wide test goes on to read the same slot", async () => {
  const model = machine({ init: { mode: 0, usual: 0, rare: 0, lit: false } })
    .action("switch", { run: (state) => void (state.mode = (state.mode + 1) % 12) })
    .action("flip", { each: ["usual", "rare"], run: (state, which) => void (state[which] = 1 - state[which]) })
    .action("light", {
      when: (state) => state[state.mode % 4 ? "usual" : "rare"] === 1,
      run: (s) => void (s.lit = true),
    })
    .properties({ fine: always(() => true) });
  expect((await exploreEveryWay(model)).fired.light).toBe(48);
});

test("a state wider than a word, with more slots than a mask has bits, keeps its slots apart", async () => {
  const model = machine({ init: { lit: upTo(70).map(() => false), fuel: 2 } })
    .action("light", {
      each: upTo(70),
      when: ({ lit, fuel }, which) => fuel > 0 && !lit[which],
      run(state, which) {
        state.lit[which] = true;
        state.fuel--;
      },
    })
    .properties({ apart: always(({ lit }) => !(lit[3] && lit[67])) });
  for (const compileAfter of [0, Infinity]) {
    const result = await explore(model, { keepGoing: true, tuning: { compileAfter } });
    expect([result.states, verdictsOf(result)]).toEqual([1 + 70 + (70 * 69) / 2, { apart: "violated in 2" }]);
  }
});

test("a state keeps its thread when another slot gains bits", async () => {
  const model = machine({ init: { late: upTo(4).map(() => 0), x: 0, y: 0 } })
    .action("turn", { each: ["x", "y"], run: (state, axis) => void (state[axis] = (state[axis] + 1) % 4) })
    .action("raise", {
      each: upTo(4),
      when: ({ x, y }, which) => x + y === 3 + which,
      run: ({ late }, which) => void (late[which] = 1),
    })
    .properties({ fine: always(() => true) });
  expect(await explore(model, { workers: 2, tuning: { threadsFrom: 0 } })).toMatchObject({ states: 256, threads: 2 });
});

test.for([1, 2])("slots that keep widening lose no state as the store is repacked, on %i threads", async (workers) => {
  // Stepping back revisits states that were stored in an older layout.
  const model = counters(3, 40)
    .action("lower", {
      each: upTo(3),
      when: ({ at }, which) => at[which] > 0,
      run: ({ at }, which) => void at[which]--,
    })
    .properties({ low: always(({ at }) => at[0] + at[1] + at[2] < 120) });
  const result = await explore(model, { keepGoing: true, workers, tuning: { threadsFrom: 0, compileAfter: 100 } });
  expect(result).toMatchObject({ states: 41 ** 3, transitions: 6 * 40 * 41 ** 2, depth: 120 });
  expect(verdictsOf(result)).toEqual({ low: "violated in 120" });
});

test("a handler that keeps a counter in a closure is refused", async () => {
  let calls = 0;
  const model = machine({ init: { x: 0 } }).action("count", { run: (state) => void (state.x = calls++ % 3) });
  await expect(explore(model.properties({ fine: always(() => true) }))).rejects.toThrow(/"calls" is outside the state/);
});

test.for([
  ["Math.random", () => Math.random() < 2],
  ["Date.now", () => Date.now() > 0],
  ["new Date", () => new Date().getTime() > 0],
  ["performance.now", () => performance.now() >= 0],
])("a guard that calls %s is refused, even when it answers the same each time", async ([, when]) => {
  const model = machine({ init: { x: 0 } }).action("set", { when, run: (state) => void (state.x = 1) });
  const result = await explore(model.properties({ fine: always(() => true) }));
  expect(result.failure?.error.message).toMatch(/action set/);
  expect(verdictsOf(result)).toEqual({ fine: "undecided" });
});

test("a rule that catches what a quantifier's predicate throws is not taken for impure", async () => {
  const isReadable = ({ at }) => {
    try {
      return every([0, 1], (which) => at[which] < 2 || JSON.parse("{"));
    } catch {
      return false;
    }
  };
  const result = await exploreEveryWay(counters(2, 2).properties({ readable: always(isReadable) }));
  expect(verdictsOf(result)).toEqual({ readable: "violated in 2" });
});

test("a predicate that throws late in a quantifier is reported as itself", async () => {
  const isSmall = (value) => value < 2 || JSON.parse("{");
  const model = counters(2, 2).properties({ small: always(({ at }) => every([0, 1], (which) => isSmall(at[which]))) });
  const { failure } = await explore(model);
  expect(failure?.error.message).toMatch(/property "small" threw SyntaxError/);
  expect(failure?.route?.moves).toHaveLength(2);
});
