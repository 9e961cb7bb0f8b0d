/** Vacuity detection: a check that the assumptions and bounds have left no step to take has tested nothing. */
import { SpecError } from "../model/spec-error.js";
import type { RuleKind, SystemProperty } from "../model/system.js";
import type { Task } from "../runtime/task.js";
import type { TransitionRelation } from "../tables/index.js";
import { format } from "../values/format.js";
import type { Failure } from "./checker.js";

/** Faults, and the recovery from them, can go on in a system that does nothing. */
const IS_PROTOCOL: Record<RuleKind, boolean> = {
  action: true,
  deliver: true,
  timer: true,
  environment: true,
  lose: false,
  reset: false,
  crash: false,
  restart: false,
  partition: false,
  heal: false,
  pause: false,
  overdue: false,
  resume: false,
  start: false,
  judge: false,
};

type MoveTest = (rules: readonly number[]) => Task<boolean>;

/** The failure of a search that has seen every state and tested nothing. */
export function* vacuityOf(
  relation: TransitionRelation,
  undecided: readonly SystemProperty[],
  counts: ArrayLike<number>,
  someStepMoves: MoveTest,
): Task<Failure | undefined> {
  return (yield* blockageOf(relation, counts, someStepMoves)) ?? unansweredIn(relation, undecided, counts);
}

/**
 * The failure, if steps of the protocol were removed or cut and none is left that changes a state. If only faults were,
 * any step will do. `someStepMoves` is asked about rules by their indexes in `System.rules`.
 */
export function* blockageOf(
  { system, labels }: TransitionRelation,
  counts: ArrayLike<number>,
  someStepMoves: MoveTest,
): Task<Failure | undefined> {
  const removals = [...system.removedBy].flatMap(([kind, names]) =>
    Array.from(names, (name) => ({ kind, by: `the assumption "${name}"` })),
  );
  const cuts = labels.flatMap(({ index, rule, cutBy }) =>
    cutBy !== undefined && counts[index] > 0 ? { kind: system.rules[rule].kind, by: `the bound "${cutBy}"` } : [],
  );
  const blocked = [...removals, ...cuts];
  if (blocked.length === 0) return undefined;
  const isAboutProtocol = blocked.some(({ kind }) => IS_PROTOCOL[kind]);
  const matters = ({ kind }: { kind: RuleKind }): boolean => IS_PROTOCOL[kind] || !isAboutProtocol;
  if (yield* someStepMoves(system.rules.flatMap((rule, index) => (matters(rule) ? index : [])))) return undefined;

  const culprits = [...new Set(blocked.filter(matters).map(({ by }) => by))].sort();
  const remedies = [
    ...(removals.some(matters) ? ["An assumption must return true for each step that can happen."] : []),
    ...(cuts.some(matters) ? ["A bound must leave room for a first step."] : []),
  ];
  const steps = isAboutProtocol && !system.rules.every(matters) ? "every step but the faults" : "every step";
  const cause = `${culprits.join(" and ")} ${culprits.length === 1 ? "removes" : "remove"} ${steps}`;
  return { error: new SpecError(`Nothing was tested: ${cause}. ${remedies.join(" ")}`) };
}

/** A property about calls says nothing of a system in which none ever returns a result. */
function unansweredIn(
  { system, labels, starts }: TransitionRelation,
  undecided: readonly SystemProperty[],
  counts: ArrayLike<number>,
): Failure | undefined {
  const isMet = (mark: number): boolean =>
    labels.some(({ index, marks }) => counts[index] > 0 && marks.includes(mark)) ||
    starts.some(({ label }) => label?.marks.includes(mark));
  const idle = undecided.find(({ calls }) => calls && !isMet(calls.answerMark));
  if (!idle || system.startsMidway) return undefined;
  const remedy = "A client emits { call: ... } when it makes one, and { returns: ... } when it has the answer.";
  return { error: new SpecError(`${nameInErrors(idle)} was never judged: no call ever returns a result. ${remedy}`) };
}

/** For a property about rest, in a system that has no resting state. */
export function neverJudged(property: SystemProperty): Failure {
  const cause = `${nameInErrors(property)} was never judged: every run is cut by a bound before it comes to rest.`;
  return {
    error: new SpecError(`${cause} Raise the bound, or mark the action that keeps the system going as optional.`),
  };
}

/** For `alwaysPossible`, if every state can reach a bound and none meets the goal. */
export function neverPossible(property: SystemProperty): Failure {
  const cause = "no state within the bounds satisfies it, and every run can go on to one of them";
  return { error: new SpecError(`${nameInErrors(property)} was never judged: ${cause}. Raise the bound.`) };
}

export function nameInErrors({ name, item }: SystemProperty): string {
  return `Property "${name}"${item === undefined ? "" : `, for ${format(item)},`}`;
}
