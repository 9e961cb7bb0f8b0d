/** How the steps of a counterexample go on other engines. That is no verdict on them: see standing.ts. */
import { typeOf } from "../../trace/messages.js";
import { outwardDifferences } from "../../trace/step-matching.js";
import type { Comparison, Execution, TraceStep } from "../../trace/trace.js";
import { inProse } from "../../model/premises.js";
import { briefHeadline, type EffectLine, effectsOf, effectText } from "./steps.js";
import { firstFew, shortened } from "./text.js";
import { eventName } from "./values.js";

export interface Parting {
  readonly step: number;
  /** The effects that only the trace's own engine has. */
  readonly recorded: readonly EffectLine[];
  readonly instead: readonly EffectLine[];
}

/** What stands for one side of a parting, if it has no effect that the other lacks. */
export const NO_EFFECT = "does none of this";

/** A sentence names this many effects of one kind, each in at most so many characters. */
const MOST_OBJECTS = 2;
const MAX_OBJECT = 80;

/**
 * The step that best shows why another engine fares differently: the first that sends or emits other types of things.
 * Failing that, it is the last to differ if all ran unharmed, and otherwise the first to send or emit other values.
 */
export function partingOf(trace: Execution, { differences, outcome }: Omit<Comparison, "engine">): Parting | undefined {
  const decides = differences.find(({ step, instead }) => outline(trace.steps[step]) !== outline(instead));
  const shows = differences.find(({ step, instead }) => outwardDifferences(trace.steps[step], instead) > 0);
  const difference = decides ?? (outcome === "passed" ? differences.at(-1) : (shows ?? differences.at(0)));
  return difference && contrast(difference.step, trace.steps[difference.step], difference.instead);
}

function outline({ sent, events }: TraceStep): string {
  const types = [...sent.map((one) => `${typeOf(one)} ${one.to}`), ...events.map(({ event }) => eventName(event))];
  return JSON.stringify(types.sort());
}

export function contrast(step: number, recorded: TraceStep, instead: TraceStep): Parting {
  const only = (own: TraceStep, other: TraceStep): EffectLine[] => {
    const shared = new Set(effectsOf(other).flatMap(phrasesOf));
    return effectsOf(own)
      .map((effect) => ({ ...effect, phrases: effect.phrases.filter((_, at) => !shared.has(phrasesOf(effect)[at])) }))
      .filter((effect) => effect.phrases.length > 0);
  };
  return { step, recorded: only(recorded, instead), instead: only(instead, recorded) };
}

function phrasesOf(effect: EffectLine): string[] {
  return effect.phrases.map((phrase) => effectText({ ...effect, phrases: [phrase] }));
}

export function avoids({ outcome }: Comparison): boolean {
  return outcome === "passed" || outcome === "blocked";
}

/** Those that avoid the violation come first: the longer they follow its steps and the less they differ, the sooner. */
export function byLeastChange(comparisons: readonly Comparison[]): Comparison[] {
  const follows = ({ obstacle }: Comparison): number => obstacle?.step ?? Number.MAX_SAFE_INTEGER;
  return comparisons.toSorted(
    (one, other) =>
      Number(avoids(other)) - Number(avoids(one)) ||
      follows(other) - follows(one) ||
      (one.distance ?? 0) - (other.distance ?? 0),
  );
}

export function outcomeText(trace: Execution, comparison: Omit<Comparison, "engine">): string {
  const { outcome, obstacle, remark, differences } = comparison;
  const parting = partingOf(trace, comparison);
  const earlier = differences.flatMap(({ step }) => (parting && step < parting.step ? String(step) : []));
  const after = earlier.length > 0 ? `, having differed at ${firstFew(earlier, 4)}` : "";
  const parts = parting ? `Parts ways at step ${parting.step}${after}. ` : "";
  if (obstacle) {
    return `${parts}Step ${obstacle.step} (${briefHeadline(trace.steps[obstacle.step])}) cannot happen: ${obstacle.reason}.`;
  }
  if (outcome === "undecided") return `${parts}Undecided: ${remark}.`;
  if (outcome === "error") return `${parts}The spec throws on these steps.`;
  if (outcome === "violated")
    return parting ? `Differs at step ${parting.step}, but breaks it too.` : "Takes the same steps, and breaks it too.";
  return `${parts}Every step runs, and ${remark ?? "none breaks it"}.`;
}

/** What an engine that avoids the violation leaves undone, and what it does in its place. */
export function omissionText(trace: Execution, comparison: Comparison): string {
  const parting = partingOf(trace, comparison);
  if (!parting) return outcomeText(trace, comparison);
  const { recorded, instead } = essenceOf(parting);
  const [omitted, added] = [deedsOf(recorded, "or"), deedsOf(instead, "and")];
  const clauses = [
    ...(omitted.length > 0 ? [`does not ${omitted.join(", nor ")}`] : []),
    ...(added.length > 0 ? [`does ${added.join(", and ")}`] : []),
  ];
  if (clauses.length === 0) return outcomeText(trace, comparison);
  const blocked = comparison.obstacle ? ` Step ${comparison.obstacle.step} then cannot happen.` : "";
  return `At step ${parting.step} it ${clauses.join(". It ")}.${blocked}`;
}

/** An event that both engines emit, with other values, says little beside one that only one of them does. */
function essenceOf(parting: Parting): Parting {
  const nameOf = ({ kind, phrases }: EffectLine): string | false => kind === "event" && eventName(phrases[0]);
  const unmatched = (own: readonly EffectLine[], other: readonly EffectLine[]): EffectLine[] =>
    own.filter((effect) => !nameOf(effect) || !other.map(nameOf).includes(nameOf(effect)));
  const [recorded, instead] = [
    unmatched(parting.recorded, parting.instead),
    unmatched(parting.instead, parting.recorded),
  ];
  return [...recorded, ...instead].some(nameOf) ? { ...parting, recorded, instead } : parting;
}

/** A verb and its objects for each kind of effect. Figures only follow from the others, so they are a last resort. */
function deedsOf(effects: readonly EffectLine[], conjunction: string): string[] {
  const deed = (kind: EffectLine["kind"], verb: string, told: (phrase: string) => string): string[] => {
    const phrases = effects.filter((effect) => effect.kind === kind).flatMap(phrasesOf);
    const more = phrases.length > MOST_OBJECTS ? [`${phrases.length - MOST_OBJECTS} more`] : [];
    const objects = [...phrases.slice(0, MOST_OBJECTS).map((phrase) => told(shortened(phrase, MAX_OBJECT))), ...more];
    return objects.length > 0 ? [`${verb} ${inProse(objects, conjunction)}`] : [];
  };
  const quoted = (phrase: string): string => `“${phrase}”`;
  const deeds = [
    ...deed("event", "emit", (phrase) => phrase),
    ...deed("send", "send", (phrase) => phrase.replace("sends ", "")),
    ...deed("change", "make the change", quoted),
  ];
  return deeds.length > 0 ? deeds : deed("figure", "make the change", quoted);
}
