import { always, check, cluster, defineSpec, everyStep, machine, protocol, simulate, verify } from "everyrun";
import { describe, expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { runText } from "../../src/report/terminal/index.js";
import { project, specText } from "../cli/project.js";

const { role } = protocol();
const fine = { fine: always(() => true) };
const specOf = (model) => defineSpec({ name: "profiled", model: () => model });
const runOf = async (model, options, command = check) => (await command(specOf(model), options)).runs[0];
const textOf = (run, command = "check") => runText(run, command as never, { width: 1000 });
const callsIn = ({ code }) => Object.fromEntries(code.map(({ kind, name, calls }) => [`${kind}: ${name}`, calls]));

const terms = () =>
  cluster({
    roles: {
      server: {
        count: 2,
        ...role({
          init: () => ({ disk: { term: 0 }, isOdd: false, fixed: 7 }),
          actions: { timeout: { run: (me) => void (me.isOdd = ++me.disk.term % 2 === 1) } },
        }),
      },
    },
  }).properties(fine);

const pings = (network = {}, budget = Infinity) =>
  cluster({
    roles: {
      a: role({
        init: () => ({}),
        actions: { ping: { budget, when: () => true, run: (_, { send }) => send("b", { type: "PING" }) } },
      }),
      b: role({ init: () => ({ got: false }), on: { PING: (me) => void (me.got = true) } }),
    },
    network,
  }).properties(fine);

describe("a run that meets a limit", () => {
  test("names the field of the role, and not the node", async () => {
    const run = await runOf(terms(), { maxDepth: 9 });
    expect(run.growing[0].part).toBe("server.disk.term");
    expect(run.profile.code).toBeUndefined();
    expect(run.profile.fields).toMatchObject([
      { name: "server.disk.term", copies: 2, range: { of: "value", least: 0 }, sampled: false },
      { name: "server.isOdd", values: 2 },
    ]);
  });

  const falling = () => machine({ init: { "a b": 0 } }).action("fall", { run: (state) => void state["a b"]-- });
  const logging = () =>
    cluster({
      roles: { a: role({ init: () => ({}), actions: { act: { run() {} } } }) },
      ghost: { log: [] },
    }).observe((ghost) => void ghost.log.push(1));
  test.each([
    ["role", terms],
    ["machine", () => falling().properties(fine)],
    ["ghost", () => logging().properties(fine)],
  ])("prints a bound on a %s that lets the search finish", async (_, build) => {
    const [, bounds] = /\.bounds\((.*)\)$/m.exec(textOf(await runOf(build(), { maxDepth: 9 })));
    expect((await runOf(build().bounds(eval(`(${bounds})`)), { maxDepth: 9 })).verdict).toBe("holds");
  });

  test.each(["fifo", "unordered"])("names the type that piles up on a %s link, and a capacity", async (order) => {
    const run = await runOf(pings({ order }), { maxDepth: 6 });
    expect(run.growing[0].part).toBe("PING messages on the link from a to b");
    expect(run.profile.messages).toMatchObject([{ type: "PING", links: 1, variants: 1 }]);
    const capacity = Number(/capacity: (\d+)/.exec(textOf(run))[1]);
    expect((await runOf(pings({ order, capacity }), { maxDepth: 9 })).verdict).toBe("holds");
  });

  test("says where insertion order is kept", async () => {
    const model = machine({ init: { seen: new Set(), first: 0 } })
      .action("see", { each: [1, 2, 3], run: (state, item) => void state.seen.add(item) })
      .action("pick", { run: (state) => void (state.first = [...state.seen][0] ?? 0) });
    expect(textOf(await runOf(model.properties(fine), { maxDepth: 3 }))).toContain("order is kept in state.seen");
  });

  test("reads a sample of very many values, which still has their ends", async () => {
    const grow = { run: (me) => void ((me.text += "x".repeat(100)), me.n++) };
    const model = cluster({ roles: { a: role({ init: () => ({ text: "", n: 0 }), actions: { grow } }) } });
    const { profile } = await runOf(model.properties(fine), { maxDepth: 300 });
    const field = profile.fields.find(({ name }) => name === "a.n");
    expect(field).toMatchObject({ sampled: true, range: { least: 0 } });
    expect(field.range.most).toBeGreaterThanOrEqual(300);
  });
});

describe("the profile option", () => {
  const watched = () =>
    pings({}, 2)
      .tag(() => 1)
      .bounds({ small: { b: () => true } })
      .properties({ steps: everyStep(() => true) });

  test("is the only way for a run that finishes to have a profile, and changes no figure", async () => {
    const [plain, profiled] = [await runOf(watched(), {}), await runOf(watched(), { profile: true })];
    expect(plain.profile).toBeUndefined();
    expect({ ...profiled, profile: undefined, seconds: 0 }).toEqual({ ...plain, seconds: 0 });
  });

  test.each([
    ["check", check, {}],
    ["verify", verify, {}],
    ["simulate", simulate, { runs: 20, seed: 1 }],
  ])("names every function under %s", async (name, command, options) => {
    const run = await runOf(watched(), { ...options, profile: true }, command);
    expect(Object.keys(callsIn(run.profile as never)).sort()).toEqual([
      "action: a ping",
      "guard: a ping",
      "handler: b on PING",
      'other: bound "small"',
      "other: the tagger",
      'property: property "fine"',
      'property: property "steps"',
    ]);
    expect(textOf(run, name)).toMatch(/Time in your code[^]*guard of a ping[^]*b\.got[^]*PING/);
  });

  test("counts a handler once though a tagger and a bound interrupt it", async () => {
    const calls = callsIn((await runOf(watched(), { profile: true })).profile as never);
    expect(calls["other: the tagger"]).toBeGreaterThan(0);
    expect(calls["action: a ping"]).toBe(calls["guard: a ping"]);
  });

  test("keeps apart checks that run at the same time", async () => {
    const runs = await Promise.all(
      [pings({}, 2), terms()].map((model) => runOf(model, { profile: true, maxDepth: 5 })),
    );
    expect(runs.map(({ error, profile }) => error ?? profile.code.find(({ kind }) => kind === "action").name)).toEqual([
      "a ping",
      "server timeout",
    ]);
  });

  test("finds the same space on several threads", async () => {
    const spaceOn = async (workers) => {
      const { threads, profile } = await explore(pings({}, 5), { profile: true, workers, tuning: { threadsFrom: 0 } });
      expect(threads).toBe(workers);
      return { ...profile, code: undefined };
    };
    expect(await spaceOn(2)).toEqual(await spaceOn(1));
  });

  test("joins the threads of a simulation, and reaches the JSON and the reports", async () => {
    const model = `machine({ init: { n: 0 } }).action("<add>", { run(s) { s.n++; } }).properties({ p: always(() => true) })`;
    const here = project({ "spec.ts": specText("spec", model) });
    const { runs } = await here.json("simulate spec.ts --profile --workers 2 --runs 4 --steps 5 --seed 1");
    expect(runs[0].profile.fields).toMatchObject([{ name: "state.n", values: 6, copies: 1 }]);
    expect(runs[0].profile.code.map(({ name }) => name).sort()).toEqual(["<add>", 'property "p"']);
    expect(here.read("reports/index.html")).toContain('<th scope="row">state.n</th>');
    expect(here.read("reports/profile.md")).toContain("| \\<add\\> |");
  });
});
