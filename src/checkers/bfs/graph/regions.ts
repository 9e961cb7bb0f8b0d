/** For each kind of liveness, where a run that breaks it stays for ever. */
import type { PropertyKind } from "../../../model/properties.js";
import type { Condition } from "../../../model/system.js";
import type { Graph, StepTest } from "./graph.js";

export interface Region {
  /** A 1 for each state that it may not enter. */
  readonly barred?: Uint8Array;
  /** Whether it may come into the region at this state. */
  isEntry(state: number): boolean;
  /** Whether this is a state that it must pass again and again. */
  isRecurring(state: number): boolean;
  /** For a property of steps: those that it may not take, that it comes in by, and that it takes again and again. */
  readonly barredSteps?: StepTest;
  readonly enteringSteps?: StepTest;
  readonly recurringSteps?: StepTest;
  /** What the trigger and the goal come to in the whole graph. */
  readonly isGoalMet: () => boolean;
  readonly isTriggerMet: () => boolean;
  readonly isEverOwed: () => boolean;
}

const anywhere = (): boolean => true;

export const EVERYWHERE: Region = {
  isEntry: anywhere,
  isRecurring: anywhere,
  isGoalMet: anywhere,
  isTriggerMet: anywhere,
  isEverOwed: anywhere,
};

/** `meeting` has, for each condition, a 1 for each state that meets it. */
export function regionOfStates(kind: PropertyKind, graph: Graph, meeting: readonly Uint8Array[]): Region {
  const [trigger, goal] = [meeting[0], meeting[meeting.length - 1]];
  const whole: Region = {
    ...EVERYWHERE,
    isGoalMet: () => goal.includes(1),
    isTriggerMet: () => trigger.includes(1),
    isEverOwed: () => trigger.some((isMet, state) => isMet === 1 && goal[state] === 0),
  };
  switch (kind) {
    case "eventually":
      return { ...whole, barred: goal, isEntry: (state) => state < graph.initialCount };
    case "leadsTo":
      return { ...whole, barred: goal, isEntry: (state) => trigger[state] === 1 };
    case "alwaysEventually":
      return { ...whole, barred: goal };
    default:
      return { ...whole, isRecurring: (state) => goal[state] === 0 };
  }
}

export function regionOfSteps(kind: PropertyKind, graph: Graph, conditions: readonly Condition[]): Region {
  const [isTrigger, isGoal = isTrigger] = conditions.map(
    ({ mark }): StepTest =>
      (marks) =>
        marks.includes(mark),
  );
  const misses: StepTest = (marks) => !isGoal(marks);
  const leavesOwed: StepTest = (marks) => isTrigger(marks) && !isGoal(marks);
  const whole: Region = {
    ...EVERYWHERE,
    isGoalMet: () => graph.statesAfter(isGoal).includes(1),
    isTriggerMet: () => graph.statesAfter(isTrigger).includes(1),
    isEverOwed: () => graph.statesAfter(leavesOwed).includes(1),
  };
  switch (kind) {
    case "eventually": {
      const entries = new Set(graph.starts.filter(({ marks }) => misses(marks)).map(({ state }) => state));
      return { ...whole, barredSteps: isGoal, enteringSteps: misses, isEntry: (state) => entries.has(state) };
    }
    case "leadsTo": {
      const entries = graph.statesAfter(leavesOwed);
      return { ...whole, barredSteps: isGoal, enteringSteps: leavesOwed, isEntry: (state) => entries[state] === 1 };
    }
    case "alwaysEventually":
      return { ...whole, barredSteps: isGoal };
    default:
      return { ...whole, recurringSteps: misses };
  }
}
