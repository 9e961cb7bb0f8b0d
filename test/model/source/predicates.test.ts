import { testForms } from "./loaders.js";

const bits = (size, property) => `const ids = Array.from({ length: ${size} }, (_, id) => id);
  return machine({ init: { at: ids.map(() => 0), seen: new Set([0]) } })
    .action("raise", { each: ids, when: ({ at }, id) => at[id] === 0, run: ({ at }, id) => void at[id]++ })
    .properties({ claim: always((state) => { globalThis.calls++; const { at } = state; ${property} }) });`;

/** A plain loop over nine bits is run at least 512 times. */
const apart = (predicate, top = "", before = "", lib?) => ({
  top,
  lib,
  model: bits(9, `${before}; return count(ids, ${predicate}) <= 9;`),
  gives: /^holds after [1-3]?\d\d calls/,
});

/** The total is 3 only when every bit is set, which no item shows by itself. */
const inOrder = (before, predicate, total = "total", top = "", items = "ids") => ({
  top,
  model: bits(3, `let total = 0; ${before}; return every(${items}, ${predicate}) && ${total} !== 3;`),
  gives: /^violated/,
});

testForms({
  "a comparison is learned item by item": apart("(id) => at[id] > 0"),
  "so are built-ins, and text that looks like a change": apart(
    "(id) => [at[id]].map(Number).some((n) => Math.max(n, 0) > 0 && !/a=b/.test('n++; set.add(n)'))",
  ),
  "so are changes to its own variables and collections": apart(
    "(id) => { let sum = 0; const all = []; for (const n of [at[id]]) { sum += n; all.push(n); } return all.sort()[0] === sum; }",
  ),
  "so are nested quantifiers": apart("(id) => some([0], (n) => at[id] > n && contains(state.seen, n))"),
  "so are a module's helpers": apart(
    "(id) => isSet(at, id)",
    "const limits = { low: 0 }; const above = (n) => n > limits.low; function isSet(at, id) { return above(at[id]); }",
  ),
  "so is a recursive helper": apart("(id) => half(at[id]) > 0", "function half(n) { return n < 2 ? n : half(n - 2); }"),
  "so are another module's helpers": apart(
    "(id) => isSet(at[id]) && lib.rules.isSet(at[id])",
    'import { isSet } from "./lib.js"; import * as lib from "./lib.js";',
    "",
    "export const isSet = (n) => some([n], (m) => m > 0); export const rules = { low: 0, isSet(n) { return n > this.low; } };",
  ),
  "so is a helper inside the property": apart("(id) => isSet(id)", "", "const isSet = (id) => at[id] > 0"),
  "so is a predicate that is promised to be pure": apart("pure((id) => { globalThis.other = 1; return at[id] > 0; })"),

  "an assignment after a pattern makes a plain loop": inOrder(
    "const sums = [0]",
    "(id) => { for (const [n] of [[at[id]]]) sums[0] = sums[0] + n; return true; }",
    "sums[0]",
  ),
  "so does an assignment by destructuring": inOrder("", "(id) => { [total] = [total + at[id]]; return true; }"),
  "so does a change through an alias": inOrder(
    "const box = { n: 0 }",
    "(id) => { const mine = box; mine.n += at[id]; return true; }",
    "box.n",
  ),
  "so does a helper named like a quantifier": inOrder(
    "const count = (n) => (total += n) >= 0",
    "(id) => count(at[id])",
  ),
  "so does a method named like a built-in": inOrder(
    "const sums = { get: (n) => (total += n) }",
    "(id) => sums.get(at[id]) >= 0",
  ),
  "so does a getter": inOrder("const tick = { get now() { return ++total; } }", "(id) => at[id] === 0 || tick.now > 0"),
  "so does a conversion": inOrder("const tick = { valueOf: () => ++total }", "(id) => at[id] === 0 || tick > 0"),
  "so does an iterator": inOrder(
    "const rest = [0, 1, 2, 3].values()",
    "(id) => { if (at[id]) { const [next] = rest; } return true; }",
    "rest.next().value",
  ),
  "so does a regular expression that keeps its place": inOrder(
    "const letter = /a/g",
    "(id) => at[id] === 0 || letter.test('aaa')",
    "letter.lastIndex",
  ),
  "so does a method called by a computed name": inOrder(
    "const all = [], how = 'push'",
    "(id) => at[id] === 0 || all[how](id) > 0",
    "all.length",
  ),
  "so does a method handed over as a callback": inOrder(
    "const all = new Set()",
    "(id) => { if (at[id]) [id].forEach(all.add, all); return true; }",
    "all.size",
  ),
  "so does an item with a getter": inOrder(
    "",
    "(item) => item.sum >= 0",
    "total",
    "",
    "ids.map((id) => Object.defineProperty({}, 'sum', { get: () => (total += at[id]) }))",
  ),
  "so does a helper that is given a pure function first": {
    top: "const all = (items, test) => every(items, (item) => test(item));",
    model: bits(
      3,
      "let total = 0; all([1], (n) => n > 0); return all(ids, (id) => (total += at[id]) >= 0) && total < 3;",
    ),
    gives: /^violated/,
  },
  "so does a helper that is given a real set first": {
    top: "const allIn = (at, set) => every([0, 1, 2], (id) => set.has(at[id]));",
    model: bits(
      3,
      "let total = 0; allIn([], new Set()); return allIn(at, { has: (n) => (total += n) >= 0 }) && total < 3;",
    ),
    gives: /^violated/,
  },
});
