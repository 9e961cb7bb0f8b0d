import { OrbitTooLarge } from "./image.js";

/** The most orders of tied nodes that are tried for one state. */
const MAX_ORDERS = 250_000;
/** Many orders give the same state, as when nodes go in pairs. Past this many it pays to know them again. */
const REMEMBER_FROM = 200;

/** A state whose nodes can be swapped. */
export interface Permutable {
  /** For each slot, a number that stands for its value. */
  readonly rows: Int32Array;
  /** For each node, the sum of what the slots said about it when the state was loaded. */
  readonly signatures: Int32Array;
  /** Exchanges a node with the next. */
  swap(node: number): void;
  /** Whether that would change nothing. */
  areTwins(node: number): boolean;
  /** A short cut: true only if all neighbours with equal signatures are twins. */
  tiesAreTwins(): boolean;
}

/**
 * Turns a state into the one representative of its orbit. Nodes are sorted by a signature that no permutation
 * changes; among the orders of nodes that tie, the least state wins. So the classes are exact.
 */
export class Canonicalizer {
  private readonly least: Int32Array;
  /** Whether the order of node n and node n + 1 is still open. */
  private readonly isOpen: Uint8Array;
  private ordersTried = 0;
  private readonly begun = new Set<string>();

  /** `mayTrade[n]` is 1 if node n and node n + 1 are of one group. */
  constructor(
    private readonly state: Permutable,
    private readonly mayTrade: Uint8Array,
  ) {
    this.least = new Int32Array(state.rows.length);
    this.isOpen = new Uint8Array(mayTrade.length);
  }

  /** Returns false if the state is sure to be unchanged. Throws `OrbitTooLarge`. */
  apply(): boolean {
    const { state } = this;
    const wasSorted = this.sort();
    if (state.tiesAreTwins() || !this.findOpenTies()) return !wasSorted;
    this.least.set(state.rows);
    this.ordersTried = 0;
    if (this.begun.size > 0) this.begun.clear();
    this.tryOrders(1);
    state.rows.set(this.least);
    return true;
  }

  private sort(): boolean {
    const { state, mayTrade } = this;
    const { signatures } = state;
    let wasSorted = true;
    for (let next = 1; next < signatures.length; next++) {
      for (let node = next - 1; node >= 0 && mayTrade[node] === 1 && signatures[node] > signatures[node + 1]; node--) {
        const greater = signatures[node];
        signatures[node] = signatures[node + 1];
        signatures[node + 1] = greater;
        state.swap(node);
        wasSorted = false;
      }
    }
    return wasSorted;
  }

  /** Nodes that tie are mostly true twins, whose order changes nothing. A run with any other tie is left open. */
  private findOpenTies(): boolean {
    const { state, mayTrade, isOpen } = this;
    const { signatures } = state;
    let isAnyOpen = false;
    for (let first = 0, last = 0; first < signatures.length; first = ++last) {
      let areTwins = true;
      while (mayTrade[last] === 1 && signatures[last] === signatures[last + 1]) {
        areTwins &&= state.areTwins(last);
        last++;
      }
      for (let node = first; node <= last; node++) isOpen[node] = node < last && !areTwins ? 1 : 0;
      isAnyOpen ||= !areTwins;
    }
    return isAnyOpen;
  }

  /** Sinks node `next` to each place that is open to it, and for each tries every order of the nodes after it. */
  private tryOrders(next: number): void {
    if (next >= this.isOpen.length) return this.keepIfLeast();
    if (this.isOpen[next - 1] === 1 && this.ordersTried > REMEMBER_FROM && this.isRepeat(next)) return;
    this.tryOrders(next + 1);
    let place = next;
    for (; place > 0 && this.isOpen[place - 1] === 1; place--) {
      if (this.state.areTwins(place - 1)) continue;
      this.state.swap(place - 1);
      this.tryOrders(next + 1);
    }
    for (; place < next; place++) this.state.swap(place);
  }

  private isRepeat(next: number): boolean {
    const { begun } = this;
    return begun.size === begun.add(`${next}:${this.state.rows.join()}`).size;
  }

  private keepIfLeast(): void {
    if (++this.ordersTried > MAX_ORDERS) throw new OrbitTooLarge();
    const { least } = this;
    const { rows } = this.state;
    let slot = 0;
    while (slot < rows.length && rows[slot] === least[slot]) slot++;
    if (slot < rows.length && rows[slot] < least[slot]) least.set(rows);
  }
}
