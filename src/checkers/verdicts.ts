import type { Route } from "../model/concrete.js";
import { casesOf } from "../model/lower-properties.js";
import { isAboutRest, isLiveness } from "../model/properties.js";
import type { SystemProperty } from "../model/system.js";
import type { Task } from "../runtime/task.js";
import type { Label, TransitionRelation } from "../tables/index.js";
import type { Failure, Finding } from "./checker.js";

/** What a property comes to once every state is known. */
export type Ruling = Omit<Finding, "name"> & { readonly failure?: Failure };

/** Whether judging a property takes the steps between states, and not only the labels that are reached. */
export function needsGraph({ kind }: SystemProperty): boolean {
  return isAboutRest(kind) || isLiveness(kind);
}

export function isMarked(label: Label, property: SystemProperty): boolean {
  return label.marks.includes(property.conditions[0].mark);
}

/** What has been decided of each property. One that is decided is no longer judged. */
export class Verdicts {
  /** The undecided properties that single states and steps can decide. */
  open: readonly SystemProperty[];
  /** The roots of the trees that judge states for them. */
  judgeRoots: readonly number[] = [];
  hasCounterexample = false;
  /** The mistake in the spec that ended the check. */
  failure: Failure | undefined;
  private readonly decided = new Map<SystemProperty, Finding>();
  /** Counterexamples that stand unless breadth-first search comes upon a shortest one. */
  readonly provisional = new Map<SystemProperty, Finding>();

  constructor(private readonly relation: TransitionRelation) {
    this.open = [];
    this.keepOpen(relation.system.properties.filter((property) => !needsGraph(property)));
  }

  get findings(): Finding[] {
    const { properties } = this.relation.system;
    return properties.map((property) => this.findingOf(property) ?? { name: property.name, verdict: "undecided" });
  }

  /** The properties of any kind that have no verdict, not even with a provisional counterexample. */
  get undecided(): SystemProperty[] {
    return this.relation.system.properties.filter((property) => !this.findingOf(property));
  }

  /** Whether there is a counterexample, be it a provisional one. */
  get isBroken(): boolean {
    return this.hasCounterexample || this.provisional.size > 0;
  }

  /** Whether it has a verdict that no search can improve with a shorter counterexample. */
  isFinal(property: SystemProperty): boolean {
    const finding = this.decided.get(property);
    return finding !== undefined && !finding.mayBeLonger;
  }

  /** The first open property that reaching this label breaks. */
  brokenBy(label: Label): SystemProperty | undefined {
    return this.open.find((property) => property.kind !== "sometimes" && isMarked(label, property));
  }

  /** Decides the open `sometimes` properties that reaching this label shows to hold. */
  witness(label: Label): void {
    for (const property of this.open) {
      if (property.kind === "sometimes" && isMarked(label, property)) this.decide(property, { verdict: "holds" });
    }
  }

  /** Decides what the start of the system shows, as a step of its own. */
  judgeStart(): void {
    for (const { label, choices } of this.relation.starts) {
      if (!label) continue;
      this.witness(label);
      for (const property of this.open)
        if (isMarked(label, property)) this.refute(property, { start: choices, moves: [] });
    }
  }

  /** With a shortest counterexample. */
  refute(property: SystemProperty, route: Route): void {
    this.decide(property, { verdict: "violated", route });
  }

  /** With a counterexample that may not be a shortest one. The property stays open, for a search that can do better. */
  refuteProvisionally(property: SystemProperty, route: Route): void {
    this.provisional.set(property, { name: property.name, verdict: "violated", route, mayBeLonger: true });
  }

  /** With every state and step judged, what was never broken holds, and a witness never seen is a violation. */
  close(): void {
    for (const property of this.open)
      this.decide(
        property,
        this.provisional.get(property) ?? { verdict: property.kind === "sometimes" ? "violated" : "holds" },
      );
  }

  decide(property: SystemProperty, finding: Omit<Finding, "name">): void {
    // Another search may have got there while this one waited for its turn.
    if (this.isFinal(property)) return;
    this.decided.set(property, { name: property.name, ...finding });
    this.provisional.delete(property);
    this.hasCounterexample ||= finding.route !== undefined;
    this.keepOpen(this.open.filter((other) => other !== property));
  }

  /** One case that is broken breaks the property, even if another could not be judged. */
  *decideByCases(property: SystemProperty, judge: (one: SystemProperty) => Task<Ruling>): Task {
    const rulings: Ruling[] = [];
    for (const one of casesOf(property)) {
      const { failure, ...finding } = yield* judge(one);
      if (finding.verdict === "violated") return this.decide(property, finding);
      rulings.push({ ...finding, failure });
      if (failure?.route) break;
    }
    this.failure = rulings.findLast(({ failure }) => failure)?.failure;
    const [{ endsAtBound }] = rulings.sort((one, other) => (other.endsAtBound ?? 0) - (one.endsAtBound ?? 0));
    if (!this.failure) this.decide(property, { verdict: "holds", endsAtBound });
  }

  keepOpen(properties: readonly SystemProperty[]): void {
    this.open = properties;
    this.judgeRoots = this.relation.judgeRoots(properties.flatMap(({ conditions }) => conditions));
  }

  private findingOf(property: SystemProperty): Finding | undefined {
    return this.decided.get(property) ?? this.provisional.get(property);
  }
}
