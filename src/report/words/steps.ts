/** A step as a sentence, and what came of it as a list. */
import assert from "node:assert";
import { isPartOfCall, isRemoteCall, isRemoteReply } from "../../model/live/calls.js";
import type { Link, NodeId, TimerChange } from "../../model/step.js";
import { typeOf } from "../../trace/messages.js";
import type { Change, Happening, TraceMessage, TraceState, TraceStep } from "../../trace/trace.js";
import { format } from "../../values/format.js";
import { groupBy } from "./text.js";
import { changeText, fieldTexts, labelOf } from "./values.js";

const MAX_MENTION = 90;

export interface EffectLine {
  readonly kind: "change" | "event" | "send" | "loss" | "fault" | "ghost" | "figure";
  /** Whose it is, when that is neither the node that took the step nor the step's subject. */
  readonly owner?: string;
  /** Short phrases that belong on one line. */
  readonly phrases: readonly string[];
}

export const WHY_DROPPED: Readonly<Record<NonNullable<TraceMessage["dropped"]>, string>> = {
  down: "lost: the receiver is down",
  partition: "lost in the partition",
  coalesced: "not sent: one is already in flight",
  duplicate: "already in flight",
};

export function channelText({ channel }: Link): string {
  return channel === "main" ? "" : ` on ${channel}`;
}

function linkText(link: Link): string {
  return `from ${link.from} to ${link.to}${channelText(link)}`;
}

/** A long message is spelled out only where it is sent. */
function mention(message: TraceMessage): string {
  const label = labelOf(message.message);
  if (label.length <= MAX_MENTION) return label;
  return isPartOfCall(message.message) ? `${label.slice(0, MAX_MENTION)}…` : `${typeOf(message)} {…}`;
}

function messageText(message: TraceMessage): string {
  return `${mention(message)} ${linkText(message)}`;
}

/** Without the fields of a delivered message. */
export function briefHeadline(step: Happening): string {
  const { delivered } = step;
  if (!delivered) return headline(step);
  return deliveryText(delivered, isPartOfCall(delivered.message) ? mention(delivered) : step.name);
}

function deliveryText({ from, to, message }: TraceMessage, label: string): string {
  if (isRemoteCall(message)) return `${to} runs ${label} for ${from}`;
  return isRemoteReply(message) ? `${to} hears from ${from}: ${label}` : `${to} receives ${label} from ${from}`;
}

export function sidesText(sides: Iterable<Iterable<NodeId>>): string {
  return Array.from(sides, (side) => [...side].join(", ")).join(" | ");
}

/** `timeout`, or `gossip(node1, node2)` */
function actionText({ name, subject }: Pick<Happening, "name" | "subject">): string {
  if (subject === undefined) return name;
  return `${name}${name.includes(" ") ? " " : ""}(${format(subject).replace(/^\[(.*)\]$|^\{(.*)\}$/s, "$1$2")})`;
}

export function headline(step: Happening): string {
  if (step.caption !== undefined) return `${step.node}: ${step.caption}`;
  const choices = step.chosen.length > 0 ? `, choosing ${step.chosen.map(format).join(", then ")}` : "";
  return plainHeadline(step) + choices;
}

function plainHeadline(step: Happening): string {
  const { node, subject, delivered } = step;
  switch (step.kind) {
    case "deliver":
      assert(delivered, "A delivery has a message");
      return deliveryText(delivered, mention(delivered)) + channelText(delivered);
    case "start":
      return "start";
    case "lose":
      return `the network loses ${step.lost.map(messageText).join()}`;
    case "reset":
      return `the connection ${linkText(subject as Link)} is reset`;
    case "crash":
      return `${node} crashes${subject === "stopped" ? " for good" : ""}`;
    case "restart":
      return `${node} restarts`;
    case "partition":
      return `the network splits into ${sidesText(subject as NodeId[][])}`;
    case "heal":
      return "the partition heals";
    case "timer":
      return `${node}: timer ${actionText(step)} fires`;
    case "pause":
      return `${node} is paused`;
    case "overdue":
      return `${node} is still paused when ${overdueText(subject)}`;
    case "resume":
      return `${node} resumes`;
    case "action":
    case "environment":
      return node === undefined ? actionText(step) : `${node}: ${actionText(step)}`;
  }
}

function overdueText(subject: unknown): string {
  const due = subject as Link | { timer: string; key?: unknown };
  if (!("timer" in due)) return `a message from ${due.from}${channelText(due)} arrives`;
  return `its timer ${actionText({ name: due.timer, subject: due.key })} runs out`;
}

function timerText({ name, key, length }: TimerChange): string {
  const timer = `timer ${actionText({ name, subject: key })}`;
  if (!length) return `clears ${timer}`;
  return `sets ${timer} to ${length.min === length.max ? length.min : `between ${length.min} and ${length.max}`}`;
}

/** The nodes that a step stopped. */
export function crashedIn(step: TraceStep): NodeId[] {
  const change = step.changes.find(({ path }) => path[0] === "down");
  if (!change) return [];
  return ([change.to].flat() as NodeId[]).filter((id) => ![change.from].flat().includes(id));
}

export function effectsOf(step: TraceStep): EffectLine[] {
  const owned = (node: NodeId | undefined): string | undefined =>
    node === (step.node ?? step.subject) ? undefined : node;
  const under = (root: keyof TraceState): Change[] => step.changes.filter(({ path }) => path[0] === root);
  const changed = (changes: readonly Change[], skipped: number): string[] =>
    changes.map((change) => changeText(change, skipped));
  const effects: EffectLine[] = [
    { kind: "fault", phrases: crashedIn(step).flatMap((id) => (id === step.node ? [] : [`${id} crashes`])) },
    ...Array.from(
      groupBy(under("nodes"), ({ path }) => path[1] as NodeId),
      ([node, changes]): EffectLine => {
        return { kind: "change", owner: owned(node), phrases: changed(changes, 2) };
      },
    ),
    { kind: "change", phrases: changed(under("state"), 1) },
    ...Array.from(
      groupBy(step.timers ?? [], ({ node }) => node),
      ([node, timers]): EffectLine => {
        return { kind: "change", owner: owned(node), phrases: timers.map(timerText) };
      },
    ),
    ...step.events.map(({ node, event }): EffectLine => ({
      kind: "event",
      owner: owned(node),
      phrases: [labelOf(event)],
    })),
    ...sendsOf(step).map(({ from, text }): EffectLine => ({ kind: "send", owner: owned(from), phrases: [text] })),
    ...(step.kind === "lose" ? [] : step.lost).map((lost): EffectLine => {
      return { kind: "loss", phrases: [`${messageText(lost)} is lost`] };
    }),
    { kind: "ghost", owner: "ghost", phrases: changed(under("ghost"), 1) },
    { kind: "figure", phrases: changed(under("figures"), 1) },
  ];
  return effects.filter((effect) => effect.phrases.length > 0);
}

/** A broadcast is one line. */
function sendsOf(step: TraceStep): { from: NodeId; text: string }[] {
  const groups = groupBy(step.sent, (sent) => format([sent.from, sent.channel, sent.message, sent.dropped]));
  return Array.from(groups.values(), (group) => {
    const [{ from, message, dropped }] = group;
    const receivers = group.map((sent) => sent.to).join(", ") + channelText(group[0]);
    return { from, text: sendingText(message, receivers) + (dropped ? ` (${WHY_DROPPED[dropped]})` : "") };
  });
}

function sendingText(message: unknown, receivers: string): string {
  const label = labelOf(message);
  if (isRemoteCall(message))
    return /^\S+$/.test(receivers) ? `calls ${receivers}.${label}` : `calls ${label} on ${receivers}`;
  return isRemoteReply(message) ? `answers ${receivers}: ${label}` : `sends ${label} to ${receivers}`;
}

/** A whole state, with nodes that are alike on one line. */
export function effectsOfState(state: TraceState): EffectLine[] {
  const alike = groupBy(Object.entries(state.nodes ?? {}), ([, fields]) => format(fields));
  const effects: EffectLine[] = [
    ...Array.from(alike.values(), (group): EffectLine => {
      return { kind: "change", owner: group.map(([id]) => id).join(", "), phrases: fieldTexts(group[0][1]) };
    }),
    { kind: "change", phrases: state.nodes ? [] : fieldTexts(state.state) },
    { kind: "fault", phrases: (state.down ?? []).map((id) => `${id} is down`) },
    { kind: "fault", phrases: (state.paused ?? []).map((id) => `${id} is paused`) },
    { kind: "figure", phrases: fieldTexts(state.figures ?? {}) },
  ];
  return effects.filter((effect) => effect.phrases.length > 0);
}

export function effectText({ owner, phrases }: EffectLine): string {
  return `${owner === undefined ? "" : `${owner}: `}${phrases.join(", ")}`;
}
