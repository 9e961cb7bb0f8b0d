/** `network.obsolete` and `network.abandoned` shrink a search, and never change what it finds. */
import {
  always,
  atQuiescence,
  check,
  cluster,
  defineSpec,
  eventually,
  everyStep,
  protocol,
  simulate,
  sometimes,
} from "everyrun";
import { describe, expect, test } from "vitest";
import { AuditCutShort, audited } from "../../src/checkers/obsolete-messages.js";
import { Watch } from "../../src/runtime/limits.js";
import { complete } from "../../src/runtime/task.js";
import { replayTrace } from "../../src/trace/replay.js";

const { role } = protocol();
const fine = { fine: always(() => true) };
const run = async (model, options = {}, command = check) =>
  (await command(defineSpec({ name: "case", model: () => model }), { workers: 1, ...options })).runs[0];
const errorOf = async (model) => {
  const { status, error } = await run(model);
  expect(status).toBe("error");
  return error;
};
const namesOf = ({ steps }) => steps.slice(1).map(({ name }) => name);

const isLate = ({ round }, me) => round < me.round;
const echo = role({
  init: () => ({ asked: 0 }),
  on: { ASK: (_, { round }, { from, send }) => send(from, { type: "TELL", round }) },
});

/** Asks in each of three rounds, and may give a round up. */
const asker = (more = {}) =>
  role({
    init: () => ({ round: 0, answered: 0 }),
    actions: {
      ask: { budget: 3, run: (me, { broadcast }) => broadcast({ type: "ASK", round: ++me.round }) },
      ...more.actions,
    },
    on: { TELL: more.TELL ?? ((me, reply) => void (isLate(reply, me) || (me.answered = reply.round))) },
    durable: more.durable,
  });

const rounds = (network, { client = asker(), server = echo, count = 1, ...rest } = {}) =>
  cluster({ roles: { client, server: { ...server, count, symmetric: true } }, network, ...rest });
const obsolete = { client: isLate };
const abandoned = { client: isLate };
const client = ({ nodes }) => nodes.client[0].state;

describe.for(["fifo", "unordered", "duplicating"])("on %s links", (order) => {
  test("the declarations leave fewer states", async () => {
    const states = [];
    for (const declared of [{}, { obsolete }, { obsolete, abandoned }]) {
      const result = await run(rounds({ order, ...declared }, { count: 2 }).properties(fine));
      expect(result.verdict).toBe("holds");
      states.push(result.states);
    }
    expect(states[0]).toBeGreaterThan(states[1]);
    // A request that is never taken off its link makes no states of its own.
    expect(states[1] > states[2]).toBe(order !== "duplicating");
  });

  test("a counterexample replays on the model that declares nothing", async () => {
    const properties = {
      skips: everyStep(({ delivered }) => delivered?.message.round !== 3 || delivered.to !== "client"),
    };
    const { trace } = (await run(rounds({ order, obsolete, abandoned }).properties(properties))).properties[0];
    expect(trace.steps.filter(({ delivered }) => delivered)).toHaveLength(order === "fifo" ? 6 : 2);
    expect(replayTrace(trace, rounds({ order }).properties(properties))).toMatchObject({
      outcome: "violated",
      differences: [],
    });
  });

  test("a run that breaks atQuiescence really ends at rest", async () => {
    const properties = { unanswered: atQuiescence((world) => client(world).answered < 3) };
    const { trace } = (await run(rounds({ order, obsolete, abandoned }).properties(properties))).properties[0];
    expect(replayTrace(trace, rounds({ order }).properties(properties)).outcome).toBe("violated");
  });

  test.for([
    ["changes", (me, { round }) => void (me.answered = round), /changes client to \{round: 2, answered: 1/],
    ["sends", (me, reply, { send }) => isLate(reply, me) && send("server1", { type: "ASK", round: 9 }), /sends/],
    ["emits", (me, reply, { emit }) => isLate(reply, me) && emit("late"), /emits late/],
  ])("an obsolete message that %s something is an error, with the way to it", async ([, TELL, reaction]) => {
    const { message, story } = await errorOf(rounds({ order, obsolete }, { client: asker({ TELL }) }).properties(fine));
    expect(message).toMatch(/^Delivery from server1 to client: .*TELL.* was declared obsolete, but when client is/);
    expect(message).toMatch(reaction);
    expect(namesOf(story).toSorted()).toEqual(["ASK", "ask", "ask"]);
  });

  test("so is one that matters again only two steps later", async () => {
    const actions = {
      tire: { budget: 1, when: (me) => me.round === 3 && me.answered === 3, run: (me) => void (me.answered = -1) },
      rewind: { when: (me) => me.answered === -1, run: (me) => void Object.assign(me, { round: 0, answered: 0 }) },
    };
    const model = rounds({ order, obsolete }, { client: asker({ actions }), count: 2 }).properties(fine);
    const { message, story } = await errorOf(model);
    expect(message).toContain("was declared obsolete");
    expect(namesOf(story)).toContain("rewind");
  });

  test("an abandoned request whose sender forgets its round in a restart is an error", async () => {
    const faults = { restarts: { budget: 1, nodes: ["client"] } };
    const { message, story } = await errorOf(rounds({ order, abandoned }, { faults }).properties(fine));
    expect(message).toContain("answers a request that was declared abandoned");
    expect(namesOf(story)).toContain("restart");
    const durable = rounds({ order, abandoned }, { faults, client: asker({ durable: ["round"] }) });
    expect((await run(durable.properties(fine))).verdict).toBe("holds");
  });
});

test("a restart does not revive an obsolete message, since the crash empties its link", async () => {
  const faults = { restarts: { budget: 1, nodes: ["client"] } };
  expect((await run(rounds({ obsolete }, { faults }).properties(fine))).verdict).toBe("holds");
});

test("an abandoned request that changes its receiver is an error", async () => {
  const server = role({ init: echo.init, on: { ASK: (me, { round }) => void (me.asked = round) } });
  const { message } = await errorOf(rounds({ abandoned }, { server }).properties(fine));
  expect(message).toMatch(/was declared abandoned, but when server1 is \{asked: 0\} it changes server1/);
});

test("a revival that the node's own steps allow, and no run of the cluster does, is no error", async () => {
  const node = role({
    init: () => ({ isDeaf: false, heard: false }),
    on: { HELLO: (me) => void (me.heard ||= !me.isDeaf) },
  });
  const set = (isDeaf) => (environment) => environment.call("node", "node", (me) => void (me.isDeaf = isDeaf));
  const model = cluster({ roles: { node }, ghost: { sent: false }, network: { obsolete: (_, me) => me.isDeaf } })
    .environment("deafen", { run: set(true) })
    .environment("cure", { when: ({ ghost }) => !ghost.sent, run: set(false) })
    .environment("greet", {
      when: ({ ghost, nodes }) => !ghost.sent && nodes.node[0].state.isDeaf,
      run({ ghost, call }) {
        ghost.sent = true;
        call("node", "node", (_, { send }) => send("node", { type: "HELLO" }));
      },
    })
    .properties({ unheard: always(({ nodes }) => !nodes.node[0].state.heard) });
  expect((await run(model)).verdict).toBe("holds");
});

test("a message that matters only to the mirror image of a state is found under symmetry", async () => {
  const TELL = (me, reply, { from }) => void (me.favourite === from && (me.answered = reply.round));
  const favour = { budget: 1, each: ({ peers }) => peers(), when: (me) => me.round === 3 };
  const actions = { favour: { ...favour, run: (me, { peer }) => void (me.favourite = peer) } };
  const model = rounds({ order: "unordered", obsolete }, { client: asker({ TELL, actions }), count: 3 });
  expect((await errorOf(model.properties(fine))).message).toContain("was declared obsolete");
});

test("under a bound, a dropped message is delivered when it is in the way", async () => {
  const properties = { short: always((world) => client(world).answered < 3) };
  for (const network of [{ capacity: 1 }, { maxInFlight: 1 }, { order: "unordered", capacity: 1 }]) {
    const { trace } = (await run(rounds({ ...network, obsolete }).properties(properties))).properties[0];
    expect(replayTrace(trace, rounds(network).properties(properties)).outcome).toBe("violated");
  }
});

test("a check of liveness keeps every message", async () => {
  const properties = { ends: eventually((world) => client(world).answered === 3) };
  const [kept, declared] = [
    await run(rounds({}).properties(properties)),
    await run(rounds({ obsolete }).properties(properties)),
  ];
  expect(kept.properties[0].verdict).toBe("violated");
  expect([declared.states, declared.properties]).toEqual([kept.states, kept.properties]);
});

test("a simulation checks the declaration too, and its counterexamples replay", async () => {
  const options = { seed: 1, runs: 200 };
  const TELL = (me, { round }) => void (me.answered = round);
  const wrong = await run(rounds({ obsolete }, { client: asker({ TELL }) }).properties(fine), options, simulate);
  expect(wrong.error.message).toContain("was declared obsolete");
  const properties = { short: always((world) => client(world).answered < 3) };
  const { trace } = (await run(rounds({ obsolete, abandoned }).properties(properties), options, simulate))
    .properties[0];
  expect(replayTrace(trace, rounds({}).properties(properties)).outcome).toBe("violated");
});

const ghost = { seen: false };
const isLateTell = ({ delivered, before }) => delivered?.to === "client" && isLate(delivered.message, client(before));

test.for([
  [(model) => model.properties({ p: always(({ inFlight }) => inFlight().length < 9) }), /reads the link/],
  [(model) => model.bounds({ few: ({ inFlightCount }) => inFlightCount() < 9 }), /reads the link/],
  [
    (model) => model.environment("e", { when: ({ link }) => link("server1", "client").length > 5, run() {} }),
    /reads the link/,
  ],
  [
    (model) => model.observe((it, step, before) => void (isLateTell({ ...step, before }) && (it.seen = true))),
    /an observer sets ghost\.seen/,
  ],
  [(model) => model.observe((it, step) => void (step.kind === "lose" && (it.seen = true))), /the loss of an idle TELL/],
  [(model) => model.properties({ p: everyStep((step) => !isLateTell(step)) }), /found "p" false/],
  [(model) => model.properties({ p: sometimes.step(isLateTell) }), /found "p" true/],
  [
    (model) => model.properties({ p: everyStep(({ after }) => after.nodes.server[0].state.asked === 0) }),
    /reads node\.server1/,
  ],
  [(model) => model.properties({ p: everyStep(({ lost }) => !lost?.length) }), /a step has no field "lost"/],
  [(model) => model.assume({ prompt: (step) => !isLateTell(step) }), /an assumption is false/],
])("what could see a dropped message is refused: %#", async ([add, cause]) => {
  const model = add(rounds({ obsolete }, { ghost, faults: { losses: 1 } }).properties(fine));
  expect((await errorOf(model)).message).toMatch(cause);
});

test("so is a property that lists a ghost set which has no member until long after the drop", async () => {
  const model = rounds({ obsolete }, { ghost: { ticks: 0, marks: new Set() } })
    .environment("tick", {
      when: ({ ghost }) => ghost.ticks < 1500,
      run: ({ ghost }) => void (++ghost.ticks === 1500 && ghost.marks.add(1)),
    })
    .properties({ p: everyStep((step) => !(isLateTell(step) && step.before.ghost.marks.size > 0)) });
  expect((await errorOf(model)).message).toMatch(/reads ghost\.marks\. On such a step/);
});

test("a dead message that only reorders a set is one that matters, if a property can tell", async () => {
  const client = role({
    init: () => ({ round: 0, recent: new Set(["a", "b"]) }),
    actions: asker().actions,
    on: { TELL: (me, reply) => void (isLate(reply, me) && me.recent.delete("a") && me.recent.add("a")) },
  });
  const firstIn = ({ nodes }) => [...nodes.client[0].state.recent][0];
  const steady = everyStep((step) => !isLateTell(step) || firstIn(step.before) === firstIn(step.after));
  const model = () => rounds({ obsolete }, { client });
  expect((await errorOf(model().properties({ steady }))).message).toContain("was declared obsolete");
  expect((await run(model().properties(fine))).verdict).toBe("holds");
});

test("what cannot see one is accepted", async () => {
  const model = rounds({ obsolete }, { ghost })
    .observe((it, { name }) => void (name === "ask" && (it.seen = true)))
    .properties({
      few: always(({ link }) => link("client", "server1").length <= 3),
      rises: everyStep(({ before, after }) => client(before).round <= client(after).round),
    });
  expect((await run(model)).verdict).toBe("holds");
});

test.for([
  [{ obsolete, coalesce: ["TELL"] }, /TELL is coalesced/],
  [{ abandoned, coalesce: ["TELL"] }, /TELL is coalesced/],
  [{ obsolete: { client: () => undefined } }, /etwork\.obsolete .*returned nothing/],
  [{ obsolete: (message) => message.no.such }, /etwork\.obsolete .*threw TypeError/],
])("the network %o is refused", async ([network, cause]) => {
  expect((await errorOf(rounds(network).properties(fine))).message).toMatch(cause);
});

test.for([
  [{ obsolete, order: "duplicating", capacity: 2 }, /takes up room for ever/],
  [{ abandoned, maxInFlight: 2 }, /abandoned cannot go with capacity or maxInFlight/],
  [{ obsolete: { cleint: isLate } }, /a role in cluster\.network\.obsolete.*client/],
  [{ abandoned: true }, /cluster\.network\.abandoned/],
])("the network %o cannot be built", ([network, cause]) => {
  expect(() => rounds(network)).toThrow(cause);
});

test("an audit that goes far past a limit is ended", () => {
  const dropping = {
    check({ checkpoint }) {
      for (;;) checkpoint();
    },
  };
  const task = audited([].values(), { dropping }, new Watch({ timeoutSeconds: 0 }));
  expect(() => complete(task)).toThrow(AuditCutShort);
});
