import type { Slot } from "../../model/slots.js";
import type { System } from "../../model/system.js";
import { outlineHash } from "../../values/outline-hash.js";
import type { CodeHeap } from "../code-heap.js";
import { type Layout, widthOf } from "../layout.js";
import type { Domains } from "../learn/domains.js";
import type { Assignment, Assignments } from "./assignments.js";
import { Canonicalizer, type Permutable } from "./canonicalizer.js";
import { nodesIn, type Swap } from "./permutation.js";
import { ROW_ID, ROW_SIGNATURES, rowImages, type SymmetryPlan } from "./swap-code.js";

/** A slot with at most this many bits has room in an array for the row of every id. */
const WIDEST_DENSE = 16;
/** A state class only breaks ties, so that states which differ in nothing else have their nodes in the same order. */
const TIE_BITS = 12;

/** Slots that permutations turn into each other. */
interface SlotOrbit {
  readonly slots: readonly Slot[];
  /** Whether their initial values turn into each other too. Then the slots cost nothing until one of them changes. */
  readonly startsAlike: boolean;
  /** The groups whose nodes some value has mentioned. */
  readonly groups: Set<number>;
}

/** Tables the rows that `swap-code.ts` reads, as far as the states that were met need them. */
export class Rows {
  private readonly nodes: readonly string[];
  private readonly groupOf: ReadonlyMap<string, number>;
  private readonly swapAt: readonly (Swap | undefined)[];
  /** By slot. */
  private readonly orbits: SlotOrbit[] = [];
  private readonly maps: number[] = [];
  private readonly rowByAssignment = new Map<Assignment, number>();
  private readonly assignmentByRow = new Map<number, Assignment>();
  private plan: { layout: Layout; plan: SymmetryPlan } | undefined;
  private filler: { permutable: Permutable; canonicalizer: Canonicalizer } | undefined;

  constructor(
    private readonly system: System,
    private readonly swaps: readonly Swap[],
    private readonly assignments: Assignments,
    private readonly domains: Domains,
    private readonly heap: CodeHeap,
  ) {
    this.nodes = system.symmetric.flat();
    this.groupOf = new Map(system.symmetric.flatMap((group, index) => group.map((node) => [node, index])));
    this.swapAt = this.nodes.map((_, node) => swaps.find((swap) => swap.index === node));
  }

  /** In the order of their rows, which is how ties are broken. A checkpoint stores it, and counts on the signatures too. */
  get ranking(): Iterable<Assignment> {
    return this.assignmentByRow.values();
  }

  /** Takes in new slots. A set that has met a member gains a slot for each of its images. */
  addSlots(): void {
    const { assignments, swaps, maps, orbits } = this;
    const { list } = this.system.slots;
    for (; maps.length < list.length; maps.push(this.heap.newMap())) {
      if (orbits[maps.length]) continue;
      const slots = new Set([list[maps.length]]);
      for (const slot of slots) {
        for (const swap of swaps) slots.add(swap.slot(slot));
        if (this.system.slots.overflow) throw this.system.slots.overflow;
      }
      const startsAlike = [...slots].every((slot) =>
        swaps.every(
          (swap) => assignments.image(assignments.ofId(slot, 0), swap) === assignments.ofId(swap.slot(slot), 0),
        ),
      );
      const orbit = { slots: [...slots], startsAlike, groups: new Set<number>() };
      for (const slot of slots) orbits[slot.index] = orbit;
      this.plan = this.filler = undefined;
    }
  }

  /** The ids of a state's representative. Afterward generated code has every row that it needs to find it. */
  representative(state: readonly Assignment[]): Int32Array {
    const { canonicalizer, permutable } = (this.filler ??= this.newFiller());
    const { rows, signatures } = permutable;
    signatures.fill(0);
    state.forEach((assignment, slot) => {
      const row = (rows[slot] = this.rowOf(assignment));
      for (let node = 0; node < signatures.length; node++)
        signatures[node] += this.heap.code[row + ROW_SIGNATURES + node];
    });
    canonicalizer.apply();
    return rows.map((row) => this.idOf(row));
  }

  /** Lets generated code load this id. */
  withId(slot: Slot, id: number): Assignment {
    const assignment = this.assignments.ofId(slot, id);
    const row = this.rowOf(assignment);
    if (this.heap.code[row + ROW_ID] === 0) this.link(row, slot, id);
    return assignment;
  }

  planFor(layout: Layout): SymmetryPlan {
    if (this.plan?.layout === layout) return this.plan.plan;
    const { nodes, groupOf } = this;
    const signedBy = (slot: Slot): number[] => {
      const inPath = nodesIn(this.nodes, slot.path);
      const { groups } = this.orbits[slot.index];
      return [...nodes.keys()].filter((node) => inPath.has(nodes[node]) || groups.has(groupOf.get(nodes[node]) ?? -1));
    };
    const changing = new Set(Array.from(layout.live, (slot) => this.orbits[slot]));
    const slots = this.system.slots.list.filter(({ index }) => {
      return index < this.maps.length && (changing.has(this.orbits[index]) || !this.orbits[index].startsAlike);
    });
    const parts = slots.map((slot) => ({ slot: slot.index, rows: this.maps[slot.index], nodes: signedBy(slot) }));
    for (const { slot, rows } of parts) {
      const width = widthOf(layout.fields[slot] ?? 0);
      if (width <= WIDEST_DENSE) this.heap.reserveKeys(rows, 1 << width);
    }
    const partOf = new Map(slots.map((slot, part) => [slot, part]));
    const movesOf = (swap: Swap): [number, number][] =>
      [...slots.keys()]
        .filter((part) => parts[part].nodes.includes(swap.index) || parts[part].nodes.includes(swap.index + 1))
        .map((part) => [part, partOf.get(swap.slot(slots[part])) as number]);
    this.plan = { layout, plan: { parts, swaps: this.swapAt.map((swap) => swap && movesOf(swap)) } };
    return this.plan.plan;
  }

  /** A state over all slots whose swaps table whatever they lack. */
  private newFiller(): NonNullable<Rows["filler"]> {
    const slots = this.system.slots.list;
    const [rows, swapped] = [new Int32Array(slots.length), new Int32Array(slots.length)];
    const swapInto = (node: number): Int32Array => {
      const swap = this.swapAt[node] as Swap;
      for (let slot = 0; slot < rows.length; slot++)
        swapped[swap.slot(slots[slot]).index] = this.imageOf(rows[slot], swap);
      return swapped;
    };
    const permutable: Permutable = {
      rows,
      signatures: new Int32Array(this.nodes.length),
      swap: (node) => rows.set(swapInto(node)),
      areTwins: (node) => swapInto(node).every((row, slot) => row === rows[slot]),
      tiesAreTwins: () => false,
    };
    const mayTrade = Uint8Array.from(this.swapAt, (swap) => (swap ? 1 : 0));
    return { permutable, canonicalizer: new Canonicalizer(permutable, mayTrade) };
  }

  private imageOf(row: number, swap: Swap): number {
    const { heap } = this;
    const link = rowImages(this.nodes.length) + swap.index;
    if (heap.code[row + link] !== 0) return heap.code[row + link];
    const assignment = this.assignments.image(this.assignmentAt(row), swap);
    let image = this.rowByAssignment.get(assignment);
    if (image === undefined) {
      const hashes = this.nodes.map((_, node) => heap.code[row + ROW_SIGNATURES + node]);
      image = this.newRow(assignment, hashes.toSpliced(swap.index, 2, hashes[swap.index + 1], hashes[swap.index]));
    }
    heap.code[image + link] = row;
    return (heap.code[row + link] = image);
  }

  private idOf(row: number): number {
    if (this.heap.code[row + ROW_ID] === 0) {
      const { slot, value } = this.assignmentAt(row);
      this.link(row, slot, this.domains.idOf(slot, value));
    }
    return this.heap.code[row + ROW_ID] - 1;
  }

  private link(row: number, slot: Slot, id: number): void {
    this.heap.code[row + ROW_ID] = id + 1;
    this.heap.put(this.maps[slot.index], id, row);
  }

  private assignmentAt(row: number): Assignment {
    return this.assignmentByRow.get(row) as Assignment;
  }

  rowOf(assignment: Assignment): number {
    const known = this.rowByAssignment.get(assignment);
    if (known !== undefined) return known;
    const { slot, value } = assignment;
    const { groups, startsAlike } = this.orbits[slot.index];
    // A value says something about a node by no longer mentioning it, and no state need hold the initial one.
    for (const node of slot.form ? this.nodes : nodesIn(this.nodes, [value, slot.initial])) {
      if (groups.size < groups.add(this.groupOf.get(node) as number).size) this.plan = undefined;
    }
    // Counting from the initial value keeps the representatives of stored states when a slot first changes.
    const initial = startsAlike ? this.hashesOf(slot, slot.initial) : [];
    return this.newRow(
      assignment,
      this.hashesOf(slot, value).map((hash, node) => hash - (initial[node] ?? 0)),
    );
  }

  private newRow(assignment: Assignment, hashes: readonly number[]): number {
    const row = this.heap.allocate(rowImages(hashes.length) + hashes.length - 1, [0, ...hashes]);
    this.rowByAssignment.set(assignment, row);
    this.assignmentByRow.set(row, assignment);
    return row;
  }

  /** What a value in this slot says about each node, in terms that no permutation changes. */
  private hashesOf(slot: Slot, value: unknown): number[] {
    const { form } = slot;
    if (form) return this.nodes.map((node) => form.hash(value, node) >>> (32 - TIE_BITS));
    const shift = this.system.timing ? TIE_BITS : 0;
    const mentioned = nodesIn(this.nodes, [slot.path, value]);
    return this.nodes.map((node) =>
      mentioned.has(node)
        ? outlineHash([slot.path, value], (text) => (text === node ? -1 : this.groupOf.get(text))) << shift
        : 0,
    );
  }
}
