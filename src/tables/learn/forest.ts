import { describePath, type MemberSlots, type Slot } from "../../model/slots.js";
import type { ForkRead, Read, SumRead, TestRead } from "../../model/reads.js";
import type { CodeHeap } from "../code-heap.js";
import { Footprints } from "./footprints.js";
import * as N from "../nodes.js";
import type { Path } from "./path.js";
import { Shapes } from "./shapes.js";
import type { Label } from "./labels.js";
import type { TransformMaps } from "./transform-maps.js";

/** The part of a rule that a cell stands for: its runs that begin with these choices. */
export interface Subtree {
  readonly rule: number;
  readonly choices: readonly number[];
}

/** Thrown when a run departs from what an earlier one did after reading the same values. */
export class Contradiction extends Error {
  /** `node` is what the tree has in the place, and `read` what the run did there, unless it ended. */
  constructor(
    readonly node: number,
    readonly read?: Read,
  ) {
    super("A run does not fit its rule's tree.");
  }
}

/** Where a node hangs: in a cell, or in a map under a key. */
type Hook = { readonly cell: number; readonly map?: undefined } | { readonly map: number; readonly key: number };

/** The decision trees, one for each rule. */
export class Forest {
  /** The cell of rule 0's root; the others follow it. */
  readonly firstRoot: number;
  private readonly branches = new Map<number, Subtree>();
  /** For each set that trees have listed: those rules, and how many members it had then. */
  private readonly listings = new Map<MemberSlots, { members: number; rules: Set<number> }>();
  private readonly bareLeaves = new Map<Label, number>();
  private readonly footprints: Footprints;
  private readonly shapes: Shapes;
  /** The rule whose path is being inserted, and how many sums deep the insertion is. */
  private rule = 0;
  private sumDepth = 0;

  constructor(
    private readonly heap: CodeHeap,
    private readonly maps: TransformMaps,
    rules: number,
  ) {
    this.footprints = new Footprints(heap);
    this.firstRoot = heap.allocate(2 * rules);
    this.shapes = new Shapes(heap, this.firstRoot, rules);
    for (let rule = 0; rule < rules; rule++) this.branches.set(this.firstRoot + rule, { rule, choices: [] });
  }

  branchAt(cell: number): Subtree {
    return this.branches.get(cell) as Subtree;
  }

  forget(rule: number): void {
    this.heap.write(this.firstRoot + rule, N.UNKNOWN);
    this.shapes.forget(rule);
    this.heap.code[N.GENERATION]++;
  }

  /** A tree that listed a set's members never looks at a newer one, so it must go. */
  forgetOutdated(): void {
    for (const [set, { members, rules }] of this.listings) {
      if (set.members.size === members) continue;
      for (const rule of rules) this.forget(rule);
      this.listings.delete(set);
    }
  }

  /** Adds the path that a rule took on the state with these ids, and returns its leaf. */
  insert(rule: number, path: Path, ids: Int32Array): number {
    const { reads, listed } = path;
    this.rule = rule;
    this.sumDepth = 0;
    for (const set of listed) {
      if (!this.listings.has(set)) this.listings.set(set, { members: set.members.size, rules: new Set() });
      this.listings.get(set)?.rules.add(rule);
    }
    let hook = this.descend({ cell: this.firstRoot + rule }, reads, ids, { rule, choices: [] });

    // Extra reads may come in another order each time, so take the tests that are there and add the rest.
    const tests = reads.filter((read) => read.kind === "test").map((read) => read.slot);
    for (let node = this.at(hook); this.kindOf(node) === N.TEST; node = this.at(hook)) {
      if (!path.extraReads) throw new Contradiction(node);
      hook = this.edgeOf(node, ids);
    }
    if (this.at(hook) === N.UNKNOWN) {
      hook = this.descend(hook, path.extraReads ?? [], ids);
      this.hang(hook, this.newLeaf(path, path.extraReads ? undefined : tests));
    }
    const leaf = this.at(hook);
    const known = this.kindOf(leaf) >= N.STEP ? this.heap.code[leaf + N.LABEL] : leaf === N.NOTHING ? undefined : -1;
    if (known !== path.label?.index) throw new Contradiction(leaf);
    return leaf;
  }

  /** A leaf for a step that is in no tree. It commutes with nothing. */
  bareLeaf(label: Label): number {
    let leaf = this.bareLeaves.get(label);
    if (leaf === undefined) {
      const [kind, shape] = label.action === undefined ? [N.NOTE, N.NOTE_SHAPE] : [N.STEP, 0];
      leaf = this.heap.allocate(N.WRITES, [kind, shape, label.index, label.rule, N.NO_FOOTPRINT]);
      this.bareLeaves.set(label, leaf);
    }
    return leaf;
  }

  /** What a node stands for, or else what a run read in its place, in words. */
  describe(slots: readonly Slot[], at: number | Read | undefined): string {
    const kinds = { test: N.TEST, sum: N.SUM, fork: N.FORK };
    const kind = typeof at === "object" ? kinds[at.kind] : this.kindOf(at ?? N.NOTHING);
    if (kind === N.SUM) return "went on to count some items";
    if (kind === N.FORK)
      return `made a choice among ${typeof at === "number" ? this.heap.code[at + N.BRANCH_COUNT] : (at as ForkRead).options}`;
    const slot = typeof at === "number" ? slots[this.heap.code[at + N.SLOT]] : (at as TestRead | undefined)?.slot;
    if (kind === N.TEST && slot) return `went on to read ${describePath(slot.path)}`;
    return kind === N.STEP ? "took a step" : at === N.NOTHING ? "did nothing" : "came to another end";
  }

  private descend(from: Hook, reads: readonly Read[], ids: Int32Array, start?: Subtree): Hook {
    let hook = from;
    let branch = start as Subtree;
    for (const read of reads) {
      if (read.kind === "test") hook = this.passTest(hook, read, ids);
      else if (read.kind === "sum") hook = this.passSum(hook, read, ids);
      else {
        hook = this.passFork(hook, read, branch);
        branch = this.branchAt((hook as { cell: number }).cell);
      }
    }
    return hook;
  }

  private passTest(hook: Hook, read: TestRead, ids: Int32Array): Hook {
    const { slot, view } = read;
    const map = view ? this.maps.viewMap(slot, view) : 0;
    return this.edgeOf(
      this.expect(
        hook,
        read,
        N.TEST_SIZE,
        [N.TEST, this.shapes.ofTest(slot.index, map), 0, 0, 0, 0, 0, slot.index, map],
        N.SLOT,
      ),
      ids,
    );
  }

  private passSum(hook: Hook, read: SumRead, ids: Int32Array): Hook {
    const { items, enough } = read;
    const limit = Math.min(enough, items.length);
    const node = this.expect(
      hook,
      read,
      N.ITEMS + items.length,
      [N.SUM, 0, 0, 0, 0, 0, 0, limit, items.length],
      N.ENOUGH,
    );
    this.sumDepth++;
    items.forEach((item, position) => {
      const end = this.descend({ cell: node + N.ITEMS + position }, item.reads, ids);
      const verdict = item.holds ? N.COUNTS : N.NOTHING;
      if (this.at(end) === N.UNKNOWN) this.hang(end, verdict);
      else if (this.at(end) !== verdict) throw new Contradiction(this.at(end));
    });
    this.sumDepth--;
    return { map: node + N.EDGES, key: Math.min(limit, items.filter((item) => item.holds).length) };
  }

  private passFork(hook: Hook, read: ForkRead, { rule, choices }: Subtree): Hook {
    const { options, choice } = read;
    const first =
      this.expect(hook, read, N.BRANCHES + options, [N.FORK, N.FORK_SHAPE, options], N.BRANCH_COUNT) + N.BRANCHES;
    for (let option = 0; option < options && !this.branches.has(first + options - 1); option++) {
      this.branches.set(first + option, { rule, choices: [...choices, option] });
    }
    return { cell: first + choice };
  }

  /** The node at a hook, made if there is none. One that is there must match the header from `firstFixed` on. */
  private expect(hook: Hook, read: Read, size: number, header: readonly number[], firstFixed: number): number {
    if (this.at(hook) === N.UNKNOWN) this.hang(hook, this.newNode(size, header));
    const node = this.at(hook);
    const matches = header.every((word, offset) => offset < firstFixed || this.heap.code[node + offset] === word);
    if (this.kindOf(node) !== header[0] || !matches) throw new Contradiction(node, read);
    return node;
  }

  private edgeOf(test: number, ids: Int32Array): Hook {
    const id = ids[this.heap.code[test + N.SLOT]] ?? 0;
    const view = this.heap.code[test + N.VIEW];
    return { map: test + N.EDGES, key: view === 0 ? id : this.maps.apply(view, id) };
  }

  private newLeaf({ label, writes, reads, listed }: Path, tested: readonly Slot[] | undefined): number {
    if (!label) return N.NOTHING;
    if (label.action === undefined) return this.bareLeaf(label);
    // Which slots a sum reads differs from state to state.
    const isOpenEnded = !tested || reads.some((read) => read.kind === "sum");
    const written = writes.map((write) => write.slot);
    const footprint = isOpenEnded ? N.NO_FOOTPRINT : this.footprints.of(label.rule, tested, listed, written);
    const pairs = writes.flatMap(({ slot, id, change }) => [
      slot.index,
      change ? -this.maps.changeMap(slot, change) : id,
    ]);
    const header = [N.STEP, this.shapes.ofStep(pairs), label.index, label.rule, footprint, writes.length];
    return this.newNode(N.WRITES + pairs.length, header.concat(pairs));
  }

  private newNode(size: number, contents: readonly number[]): number {
    const node = this.heap.allocate(size, contents);
    this.shapes.note(this.rule, node, this.sumDepth > 0);
    return node;
  }

  private kindOf(node: number): number {
    return node > N.COUNTS ? this.heap.code[node] : 0;
  }

  private at(hook: Hook): number {
    return hook.map === undefined ? this.heap.code[hook.cell] : this.heap.get(hook.map, hook.key);
  }

  private hang(hook: Hook, node: number): void {
    if (hook.map === undefined) this.heap.write(hook.cell, node);
    else this.heap.put(hook.map, hook.key, node);
  }
}
