import type { SystemProperty } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import type { Ruling } from "../verdicts.js";
import { Judge } from "./judge.js";
import type { KnownLeaf } from "./relation/cases.js";
import { type Cube, withClause } from "./relation/clause.js";
import { Preimages } from "./relation/preimages.js";
import { failureAt, routeToViolation } from "./routes.js";
import { checkJudge } from "./self-check.js";
import type { Space } from "./space.js";

/** Judges `noDeadlock` in a complete space. */
export function* judgeDeadlocks(space: Space, property: SystemProperty): Task<Ruling> {
  const { sets, reached } = space;
  const { rules } = space.relation.system;
  const guards = yield* space.relationOfAll((leaf) => (rules[leaf.label.rule].optional ? [] : waysOnBy(leaf)));
  const moving = yield* new Preimages(sets, guards).before(reached, reached);
  const stuck = yield* sets.paced(() => sets.without(reached, moving));
  const [condition] = property.conditions;
  const judge = new Judge(space, condition, stuck);
  yield* judge.run();
  if (judge.fault)
    return { verdict: "undecided", failure: yield* failureAt(space, judge.fault.ids, judge.fault.error, property) };
  if (judge.isMet)
    return { verdict: "violated", route: yield* routeToViolation(space, judge.example(), property), mayBeLonger: true };
  yield* checkJudge(space, condition, stuck);
  return { verdict: "holds" };
}

/** The states in which a leaf is cut or changes something. A write may put back what was there. */
function waysOnBy({ label, guard, step = [] }: KnownLeaf): Cube[] {
  const writing = step.filter((clause) => clause.writes);
  if (label.cutBy !== undefined || writing.some((clause) => clause.alwaysChanges)) return [guard];
  return writing.map((clause) => withClause(guard, clause.changing()));
}
