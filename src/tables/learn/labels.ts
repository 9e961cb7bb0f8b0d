import type { Branch } from "../../model/branches.js";
import type { SpecError } from "../../model/spec-error.js";

/** All that the search needs to know of a leaf, apart from its writes. It counts how often each is reached. */
export interface Label {
  readonly index: number;
  readonly rule: number;
  /** Set when the leaf is a step. */
  readonly action?: string;
  readonly cutBy?: string;
  readonly error?: SpecError;
  readonly marks: readonly number[];
}

export class Labels {
  readonly list: Label[] = [];
  /** Those with an error or a mark. */
  readonly notable: Label[] = [];
  private readonly byRule = new Map<number, Label[]>();

  /** Undefined when the rule was not enabled and met no condition. */
  of(
    rule: number,
    { action, cutBy, error, marks }: Pick<Branch, "action" | "cutBy" | "error" | "marks">,
  ): Label | undefined {
    if (error) return this.ofError(rule, error);
    if (cutBy !== undefined) return this.find(rule, undefined, cutBy, []);
    return action !== undefined || marks.length > 0 ? this.find(rule, action, undefined, marks) : undefined;
  }

  /** Errors each have their own, since the search ends with the level on which it meets one. */
  ofError(rule: number, error: SpecError): Label {
    return this.add({ index: this.list.length, rule, error, marks: [] });
  }

  private find(rule: number, action: string | undefined, cutBy: string | undefined, marks: readonly number[]): Label {
    let siblings = this.byRule.get(rule);
    if (!siblings) this.byRule.set(rule, (siblings = []));
    for (const label of siblings) {
      const hasMarks = label.marks.length === marks.length && marks.every((mark, at) => label.marks[at] === mark);
      if (label.action === action && label.cutBy === cutBy && hasMarks) return label;
    }
    siblings.push(this.add({ index: this.list.length, rule, action, cutBy, marks }));
    return siblings[siblings.length - 1];
  }

  private add(label: Label): Label {
    this.list.push(label);
    if (label.error || label.marks.length > 0) this.notable.push(label);
    return label;
  }
}
