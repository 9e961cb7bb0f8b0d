/** The steps that time brings: a timer fires; a node pauses, has something come due meanwhile, and resumes. */
import { budgetOf } from "../../action.js";
import { newStep, type NodeId, type TimerKey } from "../../step.js";
import type { Rule } from "../../system.js";
import type { Transaction } from "../../transaction.js";
import { begin, type FaultRule, targetsOf } from "../faults.js";
import type { LocalCode, Occasion } from "../reactions/local-code.js";
import { react } from "../reactions/reactions.js";
import type { AnyRole } from "../role.js";
import { StepRun } from "../step-run.js";
import type { ClusterNode, Topology } from "../topology.js";
import type { Countdown } from "./countdown.js";
import { pausesOf } from "./settings.js";
import { dueAt, dueKeys, type Timekeeper } from "./timekeeper.js";

export function timerAction(role: string, name: string): string {
  return `${role} timer ${name}`;
}

function pickFrom<Item>(transaction: Transaction, items: readonly Item[]): Item {
  return items[transaction.fork(items.length)];
}

/** A node that is down needs no test here: it has no timers. */
export function timerRules(topology: Topology, roleName: string, role: AnyRole): Rule[] {
  const { time } = topology;
  if (!time) return [];
  return Object.entries(role.timers ?? {}).flatMap(([name, handler]) => {
    const action = timerAction(roleName, name);
    const code: LocalCode<Occasion & { readonly peer?: TimerKey }> = {
      title: ({ node }) => `timer ${name} of ${node}`,
      handlerFor: () => handler,
      run(run, { node, peer: key }) {
        run.call(
          topology.node(node),
          (me, context) => role.timers?.[name](me, Object.assign(context, { key })),
          handler,
        );
        return true;
      },
    };
    return topology.ids(roleName).map((node): Rule => {
      const due = dueKeys({ node, name });
      return {
        kind: "timer",
        variant: name,
        action,
        key: [`timer ${name}`, node],
        title: code.title({ node }),
        run(transaction) {
          const keys = time.isPaused(transaction, node) ? [] : transaction.view(time.slot, due);
          if (keys.length === 0) return undefined;
          const key = pickFrom(transaction, keys);
          const run = new StepRun(topology, transaction, newStep("timer", name, action, { node, subject: key }));
          run.timing?.runOut("fire", { node, kind: "timer", name, key });
          react(run, code, { node, peer: key });
          return run.finish();
        },
      };
    });
  });
}

export function pauseRules(topology: Topology): FaultRule[] {
  const { time, plan, slots } = topology;
  const fault = pausesOf(plan);
  if (!time || !fault) return [];
  if (fault.longest !== undefined) time.scale.expectLimit(fault.longest, "faults.pauses.longest");
  const budget = budgetOf(slots, ["fault", "pauses"], fault.budget);
  const pause = (node: ClusterNode): FaultRule => ({
    kind: "pause",
    key: ["pause", node.id],
    title: `the pause of ${node.id}`,
    action: "pause",
    optional: true,
    run(transaction) {
      if (!budget.isLeft(transaction) || !topology.canAct(transaction, node)) return undefined;
      const run = begin(topology, transaction, "pause", { node: node.id });
      run.timing?.pause(node.id, fault.longest);
      budget.spend(transaction);
      return run.finish();
    },
  });
  return targetsOf(topology, fault, "pauses").flatMap((node) => [
    pause(node),
    overdueRule(topology, time, node.id),
    { ...resumeRule(topology, time, node.id), fair: fault.fair },
  ]);
}

/** Time cannot pass what is due. So at a paused node that is put aside, by a step of its own, until the node resumes. */
function overdueRule(topology: Topology, time: Timekeeper, node: NodeId): FaultRule {
  const due = dueAt(node);
  return {
    kind: "overdue",
    key: ["overdue", node],
    title: `what comes due in the pause of ${node}`,
    action: "pause",
    run(transaction) {
      const countdowns = time.isPaused(transaction, node) ? transaction.view(time.slot, due) : [];
      if (countdowns.length === 0) return undefined;
      const countdown = pickFrom(transaction, countdowns);
      const step = newStep("overdue", "overdue", "pause", { node, subject: subjectOf(countdown) });
      const run = new StepRun(topology, transaction, step);
      run.timing?.runOut("hold", countdown);
      return run.finish();
    },
  };
}

function subjectOf(countdown: Countdown): unknown {
  if (countdown.kind === "timer") return { timer: countdown.name, key: countdown.key };
  return countdown.kind === "message" && { from: countdown.from, channel: countdown.channel };
}

function resumeRule(topology: Topology, time: Timekeeper, node: NodeId): FaultRule {
  return {
    kind: "resume",
    key: ["resume", node],
    title: `the end of the pause of ${node}`,
    action: "resume",
    run(transaction) {
      if (!time.isPaused(transaction, node)) return undefined;
      const run = begin(topology, transaction, "resume", { node });
      run.timing?.resume(node);
      return run.finish();
    },
  };
}
