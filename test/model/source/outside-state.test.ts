import { always, check, defineSpec, machine, simulate } from "everyrun";
import { expect, test } from "vitest";
import { pair, testForms } from "./loaders.js";

const refused = (name, top, run, holds, more = {}) => ({
  top,
  model: pair({ run: `me.n++; ${run}`, holds, ...more }),
  lib: more.lib,
  gives: new RegExp(`"${name}" is outside the state`),
});
const allowed = (top, run, holds = "true", lib?) => ({ top, lib, model: pair({ run, holds }), gives: /^holds/ });

const lazily = (body) => `let token; const make = () => "t"; function visit(me) { ${body} }`;
const refusedLazy = (body) => ["refused", refused("token", lazily(body), "me.log = [visit(me)]", "true")];
const allowedLazy = (body) => ["allowed", allowed(lazily(body), "me.log = [visit(me)]")];
const lazyForms = (formOf, bodies) =>
  Object.fromEntries(
    Object.entries(bodies).map(([what, body]) => {
      const [fate, form] = formOf(body);
      return [`a lazy value that ${what} is ${fate}`, form];
    }),
  );

testForms({
  "a set that a property reads is refused": refused(
    "seen",
    "const seen = new Set();",
    "seen.add(self)",
    "seen.size < 9",
  ),
  "a flag is refused": refused("done", "let done = false;", "done = true", "done || true"),
  "a counter is refused": refused("acts", "let acts = 0;", "acts++", "acts >= 0"),
  "a field of an object is refused": refused("g.last", "const g = {};", "g.last = self", "g.last !== 1"),
  "a deep change is refused": refused("g", "const g = { a: [[]] };", "g.a[0][0] = 1", "JSON.stringify(g) !== ''"),
  "a change through an alias is refused": refused("g.length", "const g = [];", "const h = g; h[0] = 1", "g.length < 9"),
  "a typed array is refused": refused("g", "const g = new Int8Array(2);", "g[0] = 1", "g.every((n) => n < 2)"),
  "a private field is refused": refused(
    "this.#last",
    "class Monitor { #last; note(id) { this.#last = id; } get isFine() { return this.#last !== 1; } } const monitor = new Monitor();",
    "monitor.note(self)",
    "monitor.isFine",
  ),
  "a static field is refused": refused("Seen.any", "class Seen { static any = 0; }", "Seen.any = 1", "Seen.any < 2"),
  "a field of globalThis is refused": refused(
    "globalThis.leaders",
    "delete globalThis.leaders;",
    "(globalThis.leaders ??= new Set()).add(self)",
    "(globalThis.leaders?.size ?? 0) < 9",
  ),
  "a variable behind two helpers is refused": refused(
    "n",
    "const make = () => { let n = 0; return { mark: () => { n = 1; }, read: () => n }; }; const { mark, read } = make();",
    "mark()",
    "read() < 2",
  ),
  "a set that is handed to helpers is refused": refused(
    "seen",
    "const seen = new Set(); const put = (set, x) => set.add(x); const size = (set) => set.size;",
    "put(seen, self)",
    "size(seen) < 9",
  ),
  "a bound method is refused": refused("has", "const s = new Set(); const has = s.has.bind(s);", "s.add(1)", "!has(2)"),
  "another module's variable is refused": refused(
    "(done|isDone)",
    'import { done as isDone, finish } from "./lib.js";',
    "finish()",
    "isDone || true",
    { lib: "export let done = false; export function finish() { done = true; }" },
  ),
  "a flag that a later step resets is refused": refused(
    "busy",
    "let busy = false;",
    "busy = me.n === 1",
    "busy || true",
  ),
  "a variable that a guard reads is refused": refused("last", "let last;", "last = self", "true", {
    when: "last !== 1",
  }),
  "a variable that an observer writes is refused": refused("seen", "let seen;", "", "seen !== 1", {
    config: "ghost: {}",
    rest: ".observe((ghost, step) => { seen = step.node; })",
  }),
  "a variable that a tagger writes is refused": refused("to", "let to;", "send(self, { type: 'PING' })", "to !== 1", {
    rest: ".tag((sent) => { to = sent.to; return 0; })",
  }),
  "a variable that a promised predicate reads is refused": refused(
    "done",
    "let done; const isFine = pure(() => done !== 1);",
    "done = true",
    "every([1], isFine)",
  ),
  "a saved send is refused": refused("saved", "let saved;", "saved?.(self, { type: 'PING' }); saved ??= send", "true"),
  "a saved state is refused": refused("saved", "let saved;", "if (me.n === 1) saved = me; else saved.n = 0", "true"),
  "a table of saved states is refused": refused(
    "all",
    "const all = {};",
    "if (me.n === 1) all[self] = me; else all[self].n = 0",
    "true",
  ),
  "a set that only one helper uses is refused": refused(
    "seen",
    "const seen = new Set(); const note = (id) => seen.add(id).size;",
    "me.n = note(self)",
    "true",
  ),
  "a map of owners is not taken for a cache": refused(
    "owners",
    "const owners = new Map(); function claim(key, id) { if (!owners.has(key)) owners.set(key, id + ''); return owners.get(key); }",
    "me.log = [claim(me.n, self)]",
    "true",
  ),
  "a map of sets is not taken for a cache": refused(
    "votes",
    "const votes = {}; const votesIn = (term) => (votes[term] ??= new Set());",
    "me.log = [votesIn(me.n).add(self).size]",
    "true",
  ),
  "a table of records that callers change is not taken for a cache": refused(
    "terms",
    "const terms = {}; const record = (term) => (terms[term] ??= { most: 0 });",
    "record(1).most = me.n",
    "record(1).most < 9",
  ),
  "nor is one whose key leaves out a field": refused(
    "first",
    "const first = new Map(); function firstIn(vote) { if (!first.has(vote.term)) first.set(vote.term, String(vote.id)); return first.get(vote.term); }",
    "me.log = [firstIn({ term: 1, id: self })]",
    "true",
  ),
  "nor is a table of counters": refused(
    "counts",
    "const counts = new Map(); function next(key) { const n = counts.get(key) ?? 0; counts.set(key, n + 1); return n; }",
    "me.log = [next(self) > 1e6]",
    "true",
  ),
  "a lazy value that changes is refused": refused(
    "monitor",
    "let monitor; const monitorOf = () => (monitor ??= { most: 0 });",
    "monitorOf().most = me.n",
    "monitorOf().most < 9",
  ),
  "so is one that only some calls fill": refused(
    "token",
    "let token; const make = () => 't'; function visit(n) { if (n === 1) token = make(); else return token; }",
    "me.log = [visit(me.n++)]",
    "true",
  ),
  "so is one that is read before it is filled": refused(
    "token",
    "let token; const make = () => 't'; function visit() { const was = token; token = make(); return was; }",
    "me.log = [visit()]",
    "true",
  ),
  ...lazyForms(refusedLazy, {
    "gives its first caller another answer": "if (token) return 'again'; token = make(); return 'first';",
    "does so in an expression": "return token ? 'again' : (token = make());",
    "changes the state as it is filled": "if (!token) { token = make(); me.first = true; } return token;",
    "changes the state once it is full": "if (token) me.again = true; token = make(); return token;",
    "leaves a flag as it is filled": "let isNew = false; if (!token) { token = make(); isNew = true; } return isNew;",
    "returns nothing once it is full": "if (!token) { token = make(); return token; }",
    "is copied before it is filled": "const was = token; if (!was) token = make(); return was;",
  }),
  ...lazyForms(allowedLazy, {
    "is filled under a test": "if (token === undefined) token = make(); return token + me.n;",
    "is returned early": "if (token) return token; const made = make(); token = made; return made;",
    "is filled in an expression": "return token ? token : (token = make());",
    "is tested through a copy": "const known = token; if (known) return known; return (token = make());",
    "is filled through a copy": "let it = token; if (!it) { it = make(); token = it; } return it + me.n;",
    "is used alike on both ways": "if (token) return token[me.n]; token = make(); return token[me.n];",
  }),
  "a variable of the environment is refused": refused(
    "process.env.EVERYRUN_LAST",
    "",
    "process.env.EVERYRUN_LAST = self + me.n",
    "process.env.EVERYRUN_LAST !== 'none'",
  ),
  "so is one under a computed name": refused(
    "process.env",
    "",
    "process.env[self] += 'x'",
    "!process.env[world.nodes.node[0].id + 0]",
  ),
  "reading the environment is allowed": allowed("", "me.n = process.env.EVERYRUN_UNSET ? 2 : 1"),
  "a generator is refused": refused(
    "ids",
    "const ids = (function* () { yield 1; })();",
    "me.n = +ids.next().done",
    "true",
  ),
  "so is an iterator in a table": refused("g", "const g = [[1].values()];", "me.n = +g[me.n * 0].next().done", "true"),
  "an iterator that only a log reads is allowed": allowed("const ids = [].values();", "console.log(ids.next() && '')"),
  "a WeakMap is refused": refused("g", "const g = new WeakMap(), key = {};", "g.set(key, me.n)", "g.get(key) !== 9"),
  "a count that decides an early return is refused": refused(
    "calls",
    "let calls = 0; function note(me) { const late = calls++ > 1e6; if (late) return; me.log = [1]; }",
    "note(me)",
    "true",
  ),

  "counters that nothing reads are allowed": allowed(
    "let calls = 0, most = 0; const stats = { by: {} }; const tally = new Map(); const bump = () => calls++;",
    "bump(); if (me.n > most) most = me.n; stats.by[self] = (stats.by[self] ?? 0) + 1; tally.set(self, (tally.get(self) ?? 0) + 1); me.n++",
  ),
  "an exported counter is allowed": allowed("export let calls = 0;", "calls++; me.n++"),
  "a log is allowed": allowed(
    "const lines = []; const add = (to, line) => to.push(line); class Log { #all = []; say(x) { this.#all.push(x); } } const log = new Log();",
    "lines.push(self); add(lines, self); log.say(self); if (lines.length < 0) console.log(lines); me.n++",
  ),
  "a counter beside settings that are read is allowed": allowed(
    "const app = { calls: 0, step: 1 };",
    "app.calls++; me.n += app.step",
  ),
  "caches are allowed": allowed(
    `const squares = new Map(), cubes = {}; let table;
     function square(n) { let found = squares.get(n); if (found === undefined) squares.set(n, (found = n * n)); return found; }
     const cube = (n) => (cubes[n] ??= n ** 3);
     const primes = () => (table ??= [2, 3, 5]);
     const memoize = (f) => { const cache = new Map(); return (...values) => { const key = JSON.stringify(values);
       if (cache.size > 99) cache.clear(); if (!cache.has(key)) cache.set(key, f(...values)); return cache.get(key); }; };
     const twice = memoize((n) => 2 * n);`,
    "me.n = square(me.n) + cube(me.n) + primes()[0] + twice(me.n)",
    "square(world.nodes.node[0].state.n) >= 0",
  ),
  "so is a cache whose key leaves out a constant, and one with base cases": allowed(
    `const products = new Map(), fibs = [0, 1];
     function times(n, k) { if (!products.has(n)) products.set(n, n * k); return products.get(n); }
     function fib(n) { if (fibs[n] === undefined) fibs[n] = fib(n - 1) + fib(n - 2); return fibs[n]; }`,
    "me.log = [times(++me.n, 3), fib(me.n + 9)]",
    "fib(10) === 55",
  ),
  "a singleton is allowed": allowed(
    "class Log { static get() { if (!Log.only) Log.only = new Log(); return Log.only; } say() {} }",
    "Log.get().say(me.n++)",
  ),
  "a numbered log, a warning that is given once and a tally are allowed": allowed(
    `let number = 0; const lines = [], warned = new Set(), tally = new Map();
     function log(text) { const line = number++ + text; lines.push(line); }
     function warn(text) { if (warned.has(text)) return; warned.add(text); lines.push(text); }
     function add(key) { const n = tally.get(key) ?? 0; tally.set(key, n + 1); }`,
    "log(self); warn(self); add(self); me.n++",
  ),
  "a WeakMap of the step's own objects is allowed": allowed(
    "const hidden = new WeakMap(); class Box { constructor(n) { hidden.set(this, n); } get n() { return hidden.get(this); } }",
    "me.n = new Box(me.n + 1).n",
  ),
  "a scratch array is allowed": allowed(
    "const scratch = []; function twice(n) { scratch.length = 0; scratch.push(n, n); return scratch.length; }",
    "me.n += twice(me.n)",
  ),
  "a variable that is put back within the step is allowed": allowed(
    "let depth = 0; const inner = () => depth;",
    "depth++; me.n += inner(); depth--",
  ),
  "Node's own modules are allowed": allowed(
    'import { ok } from "node:assert"; import { inspect } from "node:util"; import { createHash } from "node:crypto";',
    "ok(me.n >= 0); me.log = [inspect(me.n), createHash('sha1').update(self).digest('hex')]; me.n++",
  ),
});

test("a simulation refuses a variable outside the state too", async () => {
  let most = 0;
  const model = () =>
    machine({ init: { n: 0 } })
      .action("add", { budget: 3, run: (state) => void (most = ++state.n) })
      .properties({ small: always(() => most < 9) });
  const { runs } = await simulate(defineSpec({ name: "outside", model }), { runs: 3, workers: 1 });
  expect(runs[0].error.message).toMatch(/"most" is outside the state/);
});

test("a table that one step fills and a later one reads is not taken for a cache", async () => {
  const table = new Map();
  const make = () => "made";
  const model = machine({ init: { n: 0, saw: false } })
    .action("step", {
      budget: 2,
      run(state) {
        if (state.n++ === 0) table.set("key", make());
        else state.saw = table.get("key") === "made";
      },
    })
    .properties({ unseen: always(({ saw }) => !saw) });
  const { runs } = await check(defineSpec({ name: "case", model: () => model }), { workers: 1 });
  expect(runs[0].error.message).toMatch(/two different things/);
});
