/** How each property stands in a position. One run can break a property or reach it, and never shows that it holds. */
import { isMetBy } from "../../model/concrete.js";
import { casesOf } from "../../model/lower-properties.js";
import { isLiveness, isMetWhenFalse, type PropertyKind } from "../../model/properties.js";
import { SpecError } from "../../model/spec-error.js";
import type { Condition, SystemProperty } from "../../model/system.js";
import { RestUndecided } from "../../trace/rest.js";
import type { Violation } from "../../trace/trace.js";
import { violationAtEnd } from "../../trace/violation.js";
import { keyOf, trailTo } from "../../trace/walk.js";
import { type Position, positionsTo, type RunTree } from "./run-tree.js";

/** Of the earlier visits to the same state, this many are tried as the start of a loop. */
const MOST_LOOPS = 16;

export interface PropertyReading {
  readonly name: string;
  readonly kind: PropertyKind;
  readonly description?: string;
  /** What its predicate says of this state, or of the last step. For `leadsTo`, the goal. */
  readonly value: boolean;
  /** What the run so far has shown. */
  readonly status: "violated" | "reached" | "open";
  /** The step at which it was violated or reached. For a goal that is open: since when it is owed, or when it was met. */
  readonly step?: number;
  /** For liveness: whether the run must still get to the goal. */
  readonly isOwed?: boolean;
  readonly violation?: Violation;
}

export type ReadingOrError = PropertyReading | { readonly name: string; readonly error: SpecError };

export function withoutError(reading: ReadingOrError): PropertyReading {
  if ("error" in reading) throw reading.error;
  return reading;
}

export class Readings {
  /** For each property, which of its conditions a position meets. */
  private readonly met = new WeakMap<Position, Map<Condition, boolean[]>>();

  /** To know a state to be at rest takes a visit to every state that it goes round among; at most `maxRestStates`. */
  constructor(
    private readonly tree: RunTree,
    public maxRestStates: number,
  ) {}

  at(position: Position): ReadingOrError[] {
    return this.tree.system.properties.map((property) => {
      try {
        const readings = casesOf(property).map((one) => this.read(one, position));
        const worst = readings.find(({ violation }) => violation) ?? readings.find(({ isOwed }) => isOwed);
        return worst ?? readings.find(({ value }) => !value) ?? readings[0];
      } catch (error) {
        if (!(error instanceof SpecError)) throw error;
        return { name: property.name, error };
      }
    });
  }

  /** The properties of states and steps that the step to here breaks or reaches, and that no earlier one did. */
  firstMetAt(position: Position): SystemProperty[] {
    return this.tree.system.properties.filter((property) => {
      try {
        const isMet = (one: Position): boolean => this.conditionsAt(property, one)[0];
        return isSettledAtOnce(property.kind) && isMet(position) && positionsTo(position).find(isMet) === position;
      } catch (error) {
        // It is shown once the step is taken.
        if (error instanceof SpecError) return false;
        throw error;
      }
    });
  }

  private read(property: SystemProperty, position: Position): PropertyReading {
    const { name, kind, description } = property;
    const positions = positionsTo(position);
    const history = positions.map((one) => this.conditionsAt(property, one));
    const [triggers, goals] = [history.map((met) => met[0]), history.map((met) => met[met.length - 1])];
    const open: PropertyReading = {
      name,
      kind,
      description,
      value: goals[position.number] !== isMetWhenFalse(kind),
      status: "open",
    };
    const end = isSettledAtOnce(kind) ? positions.find((_, step) => goals[step]) : position;
    const violation = end && this.violationAt(property, end);
    if (violation)
      return { ...open, status: kind === "sometimes" ? "reached" : "violated", step: end.number, violation };
    if (!isLiveness(kind)) return open;
    if (kind === "eventually" && goals.includes(true)) return { ...open, isOwed: false, step: goals.indexOf(true) };
    const lastMet = goals.lastIndexOf(true);
    const since = kind === "leadsTo" ? triggers.indexOf(true, lastMet + 1) : open.value ? -1 : lastMet + 1;
    return since < 0 ? { ...open, isOwed: false } : { ...open, isOwed: true, step: since };
  }

  private conditionsAt({ conditions }: SystemProperty, position: Position): boolean[] {
    const known = this.met.get(position) ?? new Map<Condition, boolean[]>();
    const met =
      known.get(conditions[0]) ?? conditions.map((one) => isMetBy(this.tree.system, this.tree.nodeAt(position), one));
    this.met.set(position, known.set(conditions[0], met));
    return met;
  }

  private violationAt(property: SystemProperty, position: Position): Violation | undefined {
    const { system } = this.tree;
    const trail = trailTo(this.tree.nodeAt(position));
    const here = keyOf(trail[position.number].state);
    const loops = isLiveness(property.kind)
      ? [...trail.keys()].filter((step) => keyOf(trail[step].state) === here).slice(-MOST_LOOPS)
      : [undefined];
    try {
      for (const backTo of loops) {
        const violation = violationAtEnd(system, property, trail, { backTo, maxRestStates: this.maxRestStates });
        if (typeof violation !== "string") return violation;
      }
    } catch (error) {
      if (!(error instanceof RestUndecided)) throw error;
    }
    return undefined;
  }
}

/** Whether one state or step decides it, whatever follows. */
function isSettledAtOnce(kind: PropertyKind): boolean {
  return kind === "always" || kind === "everyStep" || kind === "sometimes";
}
