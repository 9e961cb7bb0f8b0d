/** Lowers live roles to plain ones, so that no strategy has to know of them. */
import { format } from "../../values/format.js";
import { toJson } from "../../values/json.js";
import type { ClusterPlan, Placement } from "../cluster/config.js";
import { type AnyRole, type Machinery, ROLE } from "../cluster/role.js";
import { isTimed } from "../cluster/time/settings.js";
import { hasBudget, idsFor, type NodeState } from "../cluster/topology.js";
import { SpecError } from "../spec-error.js";
import type { NodeId } from "../step.js";
import { isRemoteReply, REPLY } from "./calls.js";
import { withReason } from "./guards.js";
import type { PendingCall, Replayer } from "./history.js";
import { type LiveDefinition, liveDefinitionOf } from "./live.js";
import { inputBound, LIFE, LiveHandlers, PAST, type LiveSurroundings } from "./node.js";
import { TIMER, TIMER_KINDS, timerAsAction, timerFiredIn, timersWithLengths } from "./timers.js";
import { liveTimerText, NO_CLOCK_IN_TIME } from "./words.js";

type Action = NonNullable<AnyRole["actions"]>[string];
type Handler = NonNullable<NonNullable<AnyRole["on"]>[string]>;
type NodeOf = (id: NodeId) => LiveHandlers;

const FAILED_CALL = "failed call";

export function withPlainRoles(plan: ClusterPlan, replayer: Replayer): ClusterPlan {
  const placements = Object.entries(plan.roles);
  const members = Object.fromEntries(placements.map(([name, placement]) => [name, idsFor(name, placement)]));
  const roles: Record<string, Placement> = {};
  const surroundings: LiveSurroundings = {
    replayer,
    canRestart: hasBudget(plan.faults?.restarts),
    methodsOf(id) {
      const name = Object.keys(members).find((role) => members[role].includes(id));
      return name === undefined
        ? undefined
        : Object.keys((roles[name] as AnyRole).on ?? {}).filter((type) => type !== REPLY);
    },
  };
  const setting = { members, repliesRepeat: plan.network?.order === "duplicating", isTimed: isTimed(plan) };
  for (const [role, placement] of placements) {
    const definition = liveDefinitionOf(placement);
    roles[role] = placement;
    if (!definition || members[role].length === 0) continue;
    const stray = Object.keys(ROLE).find((key) => key !== "init" && key in placement);
    if (stray) throw new SpecError(`"${role}" is a live role, and cannot be given "${stray}" as a plain one can.`);
    if (setting.isTimed && definition.elapsed)
      throw new SpecError(`"${role}" has elapsed, but the cluster keeps time. ${NO_CLOCK_IN_TIME}`, {
        code: definition.setUp,
      });
    const nodes = members[role].map((self) => new LiveHandlers({ role, self, ...setting }, definition, surroundings));
    for (const node of nodes) nodes[0].expectSurface(node.surface);
    roles[role] = { ...placement, ...plainRole(role, definition, (id) => nodes[members[role].indexOf(id)], nodes[0]) };
  }
  // A fingerprint stands for a history only once the search has met it, which a mirror image need not have been.
  const hasFingerprint = Object.values(roles).some((role) => (role as AnyRole).machinery?.isMerged);
  if (hasFingerprint) for (const [name, role] of Object.entries(roles)) roles[name] = { ...role, symmetric: false };
  return { ...plan, roles };
}

function plainRole(
  name: string,
  definition: LiveDefinition,
  nodeOf: NodeOf,
  { surface, identity }: LiveHandlers,
): AnyRole {
  const { disk, failedCalls = 0, maxInputs, setUp } = definition;
  if (surface.hasFingerprint && maxInputs !== undefined)
    throw new SpecError(
      `"${name}" has both a fingerprint and maxInputs. Keep the first, and bound its view with .bounds().`,
      { code: setUp },
    );
  const taken = [TIMER, FAILED_CALL].find((action) => Object.hasOwn(surface.actions, action));
  if (taken)
    throw new SpecError(`"${name}" has an action named "${taken}", as one of the checker's is. Rename it.`, {
      code: setUp,
    });

  const receive: Handler = (me, message, context) => {
    const { self, from, channel } = context;
    const { uncaught, calls } = nodeOf(self).standingOf(me);
    const isAwaited = (): boolean =>
      isRemoteReply(message) && calls.some(({ call, to }) => call === message.call && to === from);
    if (uncaught !== undefined || (isRemoteReply(message) && !isAwaited())) return;
    if (message.type === REPLY && !isRemoteReply(message) && !surface.handles.includes(REPLY))
      throw new SpecError(`${self} has no handler for a message of type ${REPLY}. Add one under "on".`);
    nodeOf(self).take(me, { kind: "message", from, channel, message: toJson(message) }, context);
  };
  const start: AnyRole["start"] = (me, context) => nodeOf(context.self).start(me, context);
  const commands = Object.entries(surface.actions).map(([action, options]): [string, Action] => [
    action,
    {
      ...options,
      when: withReason("its guard is false", (me, { self }) => nodeOf(self).standingOf(me).enabled.includes(action)),
      run: (me, context) => nodeOf(context.self).take(me, { kind: "action", name: action }, context),
    },
  ]);
  return {
    init: ({ self }) => nodeOf(self).initialState(),
    durable: disk === undefined ? [LIFE] : ["disk", LIFE],
    start,
    recover: start,
    on: Object.fromEntries([...surface.handles, ...surface.serves, REPLY].map((type) => [type, receive])),
    actions: {
      ...Object.fromEntries(commands),
      ...(!identity.isTimed && { [TIMER]: timerAsAction(nodeOf) }),
      ...(failedCalls > 0 && { [FAILED_CALL]: failureAction(nodeOf, failedCalls) }),
    },
    timers: identity.isTimed ? timersWithLengths(nodeOf) : undefined,
    machinery: machineryOf(name, definition, nodeOf, surface.hasFingerprint),
  };
}

function failureAction(nodeOf: NodeOf, budget: number): Action {
  return {
    budget,
    optional: true,
    when: withReason(
      "no call is waiting for its answer",
      (me, { self }) => nodeOf(self).standingOf(me).calls.length > 0,
    ),
    run(me, context) {
      const { calls } = nodeOf(context.self).standingOf(me);
      const call = context.choose(calls.map(({ call }) => call));
      const at = calls.findIndex((one) => one.call === call);
      // The one option tells the cluster on which link to look for the request.
      context.choose([calls[at].to]);
      nodeOf(context.self).take(me, { kind: "failure", at }, context);
    },
  };
}

function machineryOf(
  name: string,
  { maxInputs, elapsed, failedCalls }: LiveDefinition,
  nodeOf: NodeOf,
  isMerged: boolean,
): Machinery {
  const failureText = ({ to, method }: PendingCall): string => `the call to ${to}.${method} fails`;
  return {
    isMerged,
    hiddenFields: [PAST, LIFE],
    unlisted: [TIMER, ...TIMER_KINDS.map((kind) => `timer ${kind}`), `on ${REPLY}`].map(
      (action) => `${name} ${action}`,
    ),
    bounds: maxInputs === undefined ? [] : [inputBound(name, maxInputs)],
    faults: failedCalls ? ["failed calls"] : [],
    assumptions: [
      "live code takes no time, draws one fixed random sequence, and runs microtasks in Node's order",
      ...(elapsed
        ? [`besides its timers, ${elapsed.join(" or ")} ms pass before a step of ${name} reads the clock`]
        : []),
      ...(isMerged ? [`${name} is decided by its fingerprint, as far as the audit can tell`] : []),
    ],
    failedCallIn: ({ name, chosen: [call, to] }) => (name === FAILED_CALL ? [to as NodeId, call as string] : undefined),
    captionOf(step, before: Readonly<NodeState>) {
      const { timers, calls } = nodeOf(step.node as NodeId).standingOf(before);
      const timer = timerFiredIn(step, timers);
      if (!timer && step.name !== FAILED_CALL) return undefined;
      const failed = calls.find(({ call }) => call === step.chosen[0]) as PendingCall;
      const what = timer ? liveTimerText(timer) : failureText(failed);
      const choices = step.chosen.slice(step.kind === "timer" ? 0 : timer ? 1 : 2);
      return choices.length > 0 ? `${what}, choosing ${choices.map(format).join(", then ")}` : what;
    },
  };
}
