/** Runs histories on fresh instances of a model's live nodes, and checks that a history is all that they depend on. */
import assert from "node:assert";
import type { History, Input, LiveIdentity, Response } from "../../model/live/history.js";
import type { LiveDefinition } from "../../model/live/live.js";
import { liveRolesOf } from "../../model/live/roles.js";
import { describeInput, differenceBetween, NO_CLOCK_IN_TIME } from "../../model/live/words.js";
import { OutsideState } from "../../model/source/outside-state.js";
import { Reach } from "../../model/source/reach.js";
import { rootsOfLiveRoles } from "../../model/source/roots.js";
import { SpecError } from "../../model/spec-error.js";
import type { Model } from "../../model/system.js";
import { fromJson, toJson } from "../../values/json.js";
import { KEEP_IT_INSIDE } from "./context.js";
import { Instance } from "./instance.js";
import { realWorkOf } from "./isolation.js";
import type { LiveAnswer } from "./protocol.js";
import { stage } from "./stage.js";

/** Over a year, and no round number, so that every digit of a date changes. */
const LONG_DELAY = 34_567_890_123;
const MOST_RECORDS = 2 ** 18;
const HANDLER_RUNS_PER_REPLAY = 250;

/** Taken before it is replaced. */
const realSetImmediate = setImmediate;

/** So many runs are kept where they stopped, since the next history is often one of theirs with one more input. */
const MOST_PARKED = 2000;

/** What came of a history when it was first run, and the records of the histories that go on from it. */
interface Recorded {
  response?: string;
  readonly next: Map<string, Recorded>;
}

/** An instance that has had some of a history, with `delay` added to its clock before each input. */
interface Run {
  readonly instance: Instance;
  readonly delay: number;
  taken: number;
}

interface Divergence {
  readonly at: number;
  readonly responses: readonly [recorded: string, now: string, before: string | undefined];
}

export class Replays {
  private readonly roots: Recorded = { next: new Map() };
  private readonly parked = new Map<Recorded, readonly Run[]>();
  private recordCount = 0;
  /** Comparing runs does not show a variable that each of them sets to the same value. */
  private readonly outside: OutsideState;

  /** `redrawn` is the model from a second loading, if anything has drawn a random value outside a node. */
  constructor(
    private readonly model: Model,
    private readonly redrawn: Model | undefined,
  ) {
    const reach = new Reach(rootsOfLiveRoles(liveRolesOf(model)?.definitions.values()), { isLive: true });
    this.outside = new OutsideState(reach, changesOutside);
  }

  /** Each history is run twice. If the role says nothing of time, the second run has far more of it between inputs. */
  async run(identity: LiveIdentity, history: History): Promise<Pick<LiveAnswer, "response" | "printed">> {
    const definition = definitionIn(this.model, identity);
    const [start] = history;
    assert(start.kind === "start", "A history begins with a start");
    const fresh = (delay: number, model = this.model): Run => ({
      instance: new Instance(identity, definitionIn(model, identity), start),
      delay,
      taken: 0,
    });
    const records = this.recordsOf(identity.self, history);
    const runs = this.unpark(records[history.length - 2]) ?? [
      fresh(0),
      fresh(definition.elapsed ? 0 : LONG_DELAY),
      ...(this.redrawn ? [fresh(0, this.redrawn)] : []),
    ];
    for (const run of runs) {
      const divergence = await complete(run, history, records);
      if (!divergence) continue;
      if (run === runs[2]) throw sharesChance(identity, history, divergence);
      const onTime =
        run.delay === 0 || !run.instance.hasReadClock ? divergence : await complete(fresh(0), history, records);
      throw onTime ? keepsState(identity, history, onTime) : readsClock(identity, history, divergence);
    }
    this.outside.glance(HANDLER_RUNS_PER_REPLAY);
    const record = records[history.length - 1];
    this.parked.set(record, runs);
    if (this.parked.size > MOST_PARKED) this.unpark(this.parked.keys().next().value);
    return { response: record.response, printed: runs[0].instance.printed };
  }

  /** One for each input. */
  private recordsOf(self: string, history: History): Recorded[] {
    if (this.recordCount > MOST_RECORDS) {
      this.roots.next.clear();
      this.recordCount = 0;
    }
    let record = this.roots;
    return history.map((input, at) => {
      const key = (at === 0 ? self : "") + JSON.stringify(input);
      const next = record.next.get(key) ?? (this.recordCount++, { next: new Map() });
      record.next.set(key, next);
      return (record = next);
    });
  }

  private unpark(record: Recorded | undefined): readonly Run[] | undefined {
    const runs = record && this.parked.get(record);
    if (runs) this.parked.delete(record);
    return runs;
  }
}

function definitionIn(model: Model, { role }: LiveIdentity): LiveDefinition {
  const definition = liveRolesOf(model)?.definitions.get(role);
  if (definition) return definition;
  throw new SpecError(`"${role}" is no live role when the model is built again.`);
}

/** Gives a run the rest of a history, and stops where it departs from the records. */
async function complete(run: Run, history: History, records: readonly Recorded[]): Promise<Divergence | undefined> {
  for (; run.taken < history.length; run.taken++) {
    const { instance, delay, taken: at } = run;
    instance.timers.now += delay;
    const now = JSON.stringify(toJson(await step(instance, history[at])));
    const recorded = (records[at].response ??= now);
    if (recorded !== now) return { at, responses: [recorded, now, records[at - 1]?.response] };
  }
  return undefined;
}

/**
 * An input has a callback of the event loop to itself, as a real one has. By the next callback all its ticks and
 * promises have run, and a rejection is known to be unhandled.
 */
async function step(instance: Instance, input: Input): Promise<Response> {
  await new Promise((resolve) => {
    realSetImmediate(() => (stage.node = instance).begin(input));
    realSetImmediate(resolve);
  });
  try {
    const mistake = realWorkOf(instance.identity.self);
    if (mistake) instance.noted(mistake);
    return instance.end(input);
  } finally {
    stage.node = undefined;
  }
}

function contrast(history: History, { at, responses }: Divergence): [occasion: string, one: string, other: string] {
  const [recorded, now, before] = responses.map((text) => (text && fromJson(JSON.parse(text))) as Response);
  const [one, other] = differenceBetween(recorded, now) ?? ["it has things in one order", "in another"];
  return [describeInput(history[at], before), one, other];
}

function changesOutside(name: string): SpecError {
  return new SpecError(`"${name}" is outside live(...), but a live node changes it and reads it. ${KEEP_IT_INSIDE}`);
}

function keepsState({ self }: LiveIdentity, history: History, divergence: Divergence): SpecError {
  const [occasion, one, other] = contrast(history, divergence);
  const cause = `${self} does two different things with the same inputs`;
  return new SpecError(`${cause}. ${KEEP_IT_INSIDE}\nAfter ${occasion}:\n  once ${one}\n  then ${other}`);
}

function sharesChance({ self }: LiveIdentity, history: History, divergence: Divergence): SpecError {
  const [occasion, one, other] = contrast(history, divergence);
  const cause = `${self} goes by a random value from outside live(...), which all nodes and restarts would share`;
  return new SpecError(`${cause}. Draw it inside.\nAfter ${occasion}:\n  once ${one}\n  then ${other}`);
}

function readsClock({ self, isTimed }: LiveIdentity, history: History, divergence: Divergence): SpecError {
  const [occasion, one, other] = contrast(history, divergence);
  const remedy = isTimed
    ? NO_CLOCK_IN_TIME
    : "Say how many milliseconds may pass before a step, besides the timers': live(..., { elapsed: [0, 5000] }) " +
      "tries both, and [0] will do for a timestamp that decides nothing.";
  return new SpecError(
    `what ${self} does depends on the clock. ${remedy}\nAfter ${occasion}:\n  early ${one}\n  late ${other}`,
  );
}
