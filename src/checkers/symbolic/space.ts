import type { Task } from "../../runtime/task.js";
import type { Passage, TransitionRelation, TreeView } from "../../tables/index.js";
import type { Tuning } from "../tuning.js";
import { Census } from "./diagrams/census.js";
import type { Effort } from "./diagrams/effort.js";
import { Projection } from "./diagrams/projection.js";
import { Sets } from "./diagrams/sets.js";
import type { SlotLevels } from "./levels.js";
import { Cases, type KnownLeaf } from "./relation/cases.js";
import type { Cube } from "./relation/clause.js";
import { Relation } from "./relation/relation.js";
import { Saturation } from "./saturation.js";

/** The states of a system under one order of its slots, with all that has been built for that order. */
export class Space {
  readonly sets: Sets;
  readonly cases: Cases;
  /** The states found, as of the last `look`. */
  reached: number;
  initial: number;
  census: Census;
  /** The state that user code is running on, outside saturation. */
  running: Int32Array | undefined;
  private collectAt: number;
  private saturation: Saturation | undefined;
  private readonly task: Task<number>;
  private readonly projections = new Map<string, Projection>();

  constructor(
    readonly relation: TransitionRelation,
    readonly trees: TreeView,
    readonly levels: SlotLevels,
    effort: Effort,
    readonly tuning: Pick<Tuning, "collectAt" | "drawnStates">,
  ) {
    this.collectAt = tuning.collectAt;
    this.sets = new Sets(levels.depth, effort);
    this.census = new Census(this.sets);
    this.cases = new Cases(trees, levels, effort, relation.system.rules.length);
    this.reached = this.initial = this.sets.unionOf(trees.initial.map((ids) => this.setOf(ids)));
    this.saturation = new Saturation(this.sets, levels, this.cases, this.initial);
    this.task = this.saturation.run();
  }

  get isComplete(): boolean {
    return this.saturation === undefined;
  }

  /** After user code has hung or thrown past the learner: the state that it was running on. */
  get stateAtFault(): Int32Array | undefined {
    return this.running ?? this.saturation?.learningIn;
  }

  /** Saturates up to the next pause. No node that was held outside stays good. */
  advance(): void {
    const { saturation, sets } = this;
    if (!saturation) return;
    if (sets.footprint + saturation.footprint >= this.collectAt) {
      this.forgetNodes();
      sets.collect([saturation]);
      this.reached = this.initial = saturation.initial;
      if (this.collectAt > 0) this.collectAt = Math.max(this.collectAt, 3 * (sets.footprint + saturation.footprint));
    }
    if (!this.task.next().done) return;
    this.look();
    this.saturation = undefined;
  }

  /** Brings `reached` up to date. */
  look(): void {
    if (this.saturation) this.reached = this.saturation.reached();
  }

  setOf(ids: Int32Array): number {
    return this.sets.of(this.levels.vectorOf(ids));
  }

  has(set: number, ids: Int32Array): boolean {
    return this.levels.fits(ids) && this.sets.has(set, this.levels.vectorOf(ids));
  }

  firstOf(set: number): Int32Array {
    return this.levels.idsOf(this.sets.first(set));
  }

  /** What a judge does in a reachable state. */
  passageOf(judge: number, ids: Int32Array): Passage {
    this.running = ids;
    const passage = this.cases.passageOf(judge, [], ids);
    this.running = undefined;
    return passage;
  }

  projectionOn(levels: ReadonlySet<number>): Projection {
    const name = [...levels].sort().join();
    let projection = this.projections.get(name);
    if (!projection) this.projections.set(name, (projection = new Projection(this.sets, new Set(levels))));
    return projection;
  }

  /** The relation of the cubes that `pick` takes from the leaves. */
  relationOf(pick: (leaf: KnownLeaf) => Cube | undefined | false): Task<Relation> {
    return this.relationOfAll((leaf) => [pick(leaf)].filter((cube) => cube !== undefined && cube !== false));
  }

  *relationOfAll(pick: (leaf: KnownLeaf) => readonly Cube[]): Task<Relation> {
    const { effort } = this.sets;
    const relation = new Relation(this.cases.tries, this.levels.depth);
    for (const leaf of this.cases.leaves) {
      for (const cube of pick(leaf)) {
        relation.add(cube, leaf.copies);
        effort.add(10 * cube.length);
      }
      if (effort.isPauseDue) yield* effort.pause();
    }
    return relation;
  }

  /** All that some states of a complete space can reach by these steps. */
  *reachedFrom(states: number, steps: Relation): Task<number> {
    const { sets, levels } = this;
    const { tries } = this.cases;
    const allKnown = { tries, steps, gaps: new Relation(tries, levels.depth), news: [], cover: () => false };
    const task = new Saturation(sets, levels, allKnown, states).run();
    for (;;) {
      const step = task.next();
      if (step.done) return step.value;
      yield* sets.effort.pause();
    }
  }

  private forgetNodes(): void {
    this.census = new Census(this.sets);
    this.projections.clear();
  }
}
