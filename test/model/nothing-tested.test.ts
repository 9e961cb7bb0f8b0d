/** Work that nothing would see, and checks that would test nothing, are errors that name their cause. */
import {
  always,
  atQuiescence,
  check,
  cluster,
  defineSpec,
  every,
  everyStep,
  machine,
  protocol,
  pure,
  simulate,
  sometimes,
} from "everyrun";
import { describe, expect, test } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";

const { role } = protocol();
const fine = { fine: always(() => true) };
const upTo = (length) => Array.from({ length }, (_, index) => index);
const run = async (model, options = {}, command = check) =>
  (await command(defineSpec({ name: "case", model }), options)).runs[0];
const errorOf = async (model) => {
  const { status, error } = await run(model);
  expect(status).toBe("error");
  return error.message;
};

const client = role({
  init: () => ({ n: 0 }),
  actions: { put: { budget: 1, run: (me, { send }) => (me.n++, send("server", { type: "PUT" })) } },
});
const server = role({ init: () => ({ leader: true }), on: { PUT() {} } });
const roles = { server, client: { ...client, count: 2 } };

test.for([
  [{ losses: { budget: 1, links: ({ from }) => from === "client" } }, "faults.losses.links matches no link"],
  [{ resets: { budget: 1, links: () => false } }, "faults.resets.links matches no link"],
  [{ crashes: { budget: 1, nodes: [] } }, "faults.crashes.nodes matches no node"],
  [{ restarts: { budget: 1, nodes: [] } }, "faults.restarts.nodes matches no node"],
  [{ partitions: { budget: 1, sides: [] } }, "faults.partitions.sides matches no group"],
  [{ losses: { budget: 1, messages: ({ type }) => type === "put" } }, "aults.losses never struck"],
  [{ resets: { budget: 1, links: ({ from }) => from === "server" } }, "aults.resets never struck"],
])("the fault %o is refused", async ([faults, cause]) => {
  expect(await errorOf(() => cluster({ roles, faults }).properties(fine))).toContain(cause);
});

test.for([
  [({ nodes }) => nodes.server.every((node) => !node.leader), /server has no field "leader".*node\.state\.leader/],
  [({ node }) => node("server", "server").alive !== true, /server has no field "alive"/],
  [(world) => world.server === undefined, /world has no field "server"/],
])("a property that reads a field which a view lacks is refused: %#", async ([claim, cause]) => {
  expect(await errorOf(() => cluster({ roles }).properties({ p: always(claim) }))).toMatch(cause);
});

test("a ghost that cannot change is refused", async () => {
  const none = { p: always(({ ghost }) => ghost.puts === 0) };
  expect(
    await errorOf(() =>
      cluster({ roles, ghost: 0 })
        .observe(() => {})
        .properties(fine),
    ),
  ).toContain("ghost is 0");
  expect(await errorOf(() => cluster({ roles, ghost: { puts: 0 } }).properties(none))).toContain("nothing can change");
});

describe("what start sends and emits", () => {
  const starter = role({
    init: () => ({}),
    start: (_, { emit, send }) => (emit("up"), send("server", { type: "PUT" })),
  });
  const model = () =>
    cluster({ roles: { server, starter }, ghost: { seen: new Set(["before"]) } })
      .observe((ghost, { events }) => events.forEach(({ event }) => ghost.seen.add(event)))
      .properties({
        silent: everyStep(({ kind, sent }) => kind !== "start" || sent.length === 0),
        unseen: always(({ ghost }) => !(ghost.seen.has("up") && ghost.seen.has("before"))),
        emits: sometimes.step(({ events }) => events.length > 0),
      });

  test("is seen by observers and by properties of steps", async () => {
    const { properties } = await run(model, { keepGoing: true });
    expect(properties.map(({ verdict, trace }) => [verdict, trace?.steps.length])).toEqual([
      ["violated", 1],
      ["violated", 1],
      ["holds", undefined],
    ]);
  });

  test("is seen in a simulation", async () => {
    expect((await run(model, { seed: 1, runs: 1, properties: ["silent"] }, simulate)).verdict).toBe("violated");
  });
});

describe("an error names", () => {
  const fail = () => JSON.parse("{");
  const failLater = ({ n }) => n === 0 || fail();

  test.for([
    [/^An observer \(in action put of client1\) threw/, (model) => model.observe(fail)],
    [/^The tagger \(in action put of client1\) threw/, (model) => model.tag(fail)],
    [/^Bound "b" \(in action put of client1\) threw/, (model) => model.bounds({ b: { client: failLater } })],
    [
      /^Bound "b" \(in action put of client1\) threw/,
      (model) => model.bounds({ b: ({ nodes }) => failLater(nodes.client[0].state) }),
    ],
    [/^Assumption "a" \(in action put of client1\) threw/, (model) => model.assume({ a: fail })],
    [/^Property "p" \(in action put of client1\) threw/, (model) => model.properties({ p: everyStep(fail) })],
  ])("the code that threw: %s", async ([culprit, add]) => {
    expect(await errorOf(() => add(cluster({ roles })).properties(fine))).toMatch(culprit);
  });

  test("the two things that an impure handler did", async () => {
    // What an instance of one of Node's classes holds is hidden from the checker.
    const tickets = new URLSearchParams();
    const draw = () => (tickets.append("drawn", ""), tickets.size - 1);
    const model = machine({ init: { x: -1 } }).action("draw", { run: (s) => void (s.x = draw()) });
    const { failure } = await explore(model.properties(fine));
    expect(failure?.error.message).toContain("once it set state.x to 0, and once it set state.x to 1");
  });

  test("a process that is named like a field", async () => {
    const ids = ["leader", "backup"];
    const model = () =>
      machine({ init: { leader: null, term: 0 }, symmetric: [ids] })
        .action("win", { each: ids, run: (s, id) => void (s.leader = id) })
        .properties(fine);
    expect(await errorOf(model)).toContain('"leader" names both a symmetric node and the field state.leader');
  });
});

describe("the audit", () => {
  /** Each entry is learned while the others are blank, so no run that learns sees two values together. */
  const falselyPure = () =>
    machine({ init: { chosen: [null, null] } })
      .action("choose", {
        each: [0, 1],
        when: (s, at) => s.chosen[at] === null,
        run: (s, at, { choose }) => void (s.chosen[at] = choose(["x", "y"])),
      })
      .properties({
        agreement: always(({ chosen }) => {
          let first = null;
          return every(
            [0, 1],
            pure((at) => chosen[at] === null || (first ??= chosen[at]) === chosen[at]),
          );
        }),
      });

  test("catches a false promise of purity, with the way to the state that shows it", async () => {
    const { status, error } = await run(falselyPure);
    expect([status, error.story.steps.length]).toEqual(["error", 3]);
    expect(error.message).toMatch(/"agreement" depends on something besides.*found "agreement" false/);
  });

  test("covers the properties that are judged on the graph", async () => {
    const inits = [
      ["x", "y"],
      ["x", null],
      [null, "y"],
    ].map((chosen) => ({ chosen }));
    const agreement = atQuiescence(({ chosen }) => {
      let first = null;
      return every(
        [0, 1],
        pure((at) => chosen[at] === null || (first ??= chosen[at]) === chosen[at]),
      );
    });
    const { error } = await run(() => machine({ inits }).properties({ agreement }));
    expect(error.message).toMatch(/"agreement" depends on something besides/);
  });

  test("a simulation finds a false promise or the violation that it hides, whichever its runs meet first", async () => {
    const { verdict, error } = await run(falselyPure, { seed: 1, runs: 200 }, simulate);
    expect(error?.message ?? verdict).toMatch(/^violated$|depends on something besides/);
  });
});

test("a step with more branches than a tree will hold still counts each, and finds the one that fails", async () => {
  const model = () =>
    machine({ init: { sum: -1 } })
      .action("pick", {
        when: (s) => s.sum < 0,
        run: (s, _, { choose }) => void (s.sum = upTo(14).reduce((sum) => sum + choose([0, 1]), 0)),
      })
      .properties({ p: always((s) => s.sum < 14) });
  expect(await run(model)).toMatchObject({ states: 16, transitions: 2 ** 14, verdict: "violated" });
});

test("a simulation takes one branch of a fault that has more than could be listed", async () => {
  const n = role({ init: () => ({}), start: (_, { broadcast }) => broadcast({ type: "PING" }), on: { PING() {} } });
  const model = () =>
    cluster({ roles: { n: { ...n, count: 10 } }, faults: { partitions: 1, crashes: 1 } }).properties(fine);
  const { status, fired } = await run(model, { seed: 1, runs: 10 }, simulate);
  expect([status, fired.partition > 0]).toEqual(["passed", true]);
});
