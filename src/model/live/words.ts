/** Calls, inputs and what comes of them, as the user's code would put them. */
import { equal } from "../../values/encode.js";
import { format } from "../../values/format.js";
import { fromJson } from "../../values/json.js";
import type { NodeId } from "../step.js";
import { isRemoteCall, isRemoteReply, type RemoteCall, type RemoteReply } from "./calls.js";
import type { History, Input, LiveOutput, PendingTimer, Response } from "./history.js";

const MOST_INPUTS_SHOWN = 12;

/** `cas(a, 0)` */
export function callText({ type, args }: RemoteCall): string {
  return `${type}(${args.map(format).join(", ")})`;
}

/** `cas returns true` */
export function replyText(reply: RemoteReply): string {
  if ("error" in reply) return `${reply.method} throws ${format(reply.error)}`;
  return reply.value === undefined ? `${reply.method} returns` : `${reply.method} returns ${format(reply.value)}`;
}

export function timerLabel({ kind, delay }: PendingTimer): string {
  return kind === "immediate" ? kind : `${kind} of ${delay} ms`;
}

export function liveTimerText(timer: PendingTimer): string {
  return timerLabel(timer) + (timer.site === undefined ? "" : `, set at ${timer.site}`);
}

/** `before` is what came of the input before it. */
export function describeInput(input: Input, before: Response | undefined): string {
  const choices = input.choices.map((choice) => `, choosing ${format(fromJson(choice))}`).join("");
  switch (input.kind) {
    case "start":
      return (input.restarts > 0 ? "a restart" : "the start") + choices;
    case "action":
      return input.name + choices;
    case "timer":
      return `the ${before && timerLabel(before.standing.timers[input.at])}${choices}`;
    case "failure":
      return `the failure of a call to ${before?.standing.calls[input.at].method}${choices}`;
    case "message":
      return `${messageText(fromJson(input.message))} from ${input.from}${choices}`;
  }
}

export function describeHistory(history: History, responseTo: (history: History) => Response): string {
  const told = history.map((input, at) => describeInput(input, at > 0 ? responseTo(history.slice(0, at)) : undefined));
  const skipped = told.length - MOST_INPUTS_SHOWN;
  return (skipped > 1 ? [`${skipped} inputs`, ...told.slice(skipped)] : told).join("; ");
}

function messageText(message: unknown): string {
  return isRemoteCall(message) ? callText(message) : isRemoteReply(message) ? replyText(message) : format(message);
}

function outputText([kind, value, , to]: readonly [...LiveOutput, NodeId?]): string {
  return `${kind}s ${messageText(value)}${to === undefined ? "" : ` to ${to}`}`;
}

const listed = (items: readonly string[], none: string): string => items.join(", ") || none;

const ASPECTS: readonly ((response: Response) => readonly [facts: unknown, text: () => string])[] = [
  ({ standing: { uncaught } }) => [uncaught, () => (uncaught ? `it dies of ${uncaught}` : "it goes on")],
  ({ outputs }) => [outputs, () => `it ${listed(outputs.map(outputText), "sends nothing")}`],
  ({ asked }) => [asked, () => `it chooses among ${listed(asked.map(format), "nothing")}`],
  ({ standing: { view } }) => [view, () => `its view is ${format(view)}`],
  ({ standing: { disk } }) => [disk, () => `its disk is ${format(disk)}`],
  ({ standing: { timers } }) => [timers, () => `it has ${listed(timers.map(liveTimerText), "no timer")}`],
  ({ started = [] }) => [started, () => `it starts ${started.length} of its timers`],
  ({ standing: { enabled } }) => [enabled, () => `it allows ${listed(enabled, "no action")}`],
  ({ standing }) => [standing, () => `its fingerprint is ${format(standing.fingerprint)}`],
  ({ surface }) => [surface, () => `it offers ${format(surface)}`],
];

/** The first thing that tells two responses apart, as it is in each. */
export function differenceBetween(one: Response, other: Response): [string, string] | undefined {
  for (const aspect of ASPECTS) {
    const [[left, leftText], [right, rightText]] = [aspect(one), aspect(other)];
    if (!equal(left, right)) return [leftText(), rightText()];
  }
  return undefined;
}

/** A state class holds no time of day, and a reading that the node made up could contradict the cluster's timers. */
export const NO_CLOCK_IN_TIME =
  "In a cluster that keeps time, what a live node does cannot depend on reading the clock. Count a deadline with " +
  "setTimeout, and hand the code a fixed value for a timestamp that decides nothing.";
