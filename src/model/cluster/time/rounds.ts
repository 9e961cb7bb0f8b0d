/**
 * Tells a cycle of classes in which time passes from one that crowds endless steps in before some deadline. A round ends
 * once all that was running at its start has ended. Time can pass without end exactly where rounds go on ending.
 */
import { ROUND_ENDED, ROUND_WENT_ON } from "../../system.js";
import { type Entry, isStarted } from "./succession.js";

export interface Round {
  /** For each running countdown, whether the round waits for it. */
  readonly awaited: readonly boolean[];
  /** Whether a round has just ended. Never twice in a row, so that a timer which only sets itself makes a cycle. */
  readonly isNew: boolean;
}

export const FIRST_ROUND: Round = { awaited: [], isNew: false };

export function roundAfter(before: Round, entries: readonly Entry[], isOverdue: (position: number) => boolean): Round {
  const awaited = entries.map((entry) => !isStarted(entry) && before.awaited[entry.origin as number]);
  if (awaited.includes(true)) return { awaited, isNew: false };
  const next = entries.map((_, position) => !isOverdue(position));
  return { awaited: next, isNew: !before.isNew && next.includes(true) };
}

/** Where nothing is running, time passes by itself. */
export function signsOf({ awaited, isNew }: Round): number {
  if (!awaited.includes(true)) return ROUND_ENDED | ROUND_WENT_ON;
  return isNew ? ROUND_ENDED : ROUND_WENT_ON;
}
