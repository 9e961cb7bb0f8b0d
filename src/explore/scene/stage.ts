/** One engine with its parameters, as the page sees it. Each answer is worked out once, and a hang is an answer too. */
import { SpecError } from "../../model/spec-error.js";
import type { SystemProperty } from "../../model/system.js";
import { stepToRemember } from "../../model/variants.js";
import type { PlannedRun } from "../../run/plan.js";
import type { Execution, Trace, TraceStep } from "../../trace/trace.js";
import { trailTo } from "../../trace/walk.js";
import { type Followed, Follower, type Recorded } from "../walk/follower.js";
import { type Outlook, outlookAt } from "../walk/outlook.js";
import { type PropertyReading, type ReadingOrError, Readings, withoutError } from "../walk/readings.js";
import { traceTo } from "../walk/saving.js";
import { type Position, RunTree } from "../walk/run-tree.js";

/** A step must answer at once, so a larger resting place is known only from a counterexample that ends in it. */
const FEW_REST_STATES = 48;

export interface Prospect extends Outlook {
  /** For the position of each offer, the properties that the step would break or reach. */
  readonly effectsOnProperties: ReadonlyMap<Position, readonly SystemProperty[]>;
}

export class Stage {
  readonly tree: RunTree;
  private readonly follower: Follower;
  private readonly readings: Readings;
  private readonly prospects = new Map<Position | undefined, Prospect>();
  private readonly readingsByPosition = new Map<Position, ReadingOrError[]>();

  constructor(run: PlannedRun) {
    this.tree = new RunTree(run);
    this.follower = new Follower(this.tree);
    this.readings = new Readings(this.tree, FEW_REST_STATES);
  }

  /** As far as the steps of these ids can happen. */
  along(ids: readonly string[]): Position | undefined {
    return this.tree.ask(() => {
      let position: Position | undefined;
      for (const id of ids) {
        const next = this.tree.after(position, id);
        if (!next) break;
        position = next;
      }
      return position;
    });
  }

  follow(records: readonly Recorded[]): Followed {
    return this.tree.ask(() => this.follower.follow(records));
  }

  /** For each of some steps, how it would go after the recorded ones. */
  followEach(records: readonly Recorded[], steps: readonly Recorded[]): Followed[] {
    return this.tree.ask(() => steps.map((step) => this.follower.follow([...records, step])));
  }

  executionTo(position: Position): Execution {
    return this.tree.ask(() => this.tree.executionTo(position));
  }

  stepTo(position: Position): TraceStep {
    // To set the guards up takes a thread, which is too much for each step on offer.
    return (this.tree.knownNodeAt(position) ?? this.tree.ask(() => this.tree.nodeAt(position))).step;
  }

  /** The properties that depend on steps before this position, so that a search from it cannot judge them. */
  propertiesWithPastAt(position: Position): string[] {
    return this.tree.ask(() => {
      const [{ system }, trail] = [this.tree, trailTo(this.tree.nodeAt(position))];
      return system.properties.flatMap((one) => (stepToRemember(system, one, trail) === undefined ? [] : one.name));
    });
  }

  expectRestOf(states: number): void {
    if (states <= this.readings.maxRestStates) return;
    this.readings.maxRestStates = states;
    this.readingsByPosition.clear();
  }

  outlookAt(position: Position | undefined): Prospect {
    const work = (): Prospect => {
      const outlook = outlookAt(this.tree, position);
      const effects = outlook.offers.map(
        (offer) => [offer.position, this.readings.firstMetAt(offer.position)] as const,
      );
      return { ...outlook, effectsOnProperties: new Map(effects) };
    };
    return this.once(this.prospects, position, work, (error) => {
      return { offers: [], disabled: [], abridged: [], errors: [error], effectsOnProperties: new Map() };
    });
  }

  readingsAt(position: Position): ReadingOrError[] {
    const unknown = (error: SpecError): ReadingOrError[] =>
      this.tree.system.properties.map(({ name }) => ({ name, error }));
    return this.once(this.readingsByPosition, position, () => this.readings.at(position), unknown);
  }

  /** Throws if a property does. */
  soundReadingsAt(position: Position): PropertyReading[] {
    return this.readingsAt(position).map(withoutError);
  }

  /** A property that throws does not keep the steps from being saved. */
  traceTo(position: Position): Promise<Trace> {
    return traceTo(
      this.tree,
      position,
      this.readingsAt(position).flatMap((one) => ("error" in one ? [] : [one])),
    );
  }

  private once<Key, Result>(
    known: Map<Key, Result>,
    key: Key,
    work: () => Result,
    onError: (error: SpecError) => Result,
  ): Result {
    let result = known.get(key);
    try {
      result ??= this.tree.ask(work);
    } catch (error) {
      if (!(error instanceof SpecError)) throw error;
      result = onError(error);
    }
    known.set(key, result);
    return result;
  }
}
