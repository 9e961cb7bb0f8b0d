import type { PropertyKind } from "../../model/properties.js";
import { isWayOn } from "../../model/standstill.js";
import type { SystemProperty } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import { fractions } from "../../values/scramble.js";
import { neverJudged, neverPossible } from "../vacuity.js";
import type { Ruling } from "../verdicts.js";
import { EMPTY } from "./diagrams/nodes.js";
import { Judge } from "./judge.js";
import type { KnownLeaf } from "./relation/cases.js";
import { Preimages } from "./relation/preimages.js";
import { failureAt, walkTo } from "./routes.js";
import { checkJudge } from "./self-check.js";
import type { Space } from "./space.js";

/** Where a system comes to rest: in the sets of states that no step leaves, of those that count as a way on. */
export class RestingStates {
  private constructor(
    private readonly space: Space,
    private readonly steps: Preimages,
    /** The states with no way on, and those in which one is cut. */
    private readonly still: number,
    private readonly cut: number,
    /** The states that can reach none of those. Each is in a resting set that circles, or on the way to one. */
    private readonly circling: number,
  ) {}

  static *of(space: Space, kind: PropertyKind): Task<RestingStates> {
    const { sets, reached } = space;
    const { rules } = space.relation.system;
    function* backward(pick: Parameters<Space["relationOf"]>[0]): Task<Preimages> {
      const counts = ({ label }: KnownLeaf): boolean => isWayOn(kind, rules[label.rule]);
      return new Preimages(sets, yield* space.relationOf((leaf) => counts(leaf) && pick(leaf)));
    }
    const steps = yield* backward(({ step }) => step);
    const moving = yield* (yield* backward(({ step, guard }) => step && guard)).before(reached, reached);
    const cuts = yield* backward(({ label, guard }) => label.cutBy !== undefined && guard);
    const cut = yield* cuts.before(reached, reached);
    const ends = yield* sets.paced(() => sets.union(cut, sets.without(reached, moving)));
    const ending = yield* steps.reaching(ends, reached);
    const [still, circling] = yield* sets.paced(() => [sets.without(ends, cut), sets.without(reached, ending)]);
    return new RestingStates(space, steps, still, cut, circling);
  }

  *judgeQuiescence(property: SystemProperty): Task<Ruling> {
    const { space, still, circling } = this;
    const [condition] = property.conditions;
    if (still === EMPTY && circling === EMPTY) return { verdict: "undecided", failure: neverJudged(property) };

    const whenStill = new Judge(space, condition, still);
    yield* whenStill.run();
    if (whenStill.fault) return yield* this.failing(property, whenStill.fault);
    // The predicate need only make sense at rest, so an error on the way there is none.
    const whenCircling = new Judge(space, condition, circling, true);
    yield* whenCircling.run();
    const throwing = yield* this.someAtRest(yield* whenCircling.statesThat("make it throw"));
    if (whenCircling.fault && throwing !== EMPTY)
      return yield* this.failing(property, { ...whenCircling.fault, ids: space.firstOf(throwing) });

    const failing = whenStill.isMet
      ? yield* whenStill.statesThat("meet it")
      : yield* this.someAtRest(yield* whenCircling.statesThat("meet it"));
    if (failing !== EMPTY) return yield* this.brokenIn(failing);
    yield* checkJudge(space, condition, still);
    return { verdict: "holds" };
  }

  *judgePossibility(property: SystemProperty): Task<Ruling> {
    const { space } = this;
    const { sets, reached } = space;
    const [condition] = property.conditions;
    const judge = new Judge(space, condition, reached);
    yield* judge.run();
    if (judge.fault) return yield* this.failing(property, judge.fault);
    const unmet = judge.isMet ? yield* judge.statesThat("meet it") : EMPTY;
    const goal = yield* sets.paced(() => sets.without(reached, unmet));
    const unable = yield* this.unableToReach(goal, reached);
    const lost = yield* this.unableToReach(yield* sets.paced(() => sets.intersection(this.cut, unable)), unable);
    if (lost !== EMPTY) {
      // No step leaves these, so if none of them is still, they all circle.
      const stuck = yield* sets.paced(() => sets.intersection(lost, this.still));
      return yield* this.brokenIn(stuck === EMPTY ? yield* this.someAtRest(lost) : stuck);
    }
    if (goal === EMPTY) return { verdict: "undecided", failure: neverPossible(property) };
    yield* checkJudge(space, condition, goal);
    const endsAtBound = unable === EMPTY ? 0 : yield* sets.paced(() => space.census.sizeOf(unable));
    return { verdict: "holds", endsAtBound };
  }

  private *brokenIn(resting: number): Task<Ruling> {
    const { route } = yield* walkTo(this.space, resting);
    return { verdict: "violated", route, mayBeLonger: true, isRestUnlisted: true };
  }

  private *failing(property: SystemProperty, { ids, error }: NonNullable<Judge["fault"]>): Task<Ruling> {
    return { verdict: "undecided", failure: yield* failureAt(this.space, ids, error, property) };
  }

  /** Those of these circling states that lie in one resting set. It is empty only if none of them is at rest. */
  private *someAtRest(states: number): Task<number> {
    if (states === EMPTY) return EMPTY;
    const { space, steps } = this;
    const { sets, census } = space;
    const fraction = fractions(1);
    // No step leaves it, and each resting set in it holds one of the states.
    let within = yield* this.boundFor(states, this.circling);
    // The first candidate tends to be the nearest. Later ones are drawn, which leaves a long way in few tries.
    for (let tries = 0; within !== EMPTY; tries++) {
      const drawn = yield* sets.paced(() => {
        const candidates = sets.intersection(within, states);
        return sets.of(tries === 0 ? sets.first(candidates) : census.draw(candidates, fraction));
      });
      const ahead = yield* space.reachedFrom(drawn, steps.relation);
      within = yield* this.unableToReach(drawn, ahead);
      if (within === EMPTY) return yield* sets.paced(() => sets.intersection(ahead, states));
    }
    return EMPTY;
  }

  /** The states from which one of the targets can always still be reached. There are some just if a target is at rest. */
  private *boundFor(targets: number, within: number): Task<number> {
    return yield* this.unableToReach(yield* this.unableToReach(targets, within), within);
  }

  private *unableToReach(targets: number, within: number): Task<number> {
    const { sets } = this.space;
    const able = yield* this.steps.reaching(targets, within);
    return yield* sets.paced(() => sets.without(within, able));
  }
}
