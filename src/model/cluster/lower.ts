import { AS_INSERTED } from "../../values/arrangement.js";
import type { Orders } from "../../values/places.js";
import { format } from "../../values/format.js";
import { snapshot } from "../../values/snapshot.js";
import { budgetOf, stepContext } from "../action.js";
import { assemble, type Declarations, type Mechanics } from "../declarations.js";
import { isLiveness } from "../properties.js";
import { anArray } from "../settings.js";
import { expectInPlace } from "../source/reassignment.js";
import { expectBoolean, SpecError } from "../spec-error.js";
import { isEventful, newStep, type NodeId } from "../step.js";
import type { LowerOptions, Rule, System } from "../system.js";
import type { ClusterPlan, Environment, EnvironmentAction, Roles } from "./config.js";
import { deliveryRule, handlerAction, handlersOf } from "./delivery.js";
import { loseRequestOrNot } from "./failed-call.js";
import { faultRules } from "./faults.js";
import { inFlightBound } from "./message-count.js";
import { DropAudit } from "./obsolete/audit.js";
import { Sweeper } from "./obsolete/sweeper.js";
import { Watchers } from "./obsolete/watchers.js";
import { premisesOf } from "./premises.js";
import { callsOf } from "./reactions/calls.js";
import type { LocalCode, Occasion } from "./reactions/local-code.js";
import { react } from "./reactions/reactions.js";
import type { AnyRole } from "./role.js";
import { capacityBound, StepRun } from "./step-run.js";
import { pauseRules, timerAction, timerRules } from "./time/rules.js";
import { assumptionsWith, needsRounds, timed } from "./time/timed-system.js";
import { Topology } from "./topology.js";
import { pictureOf, shownEnvelope, wholeState, worldOf, worldWith } from "./world.js";

export function lowerCluster(plan: ClusterPlan, declared: Declarations, orders: Orders, options: LowerOptions): System {
  const topology = new Topology(plan, orders, options, needsRounds(declared, options));
  const roles = Object.entries(plan.roles).filter(([name]) => topology.ids(name).length > 0) as [string, AnyRole][];
  const faults = [...faultRules(topology), ...pauseRules(topology)];
  const inbound = topology.nodes.flatMap((node) => topology.links.filter((link) => link.ends.to === node.id));
  const handlers = handlersOf(topology);
  const rules = [
    ...roles.flatMap(([name, role]) => nodeActionRules(topology, name, role)),
    ...inbound.map((link) => deliveryRule(topology, link, handlers)),
    ...roles.flatMap(([name, role]) => timerRules(topology, name, role)),
    ...[...plan.environment].flatMap(([name, action]) => environmentRules(topology, name, action)),
    ...faults,
  ];
  const withBudget = (actions: Iterable<[string, { budget?: number }]>): string[] =>
    [...actions].filter(([, action]) => action.budget !== 0).map(([name]) => name);
  const machinery = roles.flatMap(([, role]) => role.machinery ?? []);
  const actions = [
    ...roles.flatMap(([name, role]) => [
      ...withBudget(Object.entries(role.actions ?? {})).map((action) => `${name} ${action}`),
      ...Object.keys(role.on ?? {}).map((type) => handlerAction(name, type)),
      ...Object.keys(role.timers ?? {}).map((timer) => timerAction(name, timer)),
    ]),
    ...withBudget(plan.environment),
    ...faults.map((fault) => fault.action),
  ];
  for (const [, bound] of plan.nodeBounds) Object.keys(bound).forEach((role) => topology.ids(role));
  const { capacity, maxInFlight, obsolete, abandoned } = plan.network ?? {};
  const mechanics: Mechanics = {
    kind: "cluster",
    slots: topology.slots,
    start: startRule(topology),
    rules,
    actions: [...new Set(actions)].filter((action) => !machinery.some(({ unlisted }) => unlisted.includes(action))),
    symmetric: topology.symmetric,
    ids: topology.ids,
    bounds: [
      ...plan.nodeBounds.map(([name]) => name),
      ...machinery.flatMap(({ bounds }) => bounds),
      ...(capacity === undefined ? [] : [capacityBound(capacity)]),
      ...(maxInFlight === undefined ? [] : [inFlightBound(maxInFlight)]),
    ],
    implied: premisesOf(
      plan,
      [
        ...roles.flatMap(([name, role]) =>
          Object.entries(role.actions ?? {}).map(([action, options]) => [`${name} ${action}`, options] as const),
        ),
        ...plan.environment,
      ],
      topology.time ? assumptionsWith(topology.time, declared) : [],
    ),
    filteredFaults: [...new Set(faults.filter((fault) => fault.isFiltered).map((fault) => fault.action))],
    shownEnvelope: (envelope) => shownEnvelope(topology, envelope),
    world: (reader) => worldOf(topology, reader),
    picture: (reader) => pictureOf(topology, reader),
  };
  const mergedRoles = roles.filter(([, role]) => role.machinery?.isMerged).map(([name]) => name);
  const assembled = { ...assemble(mechanics, declared, options), mergedRoles };
  const system = topology.time ? timed(assembled, topology.time) : assembled;
  const { doubts } = options;
  // Delivering an obsolete message can be all that makes a run fair, so liveness needs them.
  if (!(obsolete ?? abandoned) || !doubts || doubts.keepsAll || system.properties.some(({ kind }) => isLiveness(kind)))
    return system;
  const watched = (steps: readonly Rule[]): readonly Rule[] =>
    assemble({ ...mechanics, rules: steps }, { ...declared, bounds: {}, fairness: {} }, options).rules;
  const sweeper = new Sweeper(topology, doubts, new DropAudit(topology, doubts, new Watchers(topology, watched)));
  topology.sweeper = sweeper;
  return { ...system, dropping: sweeper };
}

function startRule(topology: Topology): Rule {
  return {
    kind: "start",
    key: ["start"],
    title: "the start of the cluster",
    run(transaction) {
      const run = new StepRun(topology, transaction, newStep("start", "start", "start"));
      for (const node of topology.nodes) run.call(node, node.role.start ?? (() => undefined));
      if (isEventful(run.step)) return run.finish();
      run.timing?.commit();
      return run.step;
    },
  };
}

function nodeActionRules(topology: Topology, roleName: string, role: AnyRole): Rule[] {
  return Object.entries(role.actions ?? {}).flatMap(([name, action]) => {
    const label = `${roleName} ${name}`;
    const budget = budgetOf(topology.slots, [label], action.budget);
    const code = actionCode(topology, name, action);
    return topology.ids(roleName).flatMap((id) => {
      const node = topology.node(id);
      return (action.each ? itemsOf(label, action.each(node.identity)) : [id]).map((peer): Rule => ({
        kind: "action",
        variant: name,
        action: label,
        key: [`action ${name}`, id, peer],
        peer: action.each && peer,
        title: code.title({ node: id, peer }),
        optional: action.optional,
        fair: action.fair,
        run(transaction) {
          if (!budget.isLeft(transaction) || !topology.canAct(transaction, node)) return undefined;
          const about = { node: id, subject: action.each ? peer : undefined };
          const run = new StepRun(topology, transaction, newStep("action", name, label, about));
          if (!react(run, code, { node: id, peer })) return undefined;
          const failed = role.machinery?.failedCallIn(run.step);
          if (failed) loseRequestOrNot(run, id, failed);
          budget.spend(transaction);
          return run.finish();
        },
      }));
    });
  });
}

function actionCode(
  topology: Topology,
  name: string,
  action: NonNullable<AnyRole["actions"]>[string],
): LocalCode<Occasion & { readonly peer: NodeId }> {
  return {
    title: ({ node, peer }) => `action ${name}${action.each ? `(${peer})` : ""} of ${node}`,
    handlerFor: () => action.run,
    run(run, { node: id, peer }) {
      const node = topology.node(id);
      if (action.when) {
        run.transaction.enter(action.when);
        const verdict = action.when(
          run.handOver(wholeState(run.transaction, node)),
          Object.assign({ peer }, node.identity),
        );
        if (!expectBoolean(verdict, "its guard")) return false;
      }
      run.call(node, (draft, context) => action.run(draft, Object.assign(context, { peer })), action.run);
      return true;
    },
  };
}

function environmentRules(
  topology: Topology,
  name: string,
  action: EnvironmentAction<Roles, unknown, unknown, unknown>,
): Rule[] {
  const budget = budgetOf(topology.slots, ["environment", name], action.budget);
  const calls = callsOf(`environment action ${name}`);
  return snapshot(
    action.each ? itemsOf(name, action.each({ ids: topology.ids })) : [undefined],
    undefined,
    AS_INSERTED,
  ).map((subject) => ({
    kind: "environment",
    variant: name,
    key: [`environment ${name}`, subject],
    title: `environment action ${name}${action.each ? `(${format(snapshot(subject))})` : ""}`,
    optional: action.optional,
    fair: action.fair,
    run(transaction) {
      if (!budget.isLeft(transaction)) return undefined;
      transaction.enter(action.when);
      if (action.when && !expectBoolean(action.when(worldOf(topology, transaction.before), subject), "its guard"))
        return undefined;
      const run = new StepRun(topology, transaction, newStep("environment", name, name, { subject }));
      transaction.enter((transaction.handler = action.run));
      run.expectInPlace(action.run(environmentOf(run, calls), subject), topology.nodes);
      budget.spend(transaction);
      return run.finish();
    },
  }));
}

function itemsOf<Item>(action: string, items: readonly Item[]): readonly Item[] {
  anArray(items, `the result of "each" in ${action}`);
  return items;
}

function environmentOf(run: StepRun, calls: ReturnType<typeof callsOf>): Environment<Roles, unknown, unknown> {
  const { topology, transaction } = run;
  const powers: Pick<Environment<Roles, unknown, unknown>, "call" | "crash"> = {
    call(role, id, handler) {
      const node = topology.node(id, role);
      if (node.role.machinery)
        throw new SpecError(`${id} is a live node, which call cannot change. Give it an action.`);
      expectInPlace(handler);
      if (topology.canAct(transaction, node)) calls(run, node, handler as never);
    },
    crash(id, inFlight) {
      const node = topology.node(id);
      if (topology.isUp(transaction, node)) run.crash(node, "stopped", inFlight);
    },
  };
  return worldWith(topology, transaction, run.ghost, Object.assign(stepContext(transaction, run.step), powers));
}
