/** Holds `linearizable` and `sequentiallyConsistent` against trying every order: on histories, and on whole models. */
import assert from "node:assert/strict";
import * as api from "everyrun";
import { explore } from "../../../src/checkers/auto/explore.js";
import { simulateModel } from "../../../src/checkers/random/simulate.js";
import { meets, START, take } from "../../../src/model/concrete.js";
import { buildTrace } from "../../../src/trace/build.js";
import { replayTrace } from "../../../src/trace/replay.js";
import { ORIGIN } from "../../trace/found.js";
import { exploreNaively } from "../naive/explore.js";
import { resuming } from "../on-disk.js";
import { Tape } from "../random/tape.js";
import { isConsistent, PLAIN_OBJECTS, WAIT } from "./orders.js";

const CONDITIONS = ["linearizable", "sequentiallyConsistent"];
const tapeFor = (seed: number) => new Tape(Infinity, Math.imul(seed + 1, 0x9e3779b1));
const readyMade = (name: string) => (name === "register" ? api.register(0) : api[name]());

/** Calls overlap, fail and are given up. An answer comes from some state that the object has been in, mostly the last. */
function randomHistory(tape: Tape, { init, calls, step }) {
  const [history, states, open] = [[], [init], new Map()];
  for (let length = 6 + tape.below(8); history.length < length;) {
    const client = tape.pick(["a", "b", "c"]);
    const pending = open.get(client);
    if (!pending || tape.oneIn(8)) {
      open.set(client, tape.pick(calls));
      history.push({ client, ...open.get(client) });
      continue;
    }
    const [state, result] = step(tape.oneIn(2) ? tape.pick(states) : states.at(-1), pending, client);
    states.push(state);
    open.delete(client);
    history.push(tape.oneIn(10) ? { client, fails: true } : { client, returns: result === WAIT ? null : result });
  }
  return history;
}

/** Judges every prefix of some random histories, up to the first that is broken. Returns the verdicts. */
export function compareHistories(name: string, condition: string, count: number): string[] {
  const histories = Array.from({ length: count }, (_, seed) => randomHistory(tapeFor(seed), PLAIN_OBJECTS[name]));
  const model = api
    .machine({ inits: histories.map((_, which) => ({ which, at: 0 })) })
    .action("next", { run: (state, _, { emit }) => emit(histories[state.which][state.at++]) })
    .properties({ claim: api[condition](readyMade(name)) });
  const system = { ...model.lower(), watch: undefined };
  return histories.map((history, which) => {
    let { state } = take(system, [], { rule: START, choices: [which] });
    for (let length = 1; length <= history.length; length++) {
      const taken = take(system, state, { rule: 0, choices: [] });
      assert.ifError(taken.error);
      state = taken.state;
      const prefix = history.slice(0, length);
      const holds = isConsistent(condition, PLAIN_OBJECTS[name], prefix);
      assert.equal(!meets(system, state, system.properties[0].conditions[0]), holds, JSON.stringify(prefix));
      if (!holds) return "violated";
    }
    return "holds";
  });
}

/** Two clients of one server. With a lag, that keeps a stale copy of the object, from which it answers some calls. */
function randomService(tape: Tape, { init, calls, step }) {
  // In each object, the first call shows what the second has done.
  const script = [calls[1], tape.pick(calls), tape.oneIn(4) ? tape.pick(calls) : calls[0]];
  const [stale, givesUp, refuses] = [tape.oneIn(3) ? "" : script[2].call, tape.oneIn(4), tape.oneIn(4)];
  const client = {
    init: () => ({ made: 0, waits: false }),
    actions: {
      call: {
        budget: givesUp ? 2 : 3,
        when: (me) => givesUp || !me.waits,
        run(me, { choose, emit, send }) {
          const request = me.made === 0 ? choose(script.slice(0, 2)) : script[2];
          Object.assign(me, { made: me.made + 1, waits: true });
          emit(request);
          send("server", { type: "ASK", id: me.made, request });
        },
      },
    },
    on: {
      TELL(me, { id, answer }, { emit }) {
        if (id !== me.made) return;
        me.waits = false;
        emit(answer);
      },
    },
  };
  const server = {
    init: () => ({ now: init, before: init }),
    on: {
      ASK(me, { id, request }, { from, send }) {
        const [now, returns] = step(request.call === stale ? me.before : me.now, request, from);
        if (returns === WAIT) return refuses ? send(from, { type: "TELL", id, answer: { fails: "busy" } }) : undefined;
        Object.assign(me, { before: me.now, now });
        send(from, { type: "TELL", id, answer: { returns } });
      },
    },
  };
  const network = { order: tape.pick(["fifo", "unordered"]), obsolete: { client: ({ id }, me) => id < me.made } };
  return { roles: { server, client: { ...client, count: 2, symmetric: true } }, network };
}

const WAYS = [
  { strategy: "bfs", symmetry: false, tuning: { compileAfter: 0 } },
  { strategy: "guided" },
  { strategy: "symbolic" },
  { strategy: "auto", tuning: { headStart: 0 } },
  { isOnDisk: true },
];

/** The naive explorer keeps the whole history in the ghost state. Returns what the model exercised. */
export async function compareService(seed: number): Promise<string[]> {
  const tape = tapeFor(seed);
  const [name, condition] = [tape.pick(Object.keys(PLAIN_OBJECTS)), tape.pick(CONDITIONS)];
  const object = PLAIN_OBJECTS[name];
  const config = randomService(tape, object);
  const callsIn = ({ events }) => events.map(({ node, event }) => ({ client: node, ...event }));
  const isTelling = (event) => "returns" in event && (event.returns !== null || name === "lock");
  const naive = exploreNaively(
    api
      .cluster({ ...config, ghost: { history: [] } })
      .observe((ghost, step) => void ghost.history.push(...callsIn(step)))
      .properties({
        claim: api.always(({ ghost }) => isConsistent(condition, object, ghost.history)),
        answered: api.sometimes(({ ghost }) => ghost.history.some(isTelling)),
      }),
  );
  assert.ifError(naive.graph.thrown?.error);
  const [{ verdict, steps }, answered] = naive.findings;

  const fresh = () => api.cluster(config).properties({ claim: api[condition](readyMade(name)) });
  if (verdict === "holds" && answered.verdict !== "holds") {
    assert.match((await explore(fresh(), { workers: 1 })).failure.error.message, /never judged/);
    return ["never judged"];
  }
  const checkRoute = (model, route) => {
    const trace = buildTrace({ origin: ORIGIN, model, property: "claim", route });
    assert.ok(!isConsistent(condition, object, trace.steps.flatMap(callsIn)), "the run is a counterexample");
    assert.equal(trace.violation.calls.filter(({ possible }) => possible).length, 1);
    assert.equal(replayTrace(trace, model).outcome, "violated");
  };
  const features = [`${condition} ${verdict}`, name];
  for (const { isOnDisk, ...way } of [{ strategy: "bfs" }, WAYS[seed % WAYS.length]]) {
    const model = fresh();
    const search = isOnDisk ? resuming(fresh, [3, Infinity]) : explore;
    const { findings, failure, symmetry } = await search(model, { workers: 1, ...way });
    assert.ifError(failure?.error);
    const [{ route, mayBeLonger, verdict: found }] = findings;
    assert.equal(found, verdict);
    if (route) checkRoute(model, route);
    if (route && !mayBeLonger) assert.equal(route.moves.length, steps);
    features.push(`${way.strategy ?? "disk"} ${verdict}`, symmetry ? "under symmetry" : "without symmetry");
  }
  const model = fresh();
  const [{ route, verdict: simulated }] = (await simulateModel(model, { seed, runs: 10, steps: 12 })).findings;
  assert.notEqual(simulated, "holds");
  if (route) checkRoute(model, route);
  return features;
}
