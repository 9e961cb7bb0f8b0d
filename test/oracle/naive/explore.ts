/**
 * The reference that the real explorer is tested against. It reads only what a model was told (its handlers and
 * declarations) and imports nothing from src/. Every handler is run in every state, on a plain copy of it.
 */
import { clusterSemantics } from "./cluster.js";
import { type Allowance, Graph, type Vertex } from "./graph.js";
import type { Twins } from "./layout.js";
import { Lens, Shelf } from "./lens.js";
import { type Demand, demandsIn, Fairness, reachable, restingStates } from "./loops.js";
import { machineSemantics } from "./machine.js";
import { casesIn, isDeadlocked, isLost, judgeSteps } from "./progress.js";
import { isBorneOut } from "./vacuity.js";

export interface NaiveFinding {
  readonly name: string;
  readonly kind: string;
  /** `unjudged` is for `atQuiescence` in a system that never rests, and for liveness that no run bears out. */
  readonly verdict: "holds" | "violated" | "unjudged";
  /** The length of a shortest counterexample, for the kinds whose counterexamples end. */
  readonly steps?: number;
}

export interface NaiveOptions extends Allowance {
  /** Takes states that differ only in insertion order for one. That is right only if no code depends on it. */
  readonly ignoresOrder?: boolean;
  readonly twinsAreCopies?: boolean;
}

export const LIVENESS = ["eventually", "leadsTo", "eventuallyAlways", "alwaysEventually"];

/** Explores a `cluster` or a `machine` to its end, whatever it breaks. */
export function exploreNaively(model, options: NaiveOptions = {}): NaiveResult {
  return new NaiveResult(model, options);
}

export class NaiveResult {
  readonly graph: Graph;
  readonly demands: readonly Demand[];
  private readonly twins: Twins;
  private readonly shelf = new Shelf();
  private readonly withoutOrder = new Lens(false);
  private readonly contents: string[] = [];
  /** For each step property that a step has broken or witnessed: the fewest moves that do so. */
  private readonly metIn = new Map<string, number>();
  private readonly known = new Map<string, unknown>();

  constructor(
    readonly model,
    { ignoresOrder = false, twinsAreCopies = false, ...allowance }: NaiveOptions,
  ) {
    this.twins = { areCopies: twinsAreCopies, wereMet: false };
    const lens = new Lens(!ignoresOrder);
    const semantics = model.plan
      ? clusterSemantics(model.plan, this.shelf, lens, this.twins)
      : machineSemantics(model.config, model.actions, this.shelf);
    const ofSteps = Object.entries(model.declared.properties).filter(([, property]) => property.ofSteps);
    const onSteps = ofSteps.filter(([, { kind, ofStart }]) => !LIVENESS.includes(kind) && !ofStart);
    const refinements = ofSteps.filter(([, { ofStart }]) => ofStart);
    this.demands = demandsIn(semantics.rules, model.declared.fairness);
    this.graph = new Graph(semantics as never, model.declared, lens);
    const onStep = (transition, moves) => {
      for (const [name, { kind, ofSteps }] of moves > 0 ? [...onSteps, ...refinements] : onSteps) {
        if (this.metIn.has(name)) continue;
        if (ofSteps.predicates[0](transition()) === (kind === "sometimes")) this.metIn.set(name, moves);
      }
    };
    this.graph.build(
      allowance,
      onStep,
      ofSteps.some(([, { kind }]) => LIVENESS.includes(kind)),
    );
    const initial = this.graph.vertices.filter(({ depth }) => depth === 0);
    for (const [name, { ofStart }] of refinements)
      if (!initial.every(({ state }) => ofStart.predicates[0](semantics.world(state)))) this.metIn.set(name, 0);
  }

  get states(): number {
    return this.graph.vertices.length;
  }

  get depth(): number {
    return this.graph.vertices.at(-1)?.depth ?? 0;
  }

  get findings(): NaiveFinding[] {
    return this.once("findings", () => Object.keys(this.model.declared.properties).map((name) => this.judge(name)));
  }

  get resting(): Set<Vertex> {
    return this.once("resting", () => restingStates(this.graph.vertices));
  }

  /** Whether anything was ever held in two orders. */
  get hasReorderings(): boolean {
    return this.once("reorderings", () => this.shelf.hasReorderings || this.classes({}).length < this.states);
  }

  get orderless(): NaiveResult {
    return this.once("orderless", () =>
      this.hasReorderings ? exploreNaively(this.model, { ignoresOrder: true }) : this,
    );
  }

  get withTwinsAsCopies(): NaiveResult {
    const { areCopies, wereMet } = this.twins;
    return wereMet && !areCopies
      ? this.once("twins", () => exploreNaively(this.model, { twinsAreCopies: true }))
      : this;
  }

  /** Equal for two states that differ at most in insertion order. */
  contentsOf({ state, index }: Vertex): string {
    return (this.contents[index] ??= this.graph.semantics.key(state, this.withoutOrder));
  }

  /** The first state of each class. Under symmetry, a class is found by trying every renaming. */
  classes({ inOrder = false, symmetry = false }): Vertex[] {
    return this.once(`classes ${inOrder} ${symmetry}`, () => {
      const { semantics, vertices } = this.graph;
      const lens = new Lens(inOrder);
      const lenses = symmetry ? renamings(semantics.symmetric).map((rename) => lens.renaming(rename)) : [lens];
      const seen = new Set<string>();
      return vertices.filter(({ state }) => {
        if (seen.has(semantics.key(state, lenses[0]))) return false;
        for (const each of lenses) seen.add(semantics.key(state, each));
        return true;
      });
    });
  }

  judge(name: string, fairness = new Fairness(this.demands)): NaiveFinding {
    const found = casesIn(this.model.declared.properties[name]).map((one) => this.judgeCase(name, one, fairness));
    const first = (verdict: string) => found.find((finding) => finding.verdict === verdict);
    return first("violated") ?? first("unjudged") ?? found[0];
  }

  private judgeCase(name: string, predicates, fairness: Fairness): NaiveFinding {
    const { semantics, vertices } = this.graph;
    const { kind, ofStates } = this.model.declared.properties[name];
    const finding = (isViolated: boolean, steps?: number) =>
      ({ name, kind, verdict: isViolated ? "violated" : "holds", steps }) as const;
    const brokenIn = (steps: number | undefined) => finding(steps !== undefined, steps);
    if (!ofStates && LIVENESS.includes(kind))
      return { name, kind, verdict: judgeSteps(kind, this.graph, predicates, fairness) };
    if (!ofStates) return kind === "sometimes" ? finding(!this.metIn.has(name)) : brokenIn(this.metIn.get(name));

    const holds = (vertex: Vertex) => predicates[0](semantics.world(vertex.state));
    if (kind === "always") return brokenIn(vertices.find((vertex) => !holds(vertex))?.depth);
    if (kind === "sometimes") return finding(!vertices.some(holds));
    if (kind === "noDeadlock")
      return brokenIn(vertices.find((vertex) => isDeadlocked(vertex, fairness.isChange) && !holds(vertex))?.depth);
    if (kind === "alwaysPossible") {
      const goals = new Set(vertices.filter(holds));
      if (vertices.some((vertex) => isLost(vertex, (later) => goals.has(later)))) return finding(true);
      return goals.size > 0 ? finding(false) : { name, kind, verdict: "unjudged" };
    }
    if (kind === "atQuiescence") {
      if (this.resting.size === 0) return { name, kind, verdict: "unjudged" };
      return brokenIn(vertices.find((vertex) => this.resting.has(vertex) && !holds(vertex))?.depth);
    }

    const unmet = new Set(vertices.filter(({ state }) => !predicates.at(-1)(semantics.world(state))));
    const isOwing = { eventually: ({ depth }: Vertex) => depth === 0, leadsTo: holds, alwaysEventually: () => true };
    const isViolated =
      kind === "eventuallyAlways"
        ? fairness.hasLoop(vertices, (vertex) => unmet.has(vertex))
        : fairness.hasLoop([...reachable([...unmet].filter(isOwing[kind]), ({ to }) => unmet.has(to))]);
    const isJudged = isViolated || isBorneOut(kind, vertices, holds, unmet, () => fairness.hasLoop(vertices));
    return isJudged ? finding(isViolated) : { name, kind, verdict: "unjudged" };
  }

  private once<T>(key: string, make: () => T): T {
    if (!this.known.has(key)) this.known.set(key, make());
    return this.known.get(key) as T;
  }
}

/** The first leaves every name as it is. */
function renamings(groups: readonly (readonly string[])[]) {
  const all = groups.reduce(
    (found, ids) => found.flatMap((pairs) => orders(ids).map((to) => [...pairs, ...ids.map((id, at) => [id, to[at]])])),
    [[]],
  );
  return all.map((pairs) => new Map(pairs)).map((names) => (name: string) => names.get(name) ?? name);
}

function orders(ids: readonly string[]): string[][] {
  if (ids.length === 0) return [[]];
  return ids.flatMap((first) => orders(ids.filter((id) => id !== first)).map((rest) => [first, ...rest]));
}
