/** A breadth-first search that keeps every state and every edge. */
import type { Lens } from "./lens.js";
import { Choices, Cut, type NaiveRule, type Semantics } from "./semantics.js";

export interface Edge {
  readonly rule: NaiveRule;
  readonly action: string;
  readonly to: Vertex;
  /** Kept only for liveness of steps. */
  readonly transition?: () => object;
}

export interface Vertex {
  readonly state: unknown;
  /** Its position among the vertices. */
  readonly index: number;
  readonly depth: number;
  readonly edges: Edge[];
  readonly cuts: { readonly rule: NaiveRule; readonly bound: string }[];
}

/** A step into a state. `transition` gives what a step property sees, and is absent for a start that is no step. */
export interface Arrival {
  readonly rule?: NaiveRule;
  readonly to: Vertex;
  readonly transition?: () => object;
}

export interface Allowance {
  readonly maxStates?: number;
  /** The most steps and cuts that a state may have on average. */
  readonly maxBranching?: number;
}

/** The first states may branch more than the rest. */
const STATES_OF_GRACE = 4;

/** Thrown when a model passes its allowance. */
export class TooLarge {}

export class Graph {
  /** In order of depth. */
  readonly vertices: Vertex[] = [];
  /** The initial states that a bound cut. */
  readonly cutAtStart: { bound: string }[] = [];
  /** The rules that an assumption took a step from. */
  readonly removed = new Set<NaiveRule>();
  /** The first thing that user code threw, and how many steps lead to the state where it did; -1 at the start. */
  thrown?: { readonly error: unknown; readonly depth: number };
  private readonly seen = new Map<string, Vertex>();
  private readonly bounds: [string, (world) => boolean][];
  private readonly assumptions: ((transition) => boolean)[];

  constructor(
    readonly semantics: Semantics,
    declared,
    private readonly lens: Lens,
  ) {
    this.bounds = Object.entries(declared.bounds);
    this.assumptions = Object.values(declared.assumptions);
  }

  /** Finds every state. `onStep` is told of each step, and how many moves lead through it. */
  build(allowance: Allowance, onStep: (transition: () => object, moves: number) => void, keepsSteps = false): void {
    const { maxStates = Infinity, maxBranching = Infinity } = allowance;
    let [depth, steps] = [-1, 0];
    try {
      for (const { transition } of this.starts(this.cutAtStart)) if (transition) onStep(transition, 0);
      for (const from of this.vertices) {
        depth = from.depth;
        for (const { rule, action, to, transition } of this.stepsFrom(from, from.cuts)) {
          from.edges.push({ rule, action, to, transition: keepsSteps ? transition : undefined });
          onStep(transition, depth + 1);
        }
        steps += from.edges.length + from.cuts.length;
        if (this.vertices.length > maxStates || steps > maxBranching * (from.index + STATES_OF_GRACE))
          throw new TooLarge();
      }
    } catch (error) {
      if (error instanceof TooLarge) throw error;
      this.thrown = { error, depth };
    }
  }

  starts(cuts: Graph["cutAtStart"] = []): Arrival[] {
    const found: Arrival[] = [];
    const choices = new Choices();
    do {
      try {
        const { state, step, before } = this.semantics.start(choices.pick);
        found.push({ to: this.visit(state, 0), transition: step && this.transition(before, step, state) });
      } catch (thrown) {
        if (!(thrown instanceof Cut)) throw thrown;
        cuts.push({ bound: thrown.bound });
      }
    } while (choices.advance());
    return found;
  }

  /** Runs every rule on a state, with every sequence of picks. */
  stepsFrom(from: Vertex, cuts: Vertex["cuts"] = []): (Arrival & Edge)[] {
    const found = [];
    const choices = new Choices();
    for (const rule of this.semantics.rules) {
      do {
        try {
          const made = rule.run(from.state, choices.pick);
          if (!made) continue;
          const transition = this.transition(from.state, made.step, made.state);
          const action = made.action ?? rule.action;
          if (this.assumptions.some((holds) => !holds(transition()))) this.removed.add(rule);
          else found.push({ rule, action, to: this.visit(made.state, from.depth + 1), transition });
        } catch (thrown) {
          if (!(thrown instanceof Cut)) throw thrown;
          cuts.push({ rule, bound: thrown.bound });
        }
      } while (choices.advance());
    }
    return found;
  }

  private transition(before: unknown, step: object, after: unknown): () => object {
    const { semantics } = this;
    let made;
    return () => (made ??= { before: semantics.world(before), after: semantics.world(after, before), ...step });
  }

  private visit(state: unknown, depth: number): Vertex {
    const key = this.semantics.key(state, this.lens);
    const known = this.seen.get(key);
    if (known) return known;
    for (const [name, isWithin] of this.bounds) if (!isWithin(this.semantics.world(state))) throw new Cut(name);
    const vertex = { state, index: this.vertices.length, depth, edges: [], cuts: [] };
    this.seen.set(key, vertex);
    this.vertices.push(vertex);
    return vertex;
  }
}
