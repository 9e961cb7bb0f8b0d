import type { CodeHeap } from "../code-heap.js";
import * as N from "../nodes.js";

/**
 * Numbers the shapes of nodes, and lists those in each rule's tree. Tests of one slot through any view have one shape,
 * and so have steps that write alike. A tree of any size has only a few, so compiled code can have a case for each.
 */
export class Shapes {
  private readonly numbers = new Map<string | number, number>();
  /** For each rule, the entry in its list for each shape. */
  private readonly entries: (Map<number, number> | undefined)[] = [];

  /** The heads of the lists follow the `rules` roots that start at `firstRoot`. */
  constructor(
    private readonly heap: CodeHeap,
    private readonly firstRoot: number,
    private readonly rules: number,
  ) {
    heap.code[N.RULE_COUNT] = rules;
  }

  ofTest(slot: number, view: number): number {
    return this.numberOf(view === 0 ? ~slot : slot);
  }

  /** `writes` are as in a step: a slot, and a constant or a negated map. */
  ofStep(writes: readonly number[]): number {
    let key = "";
    for (let at = 0; at < writes.length; at += 2) key += writes[at] + (writes[at + 1] < 0 ? "m" : "c");
    return this.numberOf(key);
  }

  /** Notes a new node of a rule's tree. One that is under a sum is listed, but does not count toward its shape. */
  note(rule: number, node: number, isUnderSum: boolean): void {
    const { heap } = this;
    const shape = heap.code[node + N.SHAPE];
    const entries = (this.entries[rule] ??= new Map());
    let entry = entries.get(shape);
    if (entry === undefined) {
      const head = this.firstRoot + this.rules + rule;
      entries.set(shape, (entry = heap.allocate(N.SHAPE_ENTRY_SIZE, [node, heap.code[head]])));
      heap.write(head, entry);
      heap.code[N.SHAPES_REVISION]++;
    }
    if (!isUnderSum) heap.code[entry + N.NODE_COUNT]++;
  }

  forget(rule: number): void {
    this.entries[rule] = undefined;
    this.heap.write(this.firstRoot + this.rules + rule, 0);
  }

  private numberOf(key: string | number): number {
    let shape = this.numbers.get(key);
    if (shape === undefined) this.numbers.set(key, (shape = N.FIRST_SHAPE + this.numbers.size));
    return shape;
  }
}
