/** Holds state classes against counted ticks: what can be reached, every strategy's verdicts, and the printed times. */
import assert from "node:assert/strict";
import { always, cluster, count } from "../../../src/index.js";
import { explore } from "../../../src/checkers/auto/explore.js";
import { simulateModel } from "../../../src/checkers/random/simulate.js";
import { initialStates, lookUp, successors } from "../../../src/model/concrete.js";
import { buildTrace } from "../../../src/trace/build.js";
import { statesOf } from "../../../src/trace/changes.js";
import { journeysOf } from "../../../src/trace/messages.js";
import { replayTrace } from "../../../src/trace/replay.js";
import { keyOf } from "../../../src/trace/walk.js";
import { ORIGIN } from "../../trace/found.js";
import { resuming } from "../on-disk.js";
import { timedConfig } from "./models.js";
import { tickGraph, Ticks } from "./ticks.js";

const WAYS = [
  { strategy: "bfs" },
  { strategy: "bfs", symmetry: false, tuning: { compileAfter: 0, reactions: false } },
  { strategy: "bfs", tuning: { subsumes: false } },
  { strategy: "guided" },
  { strategy: "symbolic" },
  { strategy: "auto", tuning: { headStart: 0 } },
  { strategy: "bfs", stops: [2] },
];

function viewOf(ticks: Ticks, nodes, isUp, isPaused, inFlight): string {
  const entries = ticks.ids.map((id) => [id, { state: nodes(id), up: isUp(id), paused: isPaused(id) }]);
  const mail = inFlight.map(({ from, to, message }) => ({ from, to, type: message.type }));
  return ticks.viewOf({ nodes: Object.fromEntries(entries), mail });
}

/** By the handlers and the classes alone, with no tables. */
function viewsReachedIn(ticks: Ticks, model): Set<string> {
  const system = model.lower();
  const states = new Map(initialStates(system).map(({ state }) => [keyOf(state), state]));
  const views = new Set<string>();
  for (const state of states.values()) {
    const { nodes, paused = [], inFlight } = system.picture(lookUp(state));
    const node = (id) => nodes.find((one) => one.id === id);
    views.add(
      viewOf(
        ticks,
        (id) => node(id).state,
        (id) => node(id).up,
        (id) => paused.includes(id),
        inFlight,
      ),
    );
    for (const next of successors(system, state)) {
      assert.ifError(next.error);
      states.set(keyOf(next.state), next.state);
    }
  }
  return views;
}

/** The steps of a trace must be possible, each at its time, and every message in time. */
export function checkTimes(ticks: Ticks, config, trace): void {
  const [states, journeys] = [statesOf(trace), journeysOf(trace)];
  let worlds = ticks.starts();
  trace.steps.forEach(({ kind, node, time, inFlight }, at) => {
    const waited = (time - (trace.steps[at - 1]?.time ?? 0)) * ticks.unit;
    assert(Number.isInteger(waited) && waited >= 0 && (at > 0 || time === 0));
    for (let tick = 0; tick < waited; tick++) worlds = worlds.flatMap((world) => ticks.tick(world) ?? []);
    const taken = (world) => [...ticks.steps(world)].filter((step) => step.kind === kind && step.node === node);
    if (at > 0 && kind !== "overdue") worlds = worlds.flatMap(taken).map(({ next }) => next);
    const { nodes, down, paused = [] } = states[at];
    const mail = inFlight.map((id) => journeys.get(id).message);
    const view = viewOf(
      ticks,
      (id) => nodes[id],
      (id) => !down.includes(id),
      (id) => paused.includes(id),
      mail,
    );
    const fitting = worlds.filter((world) => ticks.viewOf(world) === view);
    worlds = [...new Map(fitting.map((world) => [ticks.keyOf(world), world])).values()];
    assert(worlds.length > 0, `step ${at} can happen at ${time}`);
  });
  for (const { message, sentAt, inFlightUntil } of journeys.values()) {
    const { maxDelay } = config.network;
    const limit = typeof maxDelay === "function" ? maxDelay(message) : maxDelay;
    if (limit === undefined || inFlightUntil < 0 || states.some(({ paused }) => paused?.includes(message.to))) continue;
    const end = trace.steps[inFlightUntil + 1] ?? trace.steps.at(-1);
    assert(end.time - trace.steps[sentAt].time <= limit, `message ${message.id} is in time`);
  }
}

function longestOf(findings) {
  const violated = findings.filter(({ route }) => route);
  return violated.sort((one, other) => other.route.moves.length - one.route.moves.length).slice(0, 2);
}

/** Returns what the model exercised; nothing if it has too many states to count. */
export async function compareTimed(seed: number, mostStates: number): Promise<string[]> {
  const config = timedConfig(seed);
  const ticks = new Ticks(config);
  const graph = tickGraph(ticks, mostStates);
  if (!graph) return [];
  const expected = new Set(graph.vertices.map(({ view }) => view));
  assert.deepEqual([...viewsReachedIn(ticks, cluster(config))].sort(), [...expected].sort());

  // One property for each phase of the hub, with how many leaves have reached one, and whether much is in flight.
  const targets = [0, 1, 2].flatMap((hub) => [1, 2].flatMap((leaf) => [0, 2].map((mail) => ({ hub, leaf, mail }))));
  const avoids = ({ hub, leaf, mail }) =>
    always(
      ({ nodes, inFlightCount }) =>
        nodes.hub[0].state.phase !== hub ||
        count(nodes.leaf, ({ state }) => state.phase === leaf) !== 1 ||
        inFlightCount() !== mail,
    );
  const isAt = ({ nodes, mail }, target) =>
    nodes.hub.state.phase === target.hub &&
    ticks.ids.filter((id) => id !== "hub" && nodes[id].state.phase === target.leaf).length === 1 &&
    mail.length === target.mail;
  const depths = targets.map((target) =>
    graph.vertices.reduce(
      (least, { world, depth }) => (isAt(world, target) ? Math.min(least, depth) : least),
      Infinity,
    ),
  );
  const fresh = () =>
    cluster(config).properties(Object.fromEntries(targets.map((target, at) => [`p${at}`, avoids(target)])));
  const model = fresh();
  const features = new Set([`${config.network.order} drift ${config.time.driftPercent}`]);
  const checkRoute = ({ name, route }) => {
    const trace = buildTrace({ origin: ORIGIN, model, property: name, route });
    checkTimes(ticks, config, trace);
    for (const { kind } of trace.steps) features.add(kind);
    return trace;
  };

  for (const { stops, ...way } of [WAYS[0], WAYS[1 + (seed % (WAYS.length - 1))]]) {
    const result = await (stops ? resuming(fresh, stops) : explore)(model, { keepGoing: true, workers: 1, ...way });
    assert.ifError(result.failure?.error);
    assert.deepEqual(
      result.findings.map(({ verdict }) => verdict),
      depths.map((depth) => (depth < Infinity ? "violated" : "holds")),
    );
    features.add(stops ? "on disk" : way.strategy).add(result.symmetry ? "under symmetry" : "without symmetry");
    // What comes due in a pause is a step, and no tick is.
    if (way.strategy === "bfs" && !config.faults.pauses)
      assert.deepEqual(
        result.findings.map(({ route }) => route?.moves.length ?? Infinity),
        depths,
      );
    const [longest] = longestOf(result.findings).map(checkRoute);
    if (longest) assert.equal(replayTrace(longest, model, { isComparison: true }).outcome, "violated");
  }
  if (seed % 4 === 0) {
    const { findings, failure } = await simulateModel(model, { seed, runs: 30, steps: 30 });
    assert.ifError(failure?.error);
    longestOf(findings).forEach(checkRoute);
  }
  return [...features];
}

export const seedsFrom = (first: number, count: number) => Array.from({ length: count }, (_, index) => first + index);

export async function compareManyTimed(compare, seeds: number[], mostStates: number): Promise<string[]> {
  const features: string[] = [];
  for (const seed of seeds) {
    const exercised = await compare(seed, mostStates).catch((cause) => {
      throw new Error(`Seed ${seed}: ${cause.message}`, { cause });
    });
    features.push(...exercised);
  }
  return features;
}
