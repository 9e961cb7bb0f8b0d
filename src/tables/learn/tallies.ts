import type { Outcome } from "../../model/execute.js";
import type { SpecError } from "../../model/spec-error.js";

/** All that the search needs to know of a leaf, apart from its writes. It counts how often each is reached. */
export interface Tally {
  readonly index: number;
  readonly rule: number;
  /** Set when the leaf is a step. */
  readonly action?: string;
  readonly cutBy?: string;
  readonly error?: SpecError;
  readonly marks: readonly number[];
}

export class Tallies {
  readonly list: Tally[] = [];
  /** Those with an error or a mark. */
  readonly notable: Tally[] = [];
  private readonly byRule: Tally[][] = [];

  /** Undefined when the rule was not enabled and met no condition. */
  of(rule: number, { step, cutBy, error, transaction }: Outcome): Tally | undefined {
    if (error) return this.ofError(rule, error);
    if (cutBy !== undefined) return this.find(rule, undefined, cutBy, []);
    const { marks } = transaction;
    return step || marks.length > 0 ? this.find(rule, step?.action, undefined, marks) : undefined;
  }

  /** Errors each have their own, since the search ends with the level on which it meets one. */
  ofError(rule: number, error: SpecError): Tally {
    return this.add({ index: this.list.length, rule, error, marks: [] });
  }

  private find(rule: number, action: string | undefined, cutBy: string | undefined, marks: readonly number[]): Tally {
    const siblings = (this.byRule[rule] ??= []);
    for (const tally of siblings) {
      const hasMarks = tally.marks.length === marks.length && marks.every((mark, at) => tally.marks[at] === mark);
      if (tally.action === action && tally.cutBy === cutBy && hasMarks) return tally;
    }
    siblings.push(this.add({ index: this.list.length, rule, action, cutBy, marks }));
    return siblings[siblings.length - 1];
  }

  private add(tally: Tally): Tally {
    this.list.push(tally);
    if (tally.error || tally.marks.length > 0) this.notable.push(tally);
    return tally;
  }
}
