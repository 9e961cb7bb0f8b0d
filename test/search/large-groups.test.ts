import { always, cluster, count, every, machine, protocol, some } from "everyrun";
import { expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { OrbitTooLarge } from "../../src/tables/index.js";
import { Canonicalizer } from "../../src/tables/symmetry/canonicalizer.js";

const idsOf = (size) => Array.from({ length: size }, (_, index) => `p${index + 1}`);
const anything = { fine: always(() => true) };

const failing = (ids, budget) =>
  machine({ init: { down: Object.fromEntries(ids.map((id) => [id, false])) }, symmetric: [ids] }).action("fail", {
    each: ids,
    budget,
    when: ({ down }, id) => !down[id],
    run: ({ down }, id) => void (down[id] = true),
  });

const queueing = (ids, budget = Infinity) =>
  machine({ init: { queue: [] }, symmetric: [ids] }).action("join", {
    each: ids,
    budget,
    when: ({ queue }, id) => !queue.includes(id),
    run: ({ queue }, id) => void queue.push(id),
  });

const rack = ["p2", "p4", "p6"];
const FAVOURING = {
  "a plain loop": () => always(({ down }) => rack.some((id) => !down[id])),
  "a quantifier": () => always(({ down }) => some(rack, (id) => !down[id])),
  "an item of a quantifier": (ids) =>
    always(({ down }) => every(ids, (id) => id !== "p6" || !(down[id] && down.p2 && down.p4))),
  "the grouping of two quantifiers": (ids) => {
    const racks = [rack, ids.filter((id) => !rack.includes(id))];
    return always(({ down }) => every(racks, (members) => count(members, (id) => down[id]) < 3));
  },
};

test.for([7, 12, 20].flatMap((size) => Object.keys(FAVOURING).map((how) => [size, how])))(
  "three nodes of %i that are singled out by %s are found",
  async ([size, how]) => {
    const ids = idsOf(size);
    const { failure } = await explore(failing(ids, 3).properties({ survives: FAVOURING[how](ids) }));
    expect(failure?.error.message).toMatch(/not symmetric/);
  },
);

test.for([1, 2])("a node that a quantifier counts twice is found by a claim about %i votes", async (total) => {
  const ids = idsOf(2);
  const weighted = ["p1", "p1", "p2"];
  // The states in which both agree come first, and show every item that there is.
  const model = machine({ init: { isOpen: true, phase: 0, votes: { p1: false, p2: false } }, symmetric: [ids] })
    .action("agree", {
      when: ({ phase }) => phase === 0,
      run: (state) => void Object.assign(state, { phase: 1, votes: { p1: true, p2: true } }),
    })
    .action("retract", {
      each: ids,
      when: ({ phase }) => phase === 1,
      run: (state, id) => void ((state.phase = 2), (state.votes[id] = false)),
    })
    .properties({ p: always((state) => count(weighted, (id) => state.isOpen && state.votes[id]) !== total) });
  const { findings, failure } = await explore(model);
  expect(failure?.error.message ?? findings[0].verdict).toMatch(/not symmetric/);
});

test("a quantifier over 24 nodes is checked item by item, whether or not it is learned", async () => {
  const ids = idsOf(24);
  const model = failing(ids, Infinity).properties({
    counted: always(({ down }) => every(ids, (one) => !down[one] || count(ids, (other) => down[other]) > 0)),
  });
  for (const tuning of [{}, { freeLeaves: 0 }]) {
    expect(await explore(model, { tuning })).toMatchObject({ states: 25, symmetry: true, failure: undefined });
  }
});

const TEN = idsOf(10);
const QUEUES = {
  "only grows": queueing(TEN).properties({ fits: always(({ queue }) => queue.length <= TEN.length) }),
  "holds letters": queueing([..."abcdefghij"]).properties(anything),
  "is served from its head": queueing(TEN)
    .action("serve", {
      each: TEN,
      when: ({ queue }, id) => queue[0] === id,
      run: (state) => void (state.queue = state.queue.slice(1)),
    })
    .properties({ distinct: always(({ queue }) => new Set(queue).size === queue.length) }),
  "may be left": queueing(TEN)
    .action("leave", {
      each: TEN,
      run: (state, id) => void (state.queue = state.queue.filter((other) => other !== id)),
    })
    .properties(anything),
};

test.for(Object.keys(QUEUES))("a queue of ten symmetric ids that %s has 11 classes", async (name) => {
  expect(await explore(QUEUES[name])).toMatchObject({ states: 11, symmetry: true, stoppedBy: undefined });
});

test("a server that queues ten clients and answers the first keeps its symmetry", async () => {
  const { role } = protocol();
  const server = role({
    init: () => ({ waiting: [] }),
    actions: {
      grant: { when: (me) => me.waiting.length > 0, run: (me, { send }) => send(me.waiting.shift(), { type: "GO" }) },
    },
    on: { ASK: (me, _, { from }) => void me.waiting.push(from) },
  });
  const client = role({
    init: () => ({ asked: false }),
    actions: {
      ask: {
        when: (me) => !me.asked,
        run(me, { send }) {
          me.asked = true;
          send("server", { type: "ASK" });
        },
      },
    },
    on: { GO() {} },
  });
  const model = cluster({ roles: { server, client: { ...client, count: 10, symmetric: true } } }).properties(anything);
  // Ten clients, each at one of five stages.
  expect(await explore(model)).toMatchObject({ states: 1001, symmetry: true, stoppedBy: undefined });
});

const [fifth, sixth] = TEN.slice(4);
const ranks = new Map(TEN.map((id, rank) => [id, rank]));
const isSixth = (id) => id === sixth;
/** Each is true of a queue of four in some orders only. */
const TELLING = {
  "a literal": ({ queue }) => queue[2] === "p5" && queue[3] === "p6",
  "a variable": ({ queue }) => queue[2] === fifth && queue[3] === sixth,
  "a helper": ({ queue }) => isSixth(queue[3]),
  "a table": ({ queue }) => ranks.get(queue[3]) === 5,
  "a built string": ({ queue }) => queue[3] === "p" + queue.length,
  "a template": ({ queue }) => queue[3] === `p${queue.length}`,
  "a joined string": ({ queue }) => queue[3] === ["p", 7].join(""),
  "the tail of a string": ({ queue }) => queue[3] === "-p7".slice(1),
  "its order": ({ queue }) => queue[3] < queue[2],
  "its length": ({ queue }) => queue[3].length === 3,
  "a sort": ({ queue }) => queue.toSorted()[0] === queue[3],
};

test.for(Object.keys(TELLING))("an id in a long queue that is told apart by %s is found", async (name) => {
  const isOdd = TELLING[name];
  const odd = always((state) => state.queue.length < 4 || !isOdd(state));
  const result = await explore(queueing(TEN, 4).properties({ odd }), { keepGoing: true });
  expect(result.failure?.error.message).toMatch(/not symmetric/);
});

test("where an orbit can be neither searched nor argued away, the search goes without symmetry", async () => {
  const model = queueing(idsOf(30)).properties({ spelled: always(({ queue }) => queue.join().length >= 0) });
  const result = await explore(model, { maxStates: 10 });
  expect(result).toMatchObject({ symmetry: false, stoppedBy: "max-states", failure: undefined });
});

test("nodes that tie are not tried in orders that only exchange twins", async () => {
  const [leaders, followers] = [["left", "right"], idsOf(12)];
  const init = { follows: Object.fromEntries(followers.map((id) => [id, null])) };
  const model = machine({ init, symmetric: [leaders, followers] }).action("follow", {
    each: followers,
    when: ({ follows }, id) => follows[id] === null,
    run: ({ follows }, id, { choose }) => void (follows[id] = choose(leaders)),
  });
  // The pairs of crowd sizes, in no order, that add up to at most 12.
  expect(await explore(model.properties(anything))).toMatchObject({ states: 49, symmetry: true, failure: undefined });
});

test("twelve nodes that go in pairs are not tried in every order", async () => {
  const ids = idsOf(12);
  const init = { partner: Object.fromEntries(ids.map((id) => [id, null])) };
  const model = machine({ init, symmetric: [ids] }).action("pair", {
    each: ids.flatMap((one) => ids.filter((other) => other !== one).map((other) => [one, other])),
    budget: 5,
    when: ({ partner }, pair) => pair.every((id) => partner[id] === null),
    run: ({ partner }, [one, other]) => void Object.assign(partner, { [one]: other, [other]: one }),
  });
  expect(await explore(model)).toMatchObject({ states: 6, symmetry: true });
});

test("a state whose tied nodes have too many orders is given up", () => {
  const rows = Int32Array.from(Array(12).keys());
  const swap = (node) => void ([rows[node], rows[node + 1]] = [rows[node + 1], rows[node]]);
  const state = { rows, signatures: new Int32Array(12), swap, areTwins: () => false, tiesAreTwins: () => false };
  expect(() => new Canonicalizer(state, new Uint8Array(12).fill(1, 0, 11)).apply()).toThrow(OrbitTooLarge);
});
