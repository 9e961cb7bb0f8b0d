import fc from "fast-check";
import { expect, test } from "vitest";
import { complete } from "../../src/runtime/task.js";
import { StateStore } from "../../src/store/index.js";
import { layOut, widthOf } from "../../src/tables/layout.js";
import { scramble } from "../../src/values/scramble.js";

const WORDS = 2;
const STRIDE = WORDS + 2;

/** Few enough different states that many come again, in one batch and in later ones. */
const recordsOf = (seed, count, different) =>
  Int32Array.from({ length: count * STRIDE }, (_, at) => {
    const [record, word] = [Math.floor(at / STRIDE), at % STRIDE];
    const state = (scramble(seed + record) >>> 0) % different;
    return word < WORDS ? [state >> 4, state & 15][word] : 1 << scramble(seed - at);
  });

test("states are numbered as they first come, and only those of the open level gain recent steps", () => {
  const level = fc.record({ seed: fc.nat(), count: fc.integer({ min: 1, max: 4000 }), rebuilds: fc.boolean() });
  const agrees = (levels, different) => {
    const store = new StateStore(WORDS, STRIDE - WORDS);
    const expected = new Map();
    for (const [depth, { seed, count, rebuilds }] of levels.entries()) {
      const records = recordsOf(seed, count, different);
      const keys = Array.from({ length: count }, (_, at) => records.subarray(at * STRIDE, at * STRIDE + WORDS).join());
      const numbers = new Int32Array(count);
      store.numbersOf(records, count, STRIDE, numbers);
      expect([...numbers]).toEqual(keys.map((key) => expected.get(key)?.number ?? -1));
      store.addAll(records, 0, records.length, STRIDE);
      keys.forEach((key, at) => {
        if (!expected.has(key)) expected.set(key, { number: expected.size, depth, recent: [0, 0] });
        const state = expected.get(key);
        if (state.depth === depth)
          state.recent = state.recent.map((half, word) => half | records[at * STRIDE + WORDS + word]);
      });
      expect(store.levelEnd(depth)).toBe(expected.size);
      if (rebuilds) complete(store.rebuild(1, WORDS, undefined));
    }
    const { states, sleepSets, to } = store.batch(0, store.size);
    expect(states.subarray(0, to * WORDS).join()).toBe([...expected.keys()].join());
    expect([...sleepSets.subarray(0, 2 * to)]).toEqual([...expected.values()].flatMap(({ recent }) => recent));
  };
  const levels = fc.array(level, { minLength: 1, maxLength: 6 });
  fc.assert(fc.property(levels, fc.constantFrom(10, 1000, 30_000), agrees), { seed: 1, numRuns: 40 });
});

test("states whose hashes are equal stay apart", () => {
  // Among so many, some hundred pairs share all 32 bits of their hashes.
  const count = 1_000_000;
  const states = Int32Array.from({ length: count * WORDS }, (_, at) => scramble(at));
  const store = new StateStore(WORDS);
  for (let pass = 0; pass < 2; pass++) store.addAll(states, 0, states.length, WORDS);
  const numbers = new Int32Array(count);
  store.numbersOf(states, count, WORDS, numbers);
  expect([store.size, numbers.every((number, at) => number === at)]).toEqual([count, true]);
});

test("spare bits go first to the slots that have most values", () => {
  const { words, fields } = layOut([129, 129, 3, 3, 3, 3, 3, 3], () => false);
  expect([words, Array.from(fields, widthOf)]).toEqual([1, [10, 10, 2, 2, 2, 2, 2, 2]]);
});
