/** A run of a system on real values, recorded step by step. */
import assert from "node:assert";
import { lookUp, type Move, type Route, START, type State, type Successor } from "../model/concrete.js";
import { blame } from "../model/spec-error.js";
import type { StepRecord } from "../model/step.js";
import type { Picture, System } from "../model/system.js";
import { encodeInOrder } from "../values/encode.js";
import { changesBetween } from "./changes.js";
import { defined } from "./json.js";
import { handle, type Mail, NO_MAIL } from "./messages.js";
import type { Execution, TraceState, TraceStep } from "./trace.js";

/** A node of the tree of executions: where one stands after a step. Nodes link backwards, so that several continuations can share a past. */
export interface TraceNode {
  readonly previous?: TraceNode;
  readonly move: Move;
  readonly state: State;
  /** The conditions on steps that the step met. */
  readonly marks: readonly number[];
  readonly step: TraceStep;
  /** Kept only where the steps are to be given times. */
  readonly record?: StepRecord;
  readonly view: TraceState;
  readonly mail: Mail;
}

/** Records a successor that has a step. */
export function advance(system: System, previous: TraceNode | undefined, successor: Successor): TraceNode {
  assert(successor.step, "Only a successor with a step is recorded");
  const record = system.shown(successor.step);
  const picture = system.picture(lookUp(successor.state));
  const view = viewOf(system, picture, successor.state);
  const mail = handle(previous?.mail ?? NO_MAIL, record, picture.inFlight);
  const step: TraceStep = defined({
    kind: record.kind,
    name: record.name,
    node: record.node,
    subject: record.subject,
    caption: record.caption,
    rule: titleOf(system, successor.move.rule),
    delivered: mail.delivered,
    chosen: record.chosen,
    lost: mail.lost,
    timers: record.timers?.map((change) => defined(change)),
    sent: mail.sent,
    events: record.events.map(({ node, event }) => ({ ...defined({ node }), event })),
    changes: previous ? changesBetween(previous.view, view) : [],
    inFlight: mail.inFlight.map((message) => message.id),
  });
  const { move, state, transaction } = successor;
  return {
    previous,
    move,
    state,
    marks: transaction.marks,
    step,
    record: system.timing && successor.step,
    view,
    mail: { sentSoFar: mail.sentSoFar, inFlight: mail.inFlight },
  };
}

function titleOf(system: System, rule: number): string {
  return (rule === START ? system.start : system.rules[rule]).title;
}

/** The nodes from the start to this one. */
export function trailTo(last: TraceNode | undefined): TraceNode[] {
  const trail: TraceNode[] = [];
  for (let traceNode = last; traceNode; traceNode = traceNode.previous) trail.push(traceNode);
  return trail.reverse();
}

export function routeTo(last: TraceNode): Route {
  const [start, ...moves] = trailTo(last).map(({ move }) => move);
  return { start: start.choices, moves };
}

export function executionOf(system: System, trail: readonly TraceNode[]): Execution {
  const times = system.timing?.timesOf(trail.flatMap(({ record }) => record ?? []));
  return {
    model: system.kind,
    nodes: system.picture(lookUp([])).nodes.map(({ id, role }) => ({ id, role })),
    initial: trail[0]?.view ?? {},
    steps: trail.map(({ step }, at) => (times ? { ...step, time: times[at] } : step)),
  };
}

/** Equal for two states exactly when they are the same state. */
export function keyOf(state: State): string {
  return state.map(encodeOnce).join();
}

const encodings = new WeakMap<object, string>();

/** Slots hold frozen values, and most of them pass through a step untouched. */
function encodeOnce(value: unknown): string {
  if (typeof value !== "object" || value === null) return encodeInOrder(value);
  let encoding = encodings.get(value);
  if (encoding === undefined) encodings.set(value, (encoding = encodeInOrder(value)));
  return encoding;
}

function viewOf(system: System, picture: Picture, state: State): TraceState {
  const figures = figuresOf(system, state);
  const shared = { figures: Object.keys(figures).length > 0 ? figures : undefined };
  if (system.kind === "machine") return defined({ state: picture.state, ...shared });
  return defined({
    nodes: Object.fromEntries(picture.nodes.map((node) => [node.id, node.state as Record<string, unknown>])),
    down: picture.nodes.filter((node) => !node.up).map((node) => node.id),
    paused: picture.paused,
    partition: picture.partition,
    ghost: picture.ghost,
    ...shared,
  });
}

function figuresOf(system: System, state: State): Record<string, unknown> {
  try {
    return system.figures(lookUp(state));
  } catch (thrown) {
    throw blame("a figure", thrown);
  }
}
