/** Before any property is said to hold, the set of states is checked in ways that owe nothing to how it was found. */
import assert from "node:assert";
import { initialStates, meets, type State, successors } from "../../model/concrete.js";
import type { Condition } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import { fractions } from "../../values/scramble.js";
import { EMPTY } from "./diagrams/nodes.js";
import { isClosedUnder, Tally } from "./relation/images.js";
import type { Space } from "./space.js";

/** One more state is drawn for every so much work that the search has done. */
const WORK_PER_DRAW = 2_000_000;
const RUNS_PER_LESSON = 5;

const fault = (what: string): string => `The symbolic search failed its own check: ${what}. This is a bug in everyrun.`;

/** `unmet` are the conditions that no state or step was found to meet. Throws a `SpecError` if the spec is to blame. */
export function* checkReached(space: Space, unmet: readonly Condition[]): Task {
  const { sets, trees, cases, reached } = space;
  const { system } = space.relation;
  const isMember = (state: State): boolean => space.has(reached, trees.idsOf(state));
  assert(
    initialStates(system).every(({ step, state }) => !step || isMember(state)),
    fault("an initial state is missing"),
  );
  assert((yield* new Tally(sets, space.census).of(reached, cases.gaps)) === 0, fault("a step was never learned"));
  assert(yield* isClosedUnder(sets, reached, cases.steps), fault("a step leads out of the set"));

  yield* onDrawnStates(space, reached, [...system.rules.keys()], (state) => {
    for (const { step, error, transaction, state: next } of successors(system, state)) {
      if (error) throw error;
      assert(isMember(next), fault("a handler leads out of the set"));
      assert(!step || !unmet.some(({ mark }) => transaction.marks.includes(mark)), fault("a step was misjudged"));
    }
  });
  for (const condition of unmet) if (condition.judge) yield* checkJudge(space, condition, reached);
}

/** For a set in which no state was found to meet the condition. */
export function* checkJudge(space: Space, condition: Condition, set: number): Task {
  yield* onDrawnStates(space, set, [space.trees.judgeOf(condition)], (state) =>
    assert(!meets(space.relation.system, state, condition), fault("a state was misjudged")),
  );
}

/** For a state that was found to meet the condition, or to have a step that does. */
export function checkWitness({ relation: { system }, trees }: Space, condition: Condition, ids: Int32Array): void {
  const state = trees.stateOf(ids);
  const isMet = condition.judge
    ? meets(system, state, condition)
    : [...successors(system, state)].some(
        ({ step, transaction }) => step && transaction.marks.includes(condition.mark),
      );
  if (!isMet) trees.audit(condition.judge ? [trees.judgeOf(condition)] : [...system.rules.keys()], ids);
  assert(isMet, fault("a witness was misjudged"));
}

/** The audit goes first, since it can tell when a difference is the spec's fault. */
function* onDrawnStates(space: Space, set: number, rules: readonly number[], check: (state: State) => void): Task {
  if (set === EMPTY) return;
  const { sets, trees, census } = space;
  const { effort } = sets;
  const draws = space.tuning.drawnStates + Math.floor(effort.done / WORK_PER_DRAW);
  const size = yield* sets.paced(() => census.sizeOf(set));
  const fraction = fractions(1);
  // A small set is gone through in full.
  for (let left = set, drawn = 0; drawn < Math.min(draws, size); drawn++) {
    const vector = census.draw(left, fraction);
    if (size <= draws) left = sets.without(left, sets.of(vector));
    const ids = (space.running = space.levels.idsOf(vector));
    trees.audit(rules, ids);
    check(trees.stateOf(ids));
    space.running = undefined;
    effort.addLessons(Math.ceil(rules.length / RUNS_PER_LESSON));
    if (effort.isPauseDue) yield* effort.pause();
  }
}
