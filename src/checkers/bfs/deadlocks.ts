import type { SystemProperty } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import type { Label, ReExpander, TransitionRelation } from "../../tables/index.js";
import { endInError } from "../route-ends.js";
import type { RouteBuilder } from "../route-builder.js";
import { isMarked, type Verdicts } from "../verdicts.js";
import { PathReconstruction, type StatesAt } from "./path-reconstruction.js";

/** Decides `noDeadlock` level by level, so that it needs no graph and a shallow deadlock ends a large search. */
export class Deadlocks {
  /** True while a violation is known and its route is not. */
  isBusy = false;
  private readonly properties: readonly SystemProperty[];
  private readonly waysOn: readonly number[];
  private reExpander: ReExpander | undefined;

  constructor(
    private readonly relation: TransitionRelation,
    private readonly verdicts: Verdicts,
  ) {
    const { properties, rules } = relation.system;
    this.properties = properties.filter(({ kind }) => kind === "noDeadlock");
    this.waysOn = relation.stepRoots.filter((_, rule) => !rules[rule].optional);
  }

  get isWanted(): boolean {
    return this.open.length > 0;
  }

  /** For a level that has been expanded in full. */
  *examine(statesAt: StatesAt, depth: number): Task {
    const { relation } = this;
    if (this.reExpander?.words !== relation.shared.layout.words) this.reExpander = relation.reExpander();
    const stuck: Int32Array[] = [];
    for (const states of yield* statesAt(depth)) stuck.push(...(yield* this.reExpander.unmoved(this.waysOn, states)));
    if (stuck.length === 0) return;
    for (const property of this.open) {
      yield* this.judge(property, this.reExpander, stuck, () => new PathReconstruction(relation, statesAt, depth));
      if (this.verdicts.failure) return;
    }
  }

  /** Every state has been examined. */
  close(): void {
    for (const property of this.open) this.verdicts.decide(property, { verdict: "holds" });
  }

  /** A checkpoint may have brought a verdict. */
  private get open(): SystemProperty[] {
    return this.properties.filter((property) => !this.verdicts.isFinal(property));
  }

  private *judge(
    property: SystemProperty,
    reExpander: ReExpander,
    stuck: readonly Int32Array[],
    newPath: () => PathReconstruction,
  ): Task {
    const { relation, verdicts } = this;
    const roots = relation.judgeRoots(property.conditions);
    const sightings: { label: Label; states: Int32Array; start: number }[] = [];
    for (const states of stuck) {
      yield* reExpander.expand(roots, states, (edges, first) => {
        for (let edge = 0; edge < edges.count; edge++)
          sightings.push({
            label: edges.labelOf(edge),
            states,
            start: (first + edges.sourceOf(edge)) * reExpander.words,
          });
      });
      yield* reExpander.audit(roots, states);
    }
    if (sightings.length === 0) return;
    const error = sightings.find(({ label }) => label.error)?.label.error;
    const path = newPath();
    for (const { label, states, start } of sightings)
      if (error ? label.error : isMarked(label, property)) path.addTarget(states, start);
    this.isBusy = true;
    const walk: RouteBuilder = yield* path.walk();
    this.isBusy = false;
    if (error) verdicts.failure = endInError(relation, walk, error, [property]);
    else verdicts.refute(property, walk.route);
  }
}
