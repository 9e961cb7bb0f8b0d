import { pair, testForms } from "./loaders.js";

const RETURNED = /returned a new state/;
const ASSIGNED = /assigns to the variable/;
const DISCARDED = /\.(action|properties|environment)\(\.\.\.\) returned was discarded/;
const HOLDS = /^holds/;

const node = (gives, parts, top = "") => ({ top, model: pair(parts), gives });
const ghostly = (gives, rest, ghost = "{ acts: 0, last: 0 }") => node(gives, { config: `ghost: ${ghost}`, rest });
const calling = (gives, handler) =>
  ghostly(gives, `.environment("poke", { budget: 1, run: ({ call }) => call("node", "node1", ${handler}) })`);
const action = (gives, run, top = "") => ({
  top,
  model: `return machine({ init: { n: 0, term: 0, log: [{ term: 1 }, { term: 2 }], best: { n: 5 }, votes: new Set() } })
    .action("act", { budget: 2, run: ${run} }).properties({ claim: always(() => true) });`,
  gives,
});
const building = (gives, code, top = "") => ({
  top: `const start = () => machine({ init: { n: 0 } }), noop = { run() {} }, claims = { claim: always(() => true) }; ${top}`,
  model: `let model = start(); ${code}; return model.properties(claims);`,
  gives,
});

testForms({
  "a returned sum is refused": action(/only returns "state\.n \+ 1"/, "(state) => state.n + 1"),
  "so is a returned negation": action(/only returns/, "({ n }) => { return n > 0 ? !n : n; }"),
  "a sum that is also stored is allowed": action(HOLDS, "(state) => (state.n = state.n + 1)"),
  "so is a test that leads to a change": action(HOLDS, "(state) => state.n < 1 && state.votes.add(1).size"),
  "a returned part of the state is refused": node(RETURNED, { run: "return { n: me.n + 1 }" }),
  "so is a state returned after a change": node(RETURNED, { run: "me.log.push(1); return { ...me, n: 5 }" }),
  "so is one returned after a send": node(RETURNED, { run: "send(self, { type: 'PING' }); return { ...me, n: 5 }" }),
  "so is a wrapped one": node(RETURNED, { run: "return { state: { ...me, n: 5 }, out: [] }" }),
  "so is one in a pair": node(RETURNED, { run: "return [{ ...me, n: 5 }, []]" }),
  "so is one with a new field": node(RETURNED, { run: "return { ...me, votedFor: self }" }),
  "so is one from start": node(RETURNED, { role: "start: () => ({ n: 1 })," }),
  "so is one from recover": node(RETURNED, { role: "recover: () => ({ n: 7 }),", config: "faults: { restarts: 1 }" }),
  "so is one from a call": calling(RETURNED, "(me) => ({ n: me.n + 1 })"),
  "so is a machine's": action(RETURNED, "(state) => { state.term++; return { n: state.n + 1 }; }"),
  "so is an observer's ghost": ghostly(RETURNED, ".observe((ghost) => ({ acts: ghost.acts + 1 }))"),
  "so is a ghost that is a set": ghostly(RETURNED, ".observe((ghost) => new Set([...ghost, 1]))", "new Set()"),
  "so is an environment's ghost": ghostly(RETURNED, '.environment("e", { run: () => ({ ghost: { acts: 1 } }) })'),
  "so is a node's state from the environment": ghostly(
    RETURNED,
    '.environment("e", { run: ({ nodes }) => ({ ...nodes.node[0].state, n: 9 }) })',
  ),
  "so is a returned function": node(/returned a function/, { run: "return () => me.n++" }),
  "the environment may return a node that it has read": ghostly(
    HOLDS,
    '.environment("e", { run: ({ nodes }) => nodes.node[0] })',
  ),
  "a change to a node after its call is refused": ghostly(
    /after its call had ended/,
    '.environment("e", { run({ call }) { let log; call("node", "node1", (me) => { log = me.log; }); log.push(1); } })',
  ),
  "an observer that reads a field which a step lacks is refused": ghostly(
    /a step has no field "type"/,
    ".observe((ghost, step) => { if (step.type === 'action') ghost.acts = 1; })",
  ),
  "a node's field that is read from its view is refused on plain values too": node(/node\.state\.n\b/, {
    holds: "structuredClone(world.nodes.node[0].state).n >= 0 && world.nodes.node[0].n !== 2",
  }),
  "bad ghost state that either of two may have written is blamed on neither": ghostly(
    /^error: The ghost state \(in environment action e\)/,
    '.environment("e", { run({ ghost }) { ghost.last = Symbol(); } }).observe(() => {})',
  ),
  "an observer may keep a step": ghostly(HOLDS, ".observe((ghost, step) => { ghost.last = step; })"),
  "an item that was taken out may be returned": action(HOLDS, "(state) => state.log.pop()"),
  "so may an item that was put in": action(HOLDS, "(state) => (state.best = { n: state.best.n + 1 })"),
  "so may a set": action(HOLDS, "(state) => state.votes.add(1)"),
  "so may the state itself": action(HOLDS, "(state) => Object.assign(state, { n: 1 })"),
  "so may a reply": node(HOLDS, { run: "me.n++; return { ok: true, n: me.n, reply: { n: 7 } }" }),

  "assigning to me is refused": node(ASSIGNED, { run: "me = { ...me, n: 1 }; send(self, { type: 'PING', n: me.n })" }),
  "so is assigning to a machine's state": action(
    ASSIGNED,
    "(s) => { s = next(s); }",
    "const next = (s) => ({ ...s });",
  ),
  "so is assigning to a field that was taken out": action(ASSIGNED, "({ n }) => n++"),
  "so is assigning to a copy of a field": action(ASSIGNED, "(state) => { let { n } = state; n += 1; }"),
  "so is assigning to the ghost": ghostly(ASSIGNED, ".observe((ghost) => { ghost = { acts: 1, last: 0 }; })"),
  "so is assigning to it in the environment": ghostly(
    ASSIGNED,
    '.environment("e", { run({ ghost }) { ghost = {}; } })',
  ),
  "so is assigning in a call": calling(ASSIGNED, "(me) => { me = { n: 1, log: [] }; }"),
  "so is assigning in a helper": node(
    ASSIGNED,
    { run: "outer(1, me)" },
    "function reset(state) { state = { n: 0 }; } const outer = (_, state) => reset(state);",
  ),
  "a helper may work on its parameter": node(
    HOLDS,
    { run: "me.n = next(me.n); let k = me.n; while (k-- > 0) me.log.push(k); Object.assign(me, copy(me))" },
    "const next = (n) => ++n; function copy(s) { s = { ...s }; return s; }",
  ),
  "me may be assigned to itself": node(
    HOLDS,
    { run: "me = Object.assign(me, { n: 1 }); me = bump(me)" },
    "function bump(s) { s.n++; return s; }",
  ),

  "a discarded action is refused": building(DISCARDED, "model.action('a', noop)"),
  "so is a discarded chain": building(DISCARDED, "true && model.action('a', noop).properties({})"),
  "so is one in a loop": building(DISCARDED, "for (const name of 'ab') model.action(name, noop)"),
  "so is one in forEach": building(DISCARDED, "['a'].forEach((name) => model.action(name, noop))"),
  "so is one in a map": building(DISCARDED, "['a'].map((name) => model.action(name, noop))"),
  "so is a helper's result": building(DISCARDED, "add(model)", "const add = (m) => m.action('a', noop);"),
  "so is a helper's parameter": building(DISCARDED, "add(model)", "function add(m) { m = m.action('a', noop); }"),
  "so is one in a variable that nothing reads": building(DISCARDED, "const more = model.action('a', noop)"),
  "so is one that a loop overwrites": building(
    DISCARDED,
    "const base = model; for (const n of 'ab') model = base.action(n, noop)",
  ),
  "so is one that the next line overwrites": building(
    DISCARDED,
    "const base = model; model = base.action('a', noop); model = base.action('b', noop)",
  ),
  "so is one at the top of a module": building(
    DISCARDED,
    "model = base",
    "const base = start(); base.action('a', noop);",
  ),
  "so is a cluster's": {
    model: `const model = (() => { ${pair({})} })(); model.environment("e", { run() {} }); return model;`,
    gives: DISCARDED,
  },
  "a variant that is not chosen is allowed": building(
    HOLDS,
    "const lossy = model.action('a', noop); model = claims.lossy ? lossy : model",
  ),
  "so are variants in a table": building(
    HOLDS,
    "model = variants.a",
    "const base = start(), add = (name) => base.action(name, noop); const variants = { a: add('a'), rest: ['b'].map(add) };",
  ),
  "so is an exported variant": building(
    HOLDS,
    "model = base",
    "const base = start(); export const other = base.action('a', noop);",
  ),
});
