/** What a search has learned before it stops must still count after it is resumed. */
import { always, cluster, linearizable, machine, noDeadlock, protocol, register, sometimes } from "everyrun";
import { expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { ImportedTables } from "../../src/tables/index.js";
import { exportTables } from "../../src/tables/portable.js";
import { resuming } from "../oracle/on-disk.js";

const { role } = protocol();
const fine = { fine: always(() => true) };
const tuning = { handlerSeconds: Infinity, partitionFrom: 2 };
const figuresOf = ({ states, transitions, depth, fired, cuts, findings, failure }) => {
  return { states, transitions, depth, fired, cuts, findings, error: failure?.error.message };
};

async function sameAsInMemory(fresh, stops, options = {}) {
  const search = { keepGoing: true, tuning, ...options };
  const resumed = await resuming(fresh, stops)(fresh(), search);
  expect(figuresOf(resumed)).toEqual(figuresOf(await explore(fresh(), search)));
  return resumed;
}

test("a message that was dropped before the stop is audited against the steps after it", async () => {
  const node = role({
    init: () => ({ n: 0, heard: false }),
    actions: {
      go: { when: (me) => me.n < 5, run: (me, { self, send }) => void (me.n++ === 0 && send(self, { type: "NOTE" })) },
    },
    on: { NOTE: (me) => void (me.heard ||= me.n > 3) },
  });
  const fresh = () => cluster({ roles: { node }, network: { obsolete: (_, me) => me.n <= 3 } }).properties(fine);
  expect((await sameAsInMemory(fresh, [2])).failure.error.message).toContain("was declared obsolete");
});

test("orbits whose nodes tie keep their representatives", async () => {
  const node = role({
    init: () => ({ likes: null, turns: 0 }),
    actions: {
      like: {
        each: ({ peers }) => peers(),
        when: (me) => me.turns < 2,
        run: (me, { peer }) => void Object.assign(me, { likes: peer, turns: Number(me.likes !== null) }),
      },
    },
  });
  const fresh = () => cluster({ roles: { node: { ...node, count: 4, symmetric: true } } }).properties(fine);
  const found = await sameAsInMemory(fresh, [4, 6], { isQueued: true });
  expect(found).toMatchObject({ symmetry: true, checkpoint: { resumedAt: 6 } });
});

test("every kind of value comes back as it was", async () => {
  const values = [
    -0,
    NaN,
    1n,
    undefined,
    new Array(2),
    [undefined, undefined],
    Object.create(null),
    {},
    { $set: 1 },
    new Map([[{ a: 1 }, new Set([2])]]),
    new Date(5),
    Uint8Array.of(1),
    "\ud800\n",
  ];
  const fresh = () =>
    machine({ init: { held: null, n: 0 } })
      .action("hold", {
        when: (s) => s.n === 0,
        run: (s, _, { choose }) => void Object.assign(s, { held: choose(values), n: 1 }),
      })
      .action("wait", { when: (s) => s.n > 0, run: (s) => void (s.n = (s.n + 1) % 3) })
      .properties(fine);
  expect(await sameAsInMemory(fresh, [2])).toMatchObject({ failure: undefined, checkpoint: { resumedAt: 2 } });
});

test("an order that is kept, a queue in one slot and the members of a set outlast the stop", async () => {
  const fresh = () =>
    machine({ init: { order: new Set(), members: new Set(), queue: [0] } })
      .action("add", { each: [1, 2, 3], run: (s, item) => void (s.order.add(item), s.members.add(-item)) })
      .action("push", {
        when: (s) => s.queue.length < 4 && s.order.size > 0,
        run: (s) => void s.queue.push([...s.order][0]),
      })
      .properties({
        long: always((s) => s.queue.length < 4 || s.members.size < 3),
        some: sometimes((s) => s.queue.length > 1),
      });
  expect((await sameAsInMemory(fresh, [4])).checkpoint.resumedAt).toBe(4);
});

test("a state that changes shape after the stop starts the search again", async () => {
  const fresh = () =>
    machine({ init: { n: 0, list: [0] } })
      .action("add", { when: (s) => s.n < 6, run: (s) => void (++s.n > 4 && s.list.push(s.n)) })
      .properties(fine);
  expect((await sameAsInMemory(fresh, [2])).checkpoint.resumedAt).toBeUndefined();
});

test("a search that tested nothing says so again when it is run again", async () => {
  const fresh = () =>
    machine({ init: { n: 0 } })
      .action("add", { run: (s) => void s.n++ })
      .assume({ never: () => false })
      .properties(fine);
  expect((await sameAsInMemory(fresh, [5])).failure.error.message).toContain("Nothing was tested");
});

test("a cluster that keeps time walks every class, as a search in memory does when it skips none", async () => {
  const node = role({
    init: () => ({ rings: 0 }),
    start: (_, { setTimer }) => setTimer("ring", 10),
    timers: { ring: (me, { setTimer }) => void (++me.rings < 4 && setTimer("ring", 10)) },
  });
  const fresh = () =>
    cluster({ roles: { node: { ...node, count: 3, symmetric: true } }, time: { driftPercent: 25 } }).properties({
      close: always(({ nodes }) => nodes.node.every((one) => one.state.rings < nodes.node[0].state.rings + 2)),
    });
  const found = await sameAsInMemory(fresh, [3], { tuning: { ...tuning, subsumes: false }, symmetry: false });
  expect(found).toMatchObject({
    failure: undefined,
    checkpoint: { resumedAt: 3 },
    findings: [{ verdict: "violated" }],
  });
});

test("a deadlock is found before the stop or after it, and stays found", async () => {
  const fresh = () =>
    machine({ init: { n: 0 } })
      .action("add", { when: (s) => s.n !== 3 && s.n < 8, run: (s, _, { choose }) => void (s.n += choose([1, 2])) })
      .properties({ moves: noDeadlock(), movesOrEnds: noDeadlock({ unless: (s) => s.n === 3 || s.n >= 8 }) });
  for (const stop of [1, 4]) {
    const { findings, checkpoint } = await sameAsInMemory(fresh, [stop]);
    expect([checkpoint.resumedAt, ...findings.map(({ verdict }) => verdict)]).toEqual([stop, "violated", "holds"]);
  }
});

test("a call that returned before the stop has tested its property", async () => {
  const client = role({
    init: () => ({ n: 0 }),
    actions: {
      next: {
        when: (me) => me.n < 5,
        run(me, { emit }) {
          if (me.n < 2) emit(me.n === 0 ? { call: "read" } : { returns: 0 });
          me.n++;
        },
      },
    },
  });
  const fresh = () => cluster({ roles: { client } }).properties({ atomic: linearizable(register(0)) });
  expect(await sameAsInMemory(fresh, [4])).toMatchObject({ failure: undefined, findings: [{ verdict: "holds" }] });
});

test("tables that hold anything but integers are not compiled", () => {
  const tablesWith = (words) => ({ code: new Int32Array(4), labelLimit: 1, layout: { words } });
  const imported = (words) =>
    new ImportedTables().update(Int32Array.from(exportTables(tablesWith(words), 4).flatMap((part) => [...part])));
  expect(imported(2).layout.words).toBe(2);
  expect(() => imported("1; run()")).toThrow("other than integers");
});
