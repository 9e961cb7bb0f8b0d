/** Stepping a model from code. */
import { effectsOf, effectText, headline } from "../../report/words/steps.js";
import { firstFew } from "../../report/words/text.js";
import type { SpecArgument } from "../../run/load.js";
import type { WalkOptions } from "../../run/options.js";
import type { Trace, TraceMessage, TraceState, TraceStep } from "../../trace/trace.js";
import { Follower, recordsOf } from "./follower.js";
import { chosenRun, loadOne, openingOf } from "./opening.js";
import { firstStart, type Outlook, outlookAt } from "./outlook.js";
import { type PropertyReading, Readings, withoutError } from "./readings.js";
import { traceTo } from "./saving.js";
import { type Position, positionsTo, RunTree } from "./run-tree.js";
import type { Disabled } from "./why-not.js";

const MOST_REST_STATES = 2000;
const MOST_NAMED = 12;

/** A step as a trace has it, and in the words of a report. */
export interface WalkStep extends TraceStep {
  /** Such as `server receives ACQUIRE {attempt: 1} from client1`. */
  readonly text: string;
  /** Such as `holder null → client1`. */
  readonly effects: readonly string[];
}

/** A step of `next`, its text or a part of that, a pattern for the text, or a test. */
export type StepChoice = WalkStep | string | RegExp | ((step: WalkStep) => boolean);

/** A place in a run. It never changes: `take` and `back` give another, so to branch is to use one twice. */
export interface Walk {
  /** The steps taken, without the start. */
  readonly steps: readonly WalkStep[];
  readonly state: TraceState;
  readonly inFlight: readonly TraceMessage[];
  /** The steps that can happen now. */
  readonly next: readonly WalkStep[];
  /** The actions and faults that cannot, and why. */
  readonly disabled: readonly Disabled[];
  readonly properties: Readonly<Record<string, PropertyReading>>;
  /** A walk from each of the model's initial states. */
  readonly starts: readonly Walk[];
  /** Takes these steps in turn. Throws unless each fits exactly one that can happen. */
  take(...choices: readonly StepChoice[]): Walk;
  back(steps?: number): Walk;
  /** The run so far, for `replay` and for the `from` of a search. */
  trace(): Promise<Trace>;
}

export async function startWalk(given: SpecArgument | Trace, options: WalkOptions): Promise<Walk> {
  const opening = await openingOf(given, options);
  const tree = new RunTree(chosenRun(await loadOne(opening), opening));
  const readings = new Readings(tree, MOST_REST_STATES);
  const { prefix } = opening;
  if (!prefix)
    return new WalkAt(
      tree,
      readings,
      tree.ask(() => firstStart(tree)),
    );
  const records = recordsOf(prefix.trace).slice(0, prefix.step + 1);
  const { position, obstacle } = tree.ask(() => new Follower(tree).follow(records));
  if (position && !obstacle) return new WalkAt(tree, readings, position);
  throw new Error(`Step ${obstacle?.step} of the trace cannot happen here: ${obstacle?.reason}.`);
}

function told(step: TraceStep): WalkStep {
  return { ...step, text: headline(step), effects: effectsOf(step).map(effectText) };
}

/** Its fields are private to JavaScript too, so that a test's failure does not print the whole model. */
class WalkAt implements Walk {
  readonly #tree: RunTree;
  readonly #readings: Readings;
  readonly #position: Position;
  #outlook: (Outlook & { next: WalkStep[] }) | undefined;

  constructor(tree: RunTree, readings: Readings, position: Position) {
    this.#tree = tree;
    this.#readings = readings;
    this.#position = position;
  }

  get steps(): WalkStep[] {
    return this.#tree.ask(() => this.#tree.executionTo(this.#position).steps.slice(1).map(told));
  }

  get state(): TraceState {
    return this.#tree.ask(() => this.#tree.nodeAt(this.#position).view);
  }

  get inFlight(): readonly TraceMessage[] {
    return this.#tree.ask(() => this.#tree.nodeAt(this.#position).mail.inFlight);
  }

  get next(): WalkStep[] {
    return [...this.#lookAhead().next];
  }

  get disabled(): Disabled[] {
    return [...this.#lookAhead().disabled];
  }

  get properties(): Record<string, PropertyReading> {
    const readings = this.#tree.ask(() => this.#readings.at(this.#position));
    return Object.fromEntries(readings.map((reading) => [reading.name, withoutError(reading)]));
  }

  get starts(): Walk[] {
    return this.#outlookAt(undefined).offers.map(({ position }) => this.#at(position));
  }

  take(...choices: readonly StepChoice[]): Walk {
    return choices.reduce((walk: WalkAt, choice) => walk.#takeOne(choice), this);
  }

  back(steps = 1): Walk {
    const { number } = this.#position;
    if (!Number.isInteger(steps) || steps < 0 || steps > number)
      throw new RangeError(`Cannot go back by ${steps} from step ${number}. Give a whole number from 0 to ${number}.`);
    return this.#at(positionsTo(this.#position)[number - steps]);
  }

  async trace(): Promise<Trace> {
    return traceTo(this.#tree, this.#position, Object.values(this.properties));
  }

  #at(position: Position): WalkAt {
    return new WalkAt(this.#tree, this.#readings, position);
  }

  #outlookAt(position: Position | undefined): Outlook {
    const outlook = this.#tree.ask(() => outlookAt(this.#tree, position, Infinity));
    if (outlook.errors.length > 0) throw outlook.errors[0];
    return outlook;
  }

  #lookAhead(): Outlook & { next: WalkStep[] } {
    if (this.#outlook) return this.#outlook;
    const outlook = this.#outlookAt(this.#position);
    return (this.#outlook = { ...outlook, next: outlook.offers.map(({ step }) => told(step)) });
  }

  #takeOne(choice: StepChoice): WalkAt {
    const { next, offers } = this.#lookAhead();
    const fitting = fittingSteps(next, choice);
    if (fitting.length === 1) return this.#at(offers[next.indexOf(fitting[0])].position);
    const wanted = typeof choice === "string" ? `"${choice}"` : "text" in choice ? `"${choice.text}"` : String(choice);
    const list = (texts: readonly string[]): string => `\n  ${firstFew(texts, MOST_NAMED, "\n  ") || "nothing"}`;
    const problem =
      fitting.length === 0
        ? `no step fits ${wanted}. What can happen:${list(next.map(({ text }) => text))}`
        : `${fitting.length} steps fit ${wanted}. Say more, or choose with a function:` +
          list(fitting.map(({ text, effects }) => [text, ...effects].join("; ")));
    throw new Error(`After step ${this.#position.number}, ${problem}`);
  }
}

function fittingSteps(steps: readonly WalkStep[], choice: StepChoice): WalkStep[] {
  if (typeof choice === "function") return steps.filter((step) => choice(step));
  if (choice instanceof RegExp) return steps.filter(({ text }) => text.search(choice) >= 0);
  if (typeof choice === "string") {
    const exact = steps.filter(({ text }) => text === choice);
    return exact.length > 0 ? exact : steps.filter(({ text }) => text.includes(choice));
  }
  if (typeof choice?.text !== "string")
    throw new TypeError(`take was given ${String(choice)}. Give a step of "next", a text, a pattern or a function.`);
  if (steps.includes(choice)) return [choice];
  // It comes from another walk, perhaps on another engine.
  const alike = steps.filter(({ text }) => text === choice.text);
  return alike.length > 1 ? alike.filter(({ effects }) => String(effects) === String(choice.effects)) : alike;
}
