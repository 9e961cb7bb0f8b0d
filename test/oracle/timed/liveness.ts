/** Liveness and rest on counted ticks. A run that goes on stays in a component that holds a tick, and starves no fair rule. */
import assert from "node:assert/strict";
import {
  alwaysEventually,
  alwaysPossible,
  atQuiescence,
  cluster,
  eventually,
  eventuallyAlways,
  leadsTo,
  noDeadlock,
} from "../../../src/index.js";
import { explore } from "../../../src/checkers/auto/explore.js";
import { buildTrace } from "../../../src/trace/build.js";
import { ORIGIN } from "../../trace/found.js";
import { checkTimes } from "./compare.js";
import { timedConfig } from "./models.js";
import { tickGraph, Ticks } from "./ticks.js";

const FAULTS = ["lose", "crash", "pause"];

const targetsOf = (edges, later) => [...edges.map(({ to }) => to), ...(later ? [later] : [])];
const nextOf = ({ edges, later }) => targetsOf(edges, later);
const waysOn = ({ edges, later }) =>
  targetsOf(
    edges.filter(({ kind }) => !FAULTS.includes(kind)),
    later,
  );

function reachedFrom(starts, mayEnter, next = nextOf): Set<unknown> {
  const reached = new Set(starts.filter(mayEnter));
  for (const vertex of reached) for (const other of next(vertex)) if (mayEnter(other)) reached.add(other);
  return reached;
}

function* componentsOf(region: Iterable<unknown>, next) {
  const left = new Set(region);
  const sources = new Map(Array.from(left, (vertex) => [vertex, []]));
  for (const vertex of left) for (const other of next(vertex)) sources.get(other)?.push(vertex);
  for (const vertex of left) {
    const ahead = reachedFrom([vertex], (other) => left.has(other), next);
    const component = reachedFrom(
      [vertex],
      (other) => ahead.has(other),
      (other) => sources.get(other),
    );
    yield [...component];
    for (const member of component) left.delete(member);
  }
}

function hasEndlessRunIn(region: Iterable<unknown>, recurs = Boolean): boolean {
  return [...componentsOf(region, nextOf)].some((members) => {
    const fairEdgesOf = (member) => member.edges.filter(({ fair, to }) => fair && to !== member);
    const isStarved = ({ fair: rule }) =>
      members.every((member) => {
        const edges = fairEdgesOf(member).filter(({ fair }) => fair === rule);
        return edges.length > 0 && !edges.some(({ to }) => members.includes(to));
      });
    const ticks = members.some(({ later }) => members.includes(later));
    return ticks && members.some(recurs) && !fairEdgesOf(members[0]).some(isStarved);
  });
}

/** Each property, and whether it is broken. */
function claimsAbout({ starts, vertices }, phase: number) {
  const isIn = (wanted) => (world) => world.nodes.hub[0].state.phase === wanted;
  const [goal, trigger] = [isIn(phase), isIn((phase + 1) % 3)];
  const misses = ({ world }) => world.nodes.hub.state.phase !== phase;
  const triggers = vertices.filter(({ world }) => world.nodes.hub.state.phase === (phase + 1) % 3);
  const rests = [...componentsOf(vertices, waysOn)].filter((members) =>
    members.flatMap(waysOn).every((other) => members.includes(other)),
  );
  return {
    onEveryRun: {
      eventually: [eventually(goal), hasEndlessRunIn(reachedFrom(starts, misses))],
      leadsTo: [leadsTo(trigger, goal), hasEndlessRunIn(reachedFrom(triggers, misses))],
      alwaysEventually: [alwaysEventually(goal), hasEndlessRunIn(vertices.filter(misses))],
      eventuallyAlways: [eventuallyAlways(goal), hasEndlessRunIn(vertices, misses)],
    },
    atRest: {
      noDeadlock: [noDeadlock({ unless: goal }), rests.some((members) => members.length === 1 && misses(members[0]))],
      atQuiescence: [atQuiescence(goal), rests.flat().some(misses)],
      alwaysPossible: [alwaysPossible(goal), rests.some((members) => members.every(misses))],
    },
  };
}

export async function compareTimedLiveness(seed: number, mostStates: number): Promise<string[]> {
  const config = timedConfig(seed, true);
  const ticks = new Ticks(config);
  const graph = tickGraph(ticks, mostStates);
  if (!graph) return [];
  const features: string[] = [];
  const compare = async (claims, strategy) => {
    const model = cluster(config).properties(Object.fromEntries(claims.map(([name, [property]]) => [name, property])));
    const { findings, failure } = await explore(model, { keepGoing: true, workers: 1, strategy });
    if (!failure?.error.message.includes("how its timers stand")) assert.ifError(failure?.error);
    findings.forEach(({ name, verdict, route }, at) => {
      features.push(`${name.split(" ")[0]} ${verdict}`);
      if (verdict !== "undecided" || !failure) assert.equal(verdict, claims[at][1][1] ? "violated" : "holds", name);
      if (!route || (at + seed) % 3 > 0) return;
      checkTimes(ticks, config, buildTrace({ origin: ORIGIN, model, property: name, route }));
      if (route.loopFrom < route.moves.length) features.push("a loop");
    });
  };
  const byPhase = [0, 1, 2].map((phase) => claimsAbout(graph, phase));
  const all = (group) =>
    byPhase.flatMap((claims, phase) =>
      Object.entries(claims[group]).map(([kind, claim]) => [`${kind} ${phase}`, claim]),
    );
  await compare(all("onEveryRun"), "auto");
  // Apart, since liveness runs without symmetry.
  await compare(all("atRest"), "auto");
  const deadlocks = all("atRest").filter(([name]) => name.startsWith("noDeadlock"));
  if (seed % 4 === 0) await compare(deadlocks, "symbolic");
  return features;
}
