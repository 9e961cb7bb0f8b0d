import type { Route } from "../../model/concrete.js";
import { isAboutRest, isLiveness } from "../../model/properties.js";
import type { SystemProperty } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import { LostWay, RouteBuilder } from "../route-builder.js";
import { endInError, endInViolation } from "../route-ends.js";
import type { SearchContext } from "../search.js";
import { checkOrderAlong, endsInMeeting, isJudgedIn, shortenFailure, shortenViolation } from "../shorten.js";
import { isMarked } from "../verdicts.js";
import type { Expansion, Sighting } from "./expansion.js";

/** Turns what a guided search comes upon into verdicts, each violation or error with a shortened route. */
export class Inspector {
  /** True while a violation is known and its route is not. */
  isBusy = false;
  /** The audit knows a list of roots by its identity. */
  private readonly rootLists = new Map<string, readonly number[]>();

  constructor(
    private readonly context: SearchContext,
    private readonly expansion: Expansion,
  ) {}

  *examineStates(states: readonly number[]): Task {
    const judged = this.context.verdicts.undecided.filter(({ kind }) => kind === "always" || kind === "sometimes");
    yield* this.examine(yield* this.expansion.judge(this.rootsOf(judged), states), states, judged);
  }

  /** After the batch was expanded. Of all the ways to rest, this sees the deadlocks. */
  *examineSteps(sightings: readonly Sighting[], batch: readonly number[]): Task {
    const { context, expansion } = this;
    yield* this.examine(sightings, batch, undefined);
    const judged = context.verdicts.undecided.filter(({ kind }) => isAboutRest(kind));
    if (judged.length === 0) return;
    // A step to another state of the same orbit looks like no step, so the handlers have the last word.
    const still = batch.filter((_, position) => expansion.isRestless[position] === 0);
    yield* this.examine(yield* expansion.judge(this.rootsOf(judged), still), still, judged);
  }

  *routeToFault(): Task<Route | undefined> {
    const packed = this.context.relation.stateAtFault();
    const number = Int32Array.of(-1);
    if (packed) this.expansion.tree.store.numbersOf(packed, 1, packed.length, number);
    return number[0] < 0 ? undefined : (yield* this.walkTo(number[0])).route;
  }

  /** `judged` is absent for the sightings of steps. Of several, the first in the order of `states` is taken. */
  private *examine(
    sightings: readonly Sighting[],
    states: readonly number[],
    judged: readonly SystemProperty[] | undefined,
  ): Task {
    const { relation, verdicts } = this.context;
    if (sightings.length === 0 || verdicts.failure) return;
    const earliest = (isWanted: (sighting: Sighting) => boolean): Sighting | undefined => {
      const wanted = new Map(sightings.filter(isWanted).map((sighting) => [sighting.state, sighting]));
      return wanted.size === 0 ? undefined : wanted.get(states.find((state) => wanted.has(state)) ?? -1);
    };
    const broken = earliest(({ label }) => label.error !== undefined);
    this.isBusy = true;
    if (broken?.label.error) {
      verdicts.failure = endInError(relation, yield* this.walkTo(broken.state), broken.label.error, judged);
      verdicts.failure = yield* shortenFailure(relation.system, verdicts.failure, judged);
    }
    for (const property of broken ? [] : verdicts.undecided.filter(({ kind }) => !isLiveness(kind))) {
      const sighting = earliest(({ label }) => isMarked(label, property));
      if (sighting) yield* this.decide(property, sighting.state);
    }
    this.isBusy = false;
  }

  private *decide(property: SystemProperty, state: number): Task {
    const { relation, verdicts } = this.context;
    const { system } = relation;
    const walk = yield* this.walkTo(state);
    if (!isJudgedIn(system, walk.state, property)) return;
    const route = endInViolation(walk, property);
    if (!endsInMeeting(system, route, property)) throw new LostWay("The handlers do not repeat what the search met.");
    if (property.kind !== "sometimes")
      return verdicts.refuteProvisionally(property, yield* shortenViolation(system, route, property));
    checkOrderAlong(system, route, property);
    verdicts.decide(property, { verdict: "holds" });
  }

  private *walkTo(state: number): Task<RouteBuilder> {
    const { relation } = this.context;
    const { tree } = this.expansion;
    const walk = new RouteBuilder(relation.system, relation.reExpander());
    for (const next of tree.pathTo(state)) {
      walk.advance((packed) => tree.store.holds(next, packed, 0));
      yield;
    }
    return walk;
  }

  private rootsOf(properties: readonly SystemProperty[]): readonly number[] {
    const roots = this.context.relation.judgeRoots(properties.flatMap(({ conditions }) => conditions));
    if (!this.rootLists.has(roots.join())) this.rootLists.set(roots.join(), roots);
    return this.rootLists.get(roots.join()) ?? roots;
  }
}
