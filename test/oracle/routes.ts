/** Follows a route of the real explorer through the naive graph, and checks that it shows what it claims to. */
import assert from "node:assert/strict";
import { lookUp, type Route, START, take } from "../../src/model/concrete.js";
import type { NaiveResult } from "./naive/explore.js";
import { type Edge, transitionOf, type Vertex } from "./naive/graph.js";
import { isFair, restingStates } from "./naive/loops.js";
import { text } from "./naive/values.js";

const STEP_PARTS = ["kind", "name", "node", "subject", "delivered", "sent", "events", "chosen"];

const stepText = (step) => text(STEP_PARTS.map((part) => step[part]));

export function follow(model, naive: NaiveResult, route: Route): { visited: Vertex[]; edges: Edge[] } {
  const system = model.lower();
  let taken = take(system, [], { rule: START, choices: route.start });
  const isHere = ({ state }: Vertex) =>
    text(naive.semantics.picture(state)) === text(system.picture(lookUp(taken.state)));
  const visited = naive.vertices.filter((vertex) => vertex.depth === 0 && isHere(vertex));
  assert.equal(visited.length, 1, "a route starts in an initial state");
  const edges = route.moves.map((move, at) => {
    taken = take(system, taken.state, move);
    assert.ok(taken.step && !taken.error, `step ${at + 1} of a route replays`);
    const edge = visited[at].edges.find(({ step, to }) => stepText(step) === stepText(taken.step) && isHere(to));
    assert.ok(edge, `step ${at + 1} of a route is a step of the naive explorer`);
    visited.push(edge.to);
    return edge;
  });
  return { visited, edges };
}

export function checkCounterexample(model, naive: NaiveResult, name: string, route: Route): void {
  const { semantics } = naive;
  const { kind, ofStates, ofSteps } = model.declared.properties[name];
  const { visited, edges } = follow(model, naive, route);
  const [first, second] = (ofStates ?? ofSteps).predicates;
  const holds = (vertex: Vertex) => first(semantics.world(vertex.state));
  const fails = (vertex: Vertex) => !(second ?? first)(semantics.world(vertex.state));
  const last = visited.at(-1);
  const loop = visited.slice(route.loopFrom);
  const isBroken = {
    always: () => fails(last),
    everyStep: () => !first(transitionOf(semantics, visited.at(-2).state, edges.at(-1).step, last.state)),
    atQuiescence: () => fails(last) && restingStates(naive.vertices).includes(last),
    eventually: () => visited.every(fails),
    leadsTo: () => loop.every(fails) && visited.some((vertex, at) => holds(vertex) && visited.slice(at).every(fails)),
    alwaysEventually: () => loop.every(fails),
    eventuallyAlways: () => loop.some(fails),
  };
  assert.ok(isBroken[kind](), `the route of ${name} breaks it`);
  if (["always", "everyStep", "atQuiescence"].includes(kind)) return;

  assert.ok(route.loopFrom !== undefined && loop[0] === last, `the route of ${name} ends in a loop`);
  const moving = edges.filter((edge, at) => at >= route.loopFrom && edge.to !== visited[at]);
  assert.ok(isFair(semantics.rules, loop, new Set(moving.map((edge) => edge.rule))), `the loop of ${name} is fair`);
}
