import type { SystemProperty } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import { fractions } from "../../values/scramble.js";
import type { Failure, Finding } from "../checker.js";
import { neverJudged } from "../vacuity.js";
import { EMPTY } from "./diagrams/nodes.js";
import { Judge } from "./judge.js";
import type { KnownLeaf } from "./relation/cases.js";
import { Preimages } from "./relation/preimages.js";
import { failureAt, walkTo } from "./routes.js";
import { checkJudge } from "./self-check.js";
import type { Space } from "./space.js";

/** Where a system comes to rest: in the sets of states that no step leaves, other than an optional one. */
export class RestingStates {
  private constructor(
    private readonly space: Space,
    private readonly steps: Preimages,
    /** The states with no step that must happen. */
    private readonly still: number,
    /** The states that can reach neither those nor a cut. Each is in a resting set that circles, or on the way to one. */
    private readonly circling: number,
  ) {}

  static *of(space: Space): Task<RestingStates> {
    const { sets, reached } = space;
    const { rules } = space.relation.system;
    function* backward(pick: Parameters<Space["relationOf"]>[0]): Task<Preimages> {
      const mustHappen = ({ label }: KnownLeaf): boolean => !rules[label.rule].optional;
      return new Preimages(sets, yield* space.relationOf((leaf) => mustHappen(leaf) && pick(leaf)));
    }
    const steps = yield* backward(({ step }) => step);
    const moving = yield* (yield* backward(({ step, guard }) => step && guard)).before(reached, reached);
    const cuts = yield* backward(({ label, guard }) => label.cutBy !== undefined && guard);
    const cut = yield* cuts.before(reached, reached);
    const ends = yield* sets.paced(() => sets.union(cut, sets.without(reached, moving)));
    const ending = yield* steps.reaching(ends, reached);
    const [still, circling] = yield* sets.paced(() => [sets.without(ends, cut), sets.without(reached, ending)]);
    return new RestingStates(space, steps, still, circling);
  }

  *judge(property: SystemProperty): Task<Omit<Finding, "name"> | Failure> {
    const { space, still, circling } = this;
    const [condition] = property.conditions;
    if (still === EMPTY && circling === EMPTY) return neverJudged(property);

    const whenStill = new Judge(space, condition, still);
    yield* whenStill.run();
    if (whenStill.fault) return yield* failureAt(space, whenStill.fault.ids, whenStill.fault.error, property);
    // The predicate need only make sense at rest, so an error on the way there is none.
    const whenCircling = new Judge(space, condition, circling, true);
    yield* whenCircling.run();
    const throwing = yield* this.someAtRest(yield* whenCircling.statesThat("make it throw"));
    if (whenCircling.fault && throwing !== EMPTY)
      return yield* failureAt(space, space.firstOf(throwing), whenCircling.fault.error, property);

    const failing = whenStill.isMet
      ? yield* whenStill.statesThat("meet it")
      : yield* this.someAtRest(yield* whenCircling.statesThat("meet it"));
    if (failing !== EMPTY)
      return {
        verdict: "violated",
        route: (yield* walkTo(space, failing)).route,
        mayBeLonger: true,
        isRestUnlisted: true,
      };
    yield* checkJudge(space, condition, still);
    return { verdict: "holds" };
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
