/** Says why a rule has no step in a state, from how far its run got and what it read. */
import { packetsIn, type Queue } from "../../model/cluster/queue.js";
import type { StateClass } from "../../model/cluster/time/state-class.js";
import { fieldNameOf } from "../../model/cluster/world.js";
import { lookUp, type State } from "../../model/concrete.js";
import { executeOnce } from "../../model/execute.js";
import { reasonGivenFor } from "../../model/live/guards.js";
import { type TestRead, testsIn } from "../../model/reads.js";
import { isCode, sourceOf } from "../../model/source/syntax.js";
import type { Rule, RuleKind, System } from "../../model/system.js";
import { counted, shortened } from "../../report/words/text.js";
import { withoutLoaderMarks } from "../../run/problem.js";
import { format } from "../../values/format.js";
import { isObject } from "../../values/plain.js";

const MOST_SOURCE = 400;
const MOST_FACT = 80;

/** These wait for a message, a crash, a partition or a pause. That there is none goes without saying. */
const WAITING: readonly RuleKind[] = ["deliver", "lose", "reset", "restart", "heal", "overdue", "resume"];

export interface Disabled {
  /** The action, delivery or fault, in words. */
  readonly rule: string;
  readonly reason: string;
  /** The source of the guard that is false. */
  readonly guard?: string;
  /** Parts of the state that the guard read, such as `client1.phase is waiting`. */
  readonly facts?: readonly string[];
}

export function whyNot(system: System, rule: Rule, state: State): Disabled | undefined {
  const { transaction } = executeOnce(system, rule, lookUp(state), [], { record: "flat" });
  const because = (reason: string): Disabled => ({ rule: rule.title, reason });
  const { code, culprit } = transaction;
  const reads = testsIn(transaction.reads);
  if (culprit !== undefined) return because(`${culprit} rules it out`);
  if (isCode(code)) {
    const given = reasonGivenFor(code);
    if (given !== undefined) return because(given);
    const guard = withoutLoaderMarks(sourceOf(code)).replace(/\s+/g, " ");
    const facts = [...new Set(reads.flatMap((read) => factsFrom(read, state, guard)))];
    return { ...because("its guard is false"), guard: shortened(guard, MOST_SOURCE), facts };
  }
  const last = reads.at(-1)?.slot;
  const [part, owner] = last?.path ?? [];
  if (part === "budget") return because("its budget is spent");
  if (WAITING.includes(rule.kind)) return undefined;
  if (last && part === "time") return because(timeReason(system, rule, state, lookUp(state)(last) as StateClass));
  if (part === "health") return because(`${owner} is down`);
  return because(part === "partition" ? "there is a partition already" : "it is not enabled");
}

function timeReason(system: System, { key: [, node], variant }: Rule, state: State, { running }: StateClass): string {
  if (system.picture(lookUp(state)).paused?.some((id) => id === node)) return `${node} is paused`;
  const timer = running.find((one) => one.kind === "timer" && one.node === node && one.name === variant);
  if (timer?.kind !== "timer") return "it is not running";
  const ahead = system.timing?.obstacleTo({ node: timer.node, name: timer.name, subject: timer.key }, lookUp(state));
  return `it is running, but ${ahead ?? "is not due"}`;
}

/** Of a value that was handed over whole, the fields that the guard's source names. */
function factsFrom({ slot, view }: TestRead, state: State, guard: string): string[] {
  const [part, id] = slot.path;
  const value = lookUp(state)(slot);
  if (part === "health") return value === "up" ? [] : [`${id} is down`];
  if (part === "link") {
    const count = packetsIn(value as Queue).length;
    return count === 0
      ? []
      : [`${counted(count, "message is", "messages are")} in flight from ${id} to ${slot.path[2]}`];
  }
  if (!isObject(value) || (part !== "node" && part !== "ghost" && part !== "state")) return [];
  const owner = { node: `${id}.`, ghost: "ghost.", state: "" }[part];
  const names = view ? [fieldNameOf(view)] : guard.split(/[^\p{ID_Continue}$]+/u);
  return Object.entries(value)
    .filter(([name]) => names.includes(name))
    .map(([name, field]) => `${owner}${name} is ${shortened(format(field), MOST_FACT)}`);
}
