import { type Layout, pack, unpack } from "./layout.js";
import { DENSE } from "./nodes.js";

/** Symmetry in integers. All its maps are full and dense. */
export interface SymmetryPlan {
  /**
   * For each symmetric node, how to exchange it with the next of its group: triples of a slot, the slot's image, and
   * the map from id to renamed id plus one.
   */
  readonly swaps: readonly (Int32Array | undefined)[];
  /** Pairs of a slot and the map from its ids to their signatures. */
  readonly signatures: Int32Array;
}

/**
 * Replaces a state with the one representative of its class. Nodes are sorted by a signature that renaming cannot
 * change; among the orders of nodes that tie, the least state wins. So the classes are exact.
 */
export class Canonicalizer {
  private readonly ids: Int32Array;
  private readonly least: Int32Array;
  private readonly renamed: Int32Array;
  private readonly signatures: Int32Array;
  /** Whether the order of node n and node n + 1 is still open. */
  private readonly isOpen: Uint8Array;

  constructor(
    private readonly code: Int32Array,
    private readonly layout: Layout,
    private readonly plan: SymmetryPlan,
  ) {
    this.ids = new Int32Array(layout.fields.length);
    this.least = new Int32Array(layout.fields.length);
    this.renamed = new Int32Array(layout.fields.length);
    this.signatures = new Int32Array(plan.swaps.length);
    this.isOpen = new Uint8Array(plan.swaps.length);
  }

  apply(states: Int32Array, start: number): void {
    unpack(this.layout, states, start, this.ids);
    this.sign();
    const wasSorted = this.sort();
    if (this.findOpenTies()) {
      this.least.set(this.ids);
      this.tryOrders(1);
      pack(this.layout, this.least, states, start);
    } else if (!wasSorted) pack(this.layout, this.ids, states, start);
  }

  private sign(): void {
    const { code, ids, signatures } = this;
    const maps = this.plan.signatures;
    for (let node = 0; node < signatures.length; node++) signatures[node] = 0;
    for (let index = 0; index < maps.length; index += 2) {
      const signature = code[code[maps[index + 1] + DENSE] + ids[maps[index]]];
      const end = signature + 2 * code[signature];
      for (let pair = signature + 1; pair < end; pair += 2) signatures[code[pair]] += code[pair + 1];
    }
  }

  private sort(): boolean {
    const { signatures } = this;
    const { swaps } = this.plan;
    let wasSorted = true;
    for (let next = 1; next < signatures.length; next++) {
      for (let node = next - 1; node >= 0 && swaps[node] && signatures[node] > signatures[node + 1]; node--) {
        const greater = signatures[node];
        signatures[node] = signatures[node + 1];
        signatures[node + 1] = greater;
        this.swap(node);
        wasSorted = false;
      }
    }
    return wasSorted;
  }

  /** Nodes that tie are mostly true twins, whose order changes nothing. A run with any other tie is left open. */
  private findOpenTies(): boolean {
    const { signatures, isOpen } = this;
    let isAnyOpen = false;
    for (let first = 0, last = 0; first < signatures.length; first = ++last) {
      let areTwins = true;
      for (; this.plan.swaps[last] && signatures[last] === signatures[last + 1]; last++)
        areTwins &&= this.areTwins(last);
      for (let node = first; node <= last; node++) isOpen[node] = node < last && !areTwins ? 1 : 0;
      isAnyOpen ||= !areTwins;
    }
    return isAnyOpen;
  }

  /** Sinks node `next` to each place that is open to it, and for each tries every order of the nodes after it. */
  private tryOrders(next: number): void {
    if (next >= this.isOpen.length) return this.keepIfLeast();
    this.tryOrders(next + 1);
    let place = next;
    for (; place > 0 && this.isOpen[place - 1] === 1; place--) {
      this.swap(place - 1);
      this.tryOrders(next + 1);
    }
    for (; place < next; place++) this.swap(place);
  }

  private keepIfLeast(): void {
    const { ids, least } = this;
    const { live } = this.layout;
    let index = 0;
    while (index < live.length && ids[live[index]] === least[live[index]]) index++;
    if (index < live.length && ids[live[index]] < least[live[index]]) least.set(ids);
  }

  private areTwins(node: number): boolean {
    const { code, ids } = this;
    const moves = this.plan.swaps[node] as Int32Array;
    for (let move = 0; move < moves.length; move += 3) {
      if (code[code[moves[move + 2] + DENSE] + ids[moves[move]]] - 1 !== ids[moves[move + 1]]) return false;
    }
    return true;
  }

  private swap(node: number): void {
    const { code, ids, renamed } = this;
    const moves = this.plan.swaps[node] as Int32Array;
    for (let move = 0; move < moves.length; move += 3) {
      renamed[moves[move + 1]] = code[code[moves[move + 2] + DENSE] + ids[moves[move]]] - 1;
    }
    for (let move = 1; move < moves.length; move += 3) ids[moves[move]] = renamed[moves[move]];
  }
}
