/**
 * What the naive explorer's results mean for a checker that keeps insertion order only where behaviour depends on it.
 * Safety is not touched. But a step that only reorders a collection is a change to one and may be none to the other,
 * which bears on fairness and on where a system first rests.
 */
import { LIVENESS, type NaiveFinding, type NaiveResult } from "./naive/explore.js";
import type { Vertex } from "./naive/graph.js";
import { Fairness } from "./naive/loops.js";

const systems = new WeakMap();

/** A model lowered with all that its searches have learned about order. Lowering it anew each time would be slow. */
export function lowered(model) {
  const known = systems.get(model);
  if (known && known.revision === known.system.orders.revision) return known.system;
  // The search has examined the source already, which costs as much as the rest of a small one.
  const system = { ...model.lower(), watch: undefined };
  systems.set(model, { system, revision: system.orders.revision });
  return system;
}

export function keepsOrder(model): boolean {
  return lowered(model).orders.kept.length > 0;
}

/** On a duplicating link, messages with equal contents are copies of one another unless their order is kept. */
export function referenceFor(model, naive: NaiveResult): NaiveResult {
  return lowered(model).orders.root("link").keepsAny ? naive : naive.withTwinsAsCopies;
}

/** The ways to read fairness: a reordering is no change, or it may be one if some order is kept. */
export function fairnesses(naive: NaiveResult, isOrderKept: boolean): Fairness[] {
  const { demands } = naive;
  if (!naive.hasReorderings) return [new Fairness(demands)];
  const byContents = new Fairness(demands, (from, to) => naive.contentsOf(from) !== naive.contentsOf(to));
  return isOrderKept ? [byContents, new Fairness(demands)] : [byContents];
}

/** The states that are at rest, or would be but for their order. */
export function restsButForOrder(naive: NaiveResult): (vertex: Vertex) => boolean {
  const resting = new Set([...naive.resting].map((vertex) => naive.contentsOf(vertex)));
  return (vertex) => resting.has(naive.contentsOf(vertex));
}

/** The findings on a property that are right, with the least `steps` first. Nearly always they are one and the same. */
export function rightFindings(naive: NaiveResult, exact: NaiveFinding, isOrderKept: boolean): NaiveFinding[] {
  const { name, kind, verdict } = exact;
  if (!naive.hasReorderings) return [exact];
  if (LIVENESS.includes(kind)) return fairnesses(naive, isOrderKept).map((fairness) => naive.judge(name, fairness));
  if (kind === "noDeadlock") {
    const [soonest, latest = soonest] = fairnesses(naive, isOrderKept).map((fairness) => naive.judge(name, fairness));
    // With some orders kept, the deadlock may be one that only this reading has, at any depth.
    return latest.verdict === soonest.verdict ? [soonest, latest] : [soonest, latest, { ...soonest, steps: Infinity }];
  }
  if (kind !== "atQuiescence" || verdict !== "violated") return [exact];
  const { semantics, vertices } = naive.graph;
  const [holds] = naive.model.declared.properties[name].ofStates.predicates;
  const rests = restsButForOrder(naive);
  const soonest = { ...exact, steps: vertices.find((at) => rests(at) && !holds(semantics.world(at.state))).depth };
  return isOrderKept ? [soonest, exact] : [soonest];
}
