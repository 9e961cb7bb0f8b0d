import { beforeAll, describe, expect, test } from "vitest";
import { counter, project, specText } from "./project.js";

const FINE = "{ fine: always(() => true) }";
const acting = (action, init = "{ n: 0 }") =>
  `machine({ init: ${init} })\n.action("step", ${action})\n.properties(${FINE})`;
const judged = (property) => counter(2, `\nclaim: ${property}\n`);
const ping = '{ budget: 2, run: (me, { send }) => send("b", { type: "PING" }) }';
const pair = ({
  action = ping,
  handler = "PING() {}",
  role = "",
  config = "",
  init = "() => ({ n: 0, list: [2, 1] })",
  then = "",
}) =>
  `cluster({ ${config} roles: {\na: { init: () => ({}), actions: { go:\n${action}\n} },\nb: { ${role} init:\n${init}\n, on: {\n${handler}\n} } } })${then}.properties(${FINE})`;

/** A claim, the model, what the message must say, and other parts of the file. The line to point at says HERE. */
const MISTAKES = [
  [
    "a handler that throws",
    pair({ handler: 'PING(me) { if (++me.n === 2)\nthrow new Error("boom"); /* HERE */ }' }),
    /a to b threw Error: boom/,
  ],
  [
    "a handler that throws something other than an error",
    pair({ handler: "PING() { throw { code: 7 }; } // HERE" }),
    /threw \{ code: 7 \}/,
  ],
  [
    "a handler that recurses for ever",
    acting("{ run: function again() { again(); } } /* HERE */"),
    /Maximum call stack/,
  ],
  ["an async handler", pair({ handler: "async PING(me) { me.n = 1; } // HERE" }), /is async.*remove "async"/],
  ["an async action", acting("{ async run(s) { throw new Error(); } } /* HERE */"), /is async/],
  [
    "a generator as a handler",
    "/* HERE */ machine({ init: {} }).action('step', { *run() {} })",
    /run is .*ordinary function/,
  ],
  [
    "a handler that returns the new state",
    pair({ handler: "PING: (me) => ({ ...me, n: 1 }) // HERE" }),
    /returned a new state.*in place/,
  ],
  [
    "an action that returns the new state",
    acting("{ run: (s) => ({ n: s.n + 1 }) } /* HERE */"),
    /returned a new state/,
  ],
  [
    "a handler that reads Date.now",
    pair({ handler: "PING(me) {\nme.n = Date.now(); /* HERE */ }" }),
    /Date\.now\(\).*timer as an action/,
  ],
  [
    "a handler that makes a Date",
    pair({ handler: "PING(me) {\nme.n = +new Date(); /* HERE */ }" }),
    /clock.*timer as an action/,
  ],
  [
    "a handler that calls Math.random",
    pair({ handler: "PING(me) {\nme.n = Math.random(); /* HERE */ }" }),
    /Math\.random.*choose/,
  ],
  ["an initial state that is random", pair({ init: "() => ({ n: Math.random() }) // HERE" }), /Math\.random.*choose/],
  [
    "a counter in a closure",
    pair({ handler: "PING(me) { me.n = calls++; } // HERE" }),
    /"calls" is outside the state.*Move it into the state/,
    { top: "let calls = 0;" },
  ],
  [
    "a guard that changes a machine's state",
    acting("{ when: (s) => s.n++ > 0, /* HERE */\nrun() {} }"),
    /changed a value that is read-only/,
  ],
  [
    "a guard that changes a node's state",
    pair({ action: "{ when: (me) => (me.x = true), /* HERE */\nrun() {} }" }),
    /read-only.*Guards and properties only read/,
  ],
  [
    "a property that sorts the state",
    pair({ then: ".properties({\nc: always(({ nodes }) => nodes.b[0].state.list.sort().length > 0) // HERE\n})" }),
    /read-only/,
  ],
  [
    "a property that changes state",
    judged("always((s) => (s.n = 1) > 0) // HERE"),
    /"claim".*changed a value that is read-only/,
  ],
  ["an async guard", acting("{ when: async () => true, /* HERE */\nrun() {} }"), /guard is async/],
  ["an async property", judged("always(async () => false) // HERE"), /"claim".*is async/],
  [
    "a guard with no return",
    acting("{ when(s) { s.n < 1; }, /* HERE */\nrun() {} }"),
    /guard returned nothing.*"return"/,
  ],
  ["a property with no return", judged("always((s) => { s.n < 1; }) // HERE"), /"claim".*returned nothing/],
  [
    "a step property with no return",
    judged("everyStep(() => {}) // HERE"),
    /"claim" \(in action add\): it returned nothing/,
  ],
  [
    "a property that returns a number",
    judged("always((s) => s.n + 1) // HERE"),
    /returned a number\. Return true or false/,
  ],
  ["a quantifier with no return", judged("always(() => !some([1], () => {})) // HERE"), /predicate returned nothing/],
  [
    "a bound with no return",
    pair({ then: ".bounds({\nsmall: { b() {} } // HERE\n})" }),
    /Bound "small" .*returned nothing/,
  ],
  ["a property that is a value", judged("always(true) // HERE"), /predicate of always is true.*function/],
  ["a property that is not wrapped", `${counter(1)}.properties({ bare: () => false }) // HERE\n`, /bare is .*always\(/],
  [
    "a function in the state",
    pair({ handler: "PING(me) { me.n = () => 1; } // HERE" }),
    /a function is not plain data \(at n\)/,
  ],
  [
    "a class instance in the state",
    pair({ handler: "PING(me) { me.n = new (class Log {})(); } // HERE" }),
    /instance of Log is not plain data/,
  ],
  [
    "a RegExp in the state",
    pair({ init: "() => ({ at: /x/ }) // HERE" }),
    /instance of RegExp is not plain data \(at at\)/,
  ],
  [
    "a cycle in the state",
    pair({ handler: "PING(me) { const loop = {}; loop.to = loop; me.n = loop; } // HERE" }),
    /a cycle.*not plain data/,
  ],
  ["a node that holds itself", pair({ handler: "PING(me) { me.n = me; } // HERE" }), /a cycle.*not plain data/],
  ["a machine that holds itself", acting("{ run(s) { s.n = s; } } /* HERE */"), /a cycle.*not plain data/],
  [
    "a getter in the state",
    pair({ init: "() => ({ get total() { return 0; } }) // HERE" }),
    /a getter is not plain data \(at total\)/,
  ],
  [
    "a subclass of Map in the state",
    "machine({ init: { m: new (class Cache extends Map {})() } }) // HERE\n",
    /instance of Cache/,
  ],
  ["a symbol as a key", pair({ handler: "PING(me) { me.n = { [Symbol()]: 1 }; } // HERE" }), /key that is a symbol/],
  [
    "a function in a message",
    pair({ action: '{ run(me, { send }) {\nsend("b", { type: "PING", f() {} }); /* HERE */ } }' }),
    /function is not plain data \(at f\)/,
  ],
  [
    "a value that is too large",
    acting("{ run(s) { s.n += s.n; } } /* HERE */", '{ n: "x" }'),
    /more than 1,000,000 items and characters/,
  ],
  [
    "a value that is too deep",
    acting("{ run(s) { for (let i = 0; i < 300; i++) s.n = [s.n]; } } /* HERE */"),
    /deeper than 200/,
  ],
  [
    "a loop that sends for ever",
    pair({ action: '{ run(me, { send }) {\nfor (;;) send("b", { type: "PING" }); /* HERE */ } }' }),
    /send was called more than 10000 times/,
  ],
  [
    "a loop that chooses for ever",
    acting("{ run(s, _, { choose }) {\nwhile (choose([true, false])); /* HERE */ } }"),
    /choose was called more than 1000 times/,
  ],
  ["too many nodes", pair({ role: "count: 1e9," }), /at most 64 nodes/],
  [
    "a message to an unknown node",
    pair({ action: '{ run(me, { send }) {\nsend("bb", { type: "PING" }); /* HERE */ } }' }),
    /no node "bb"\. Did you mean "b"/,
  ],
  [
    "a message with no handler",
    pair({ action: '{ run(me, { send }) {\nsend("b", { type: "PNIG" }); /* HERE */ } }' }),
    /b has no handler.*PNIG.*Did you mean "PING"/,
  ],
  [
    "a broadcast with no handler",
    pair({ action: '{ run(me, { broadcast }) {\nbroadcast({ type: "X" }); /* HERE */ } }' }),
    /no node has a handler/,
  ],
  [
    "a message with no type",
    pair({ action: '{ run(me, { send }) {\nsend("b", "PING"); /* HERE */ } }' }),
    /has no "type"/,
  ],
  ["an empty choose", acting("{ run(s, _, { choose }) {\nchoose([]); /* HERE */ } }"), /no options.*guard/],
  ["no initial state", "machine({ inits: [] }) // HERE\n", /no initial state/],
  [
    "no initial state within the bounds",
    `${counter(1)}.bounds({ none: () => false })`,
    /no initial state within the bound "none"/,
  ],
  ["no node", `cluster({ roles: { a: { init: () => ({}), count: 0 } } }).properties(${FINE})`, /has no node/],
  ["no property", "machine({ init: {} })", /has no property.*\.properties\(/],
  ["no model", "{ machine({ init: {} }); }", /returned no model/],
  [
    "a rest that never comes",
    `${acting("{ run(s) { s.n++; } }")}.bounds({ few: (s) => s.n < 2 }).properties({ r: atQuiescence(() => true) })`,
    /rest/,
  ],
  [
    "an expectation that names no property",
    counter(1),
    /break "fien".*Did you mean "fine"/,
    { rest: 'scenarios: { s: { expect: { default: ["fien"] } } },' },
  ],
  [
    "an expectation that names no engine",
    counter(1),
    /unknown key "bugy"\. Did you mean "buggy"/,
    { rest: "engines: { buggy: 1 }, scenarios: { s: { expect: { bugy: [] } } }, // HERE" },
  ],
  [
    "a scenario that sets no parameter",
    counter(1),
    /unknown key "node"\. Did you mean "nodes"/,
    { rest: "params: { nodes: 1 }, scenarios: { s: { params: { node: 2 } } }, // HERE" },
  ],
  [
    "a scenario out of range",
    counter(1),
    /nodes is 0.*1 or more/,
    {
      rest: "params: { nodes: 1 }, ranges: { nodes: { min: 1 } }, scenarios: { s: { params: { nodes: 0 } } }, // HERE",
    },
  ],
  [
    "a mistyped key of the spec",
    counter(1),
    /"scenario"\. Did you mean "scenarios"/,
    { rest: "scenario: {}, // HERE" },
  ],
  [
    "a durable field that names nothing",
    pair({ role: 'durable: ["lsit"],', init: "() => ({ list: [] }) // HERE" }),
    /"lsit" is listed as durable.*Did you mean "list"/,
  ],
  [
    "a mistyped fault",
    `/* HERE */ ${pair({ config: "faults: { crash: 1 }," })}`,
    /unknown key "crash"\. Did you mean "crashes"/,
  ],
  [
    "a mistyped network order",
    `/* HERE */ ${pair({ config: 'network: { order: "FIFO" },' })}`,
    /order is 'FIFO'\. Did you mean "fifo"/,
  ],
  [
    "a mistyped type to coalesce",
    `/* HERE */ ${pair({ config: 'network: { coalesce: ["PONG"] },' })}`,
    /Did you mean "PING"/,
  ],
  [
    "a mistyped guard",
    "machine({ init: {} }).action('step', { wehn: () => false, run() {} }) // HERE\n",
    /"wehn"\. Did you mean "when"/,
  ],
  [
    "a false claim of symmetry",
    `cluster({ roles: { a: { count: 2, symmetric: true, init: () => ({ n: 0 }), actions: { go: {\nrun(me, { self }) { me.n = +(self === "a1"); } // HERE\n} } } } }).properties(${FINE})`,
    /symmetric/,
  ],
  ["a syntax error", "machine({ init: { n: 0 } ; // HERE\n", /syntax error: Unexpected token/],
  [
    "a mistyped import",
    counter(1),
    /alwais is not a function/,
    { top: 'import { alwais } from "everyrun";\nalwais(); // HERE' },
  ],
  ["a missing neighbour", counter(1), /Cannot find module '\.\/gone'/, { top: 'import "./gone"; // HERE' }],
];

describe("a spec with a mistake gets its cause, place and remedy", () => {
  const nameOf = (index) => `case-${index}`;
  const texts = MISTAKES.map(([, model, , parts], index) => specText(nameOf(index), model, parts));
  const here = project(Object.fromEntries(texts.map((text, index) => [`specs/${nameOf(index)}.ts`, text])));
  let result;
  beforeAll(async () => void (result = await here.json("verify --workers 1")), 120_000);

  test.each(MISTAKES.map(([claim, , message], index) => [claim, message, index]))("%s", (_, message, index) => {
    const file = here.path(`specs/${nameOf(index)}.ts`);
    const error = result.error.split("\n").find((line) => line.includes(file));
    const lines = texts[index].split("\n");
    const marked = lines.findIndex((line) => line.includes("HERE"));
    const line = 1 + (marked >= 0 ? marked : lines.findIndex((line) => line.startsWith("model:")));
    expect(error).toMatch(message);
    expect(error).toContain(`(at ${file}:${line})`);
    expect(result.runs.find((run) => run.spec === nameOf(index))?.verdict).not.toBe("holds");
  });

  test("and exit code 2, with none of the checker's own frames", () => {
    expect(result).toMatchObject({ code: 2, ok: false });
    expect(result.output).not.toMatch(/dist\/src|node_modules|node:internal|Internal error/);
  });

  test("and, when a handler throws, the steps that led there", async () => {
    const { code, output } = await here.run("check specs/case-0.ts");
    expect(code).toBe(2);
    expect(output).toMatch(/boom[^]*specs\/case-0\.ts:\d+[^]*1 .*go[^]*3 /);
  });
});

test("a message that is falsely declared obsolete gets exit code 2, and the steps that show it", async () => {
  const model = pair({ config: "network: { obsolete: { b: () => true } },", handler: "PING(me) { me.n = 1; }" });
  const { code, output } = await project({ "spec.ts": specText("spec", model) }).run("check spec.ts");
  expect(code).toBe(2);
  expect(output).toMatch(/PING.* was\s+declared\s+obsolete[^]*1 .*go/);
});

describe("a pass that tested nothing", () => {
  const idle = `${counter(1)}.action("leap", { when: (s) => s.n > 5, run() {} })`;
  const here = project({
    "idle.ts": specText("idle", idle),
    "unreached.ts": specText("unreached", counter(1, "far: sometimes((s) => s.n > 5)")),
  });

  test("lists the actions that never fired", async () => {
    expect(await here.run("check idle.ts")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Never fired: leap/),
    });
  });

  test("fails on a sometimes that is never reached", async () => {
    const { code, runs } = await here.json("check unreached.ts");
    expect(code).toBe(1);
    expect(runs[0].properties).toEqual([{ name: "far", kind: "sometimes", verdict: "violated" }]);
  });
});
