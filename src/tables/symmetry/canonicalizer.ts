import type { Layout } from "../layout.js";
import { type SwapCode, swapCode, type SymmetryPlan } from "./swap-code.js";

/**
 * Replaces a state with the one representative of its class. Nodes are sorted by a signature that renaming cannot
 * change; among the orders of nodes that tie, the least state wins. So the classes are exact.
 */
export class Canonicalizer {
  private readonly state: SwapCode;
  private readonly least: Int32Array;
  /** Whether node n and node n + 1 are of one group. */
  private readonly mayTrade: Uint8Array;
  /** Whether their order is still open. */
  private readonly isOpen: Uint8Array;

  constructor(
    code: Int32Array,
    private readonly layout: Layout,
    plan: SymmetryPlan,
  ) {
    this.state = swapCode(code, layout, plan);
    this.least = new Int32Array(layout.fields.length);
    this.mayTrade = Uint8Array.from(plan.swaps, (swap) => (swap ? 1 : 0));
    this.isOpen = new Uint8Array(plan.swaps.length);
  }

  apply(states: Int32Array, start: number): void {
    const { state } = this;
    state.load(states, start);
    const wasSorted = this.sort();
    const hasOpenTies = this.findOpenTies();
    if (hasOpenTies) {
      this.least.set(state.ids);
      this.tryOrders(1);
      state.ids.set(this.least);
    }
    if (hasOpenTies || !wasSorted) state.store(states, start);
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
    this.tryOrders(next + 1);
    let place = next;
    for (; place > 0 && this.isOpen[place - 1] === 1; place--) {
      this.state.swap(place - 1);
      this.tryOrders(next + 1);
    }
    for (; place < next; place++) this.state.swap(place);
  }

  private keepIfLeast(): void {
    const { least } = this;
    const { ids } = this.state;
    const { live } = this.layout;
    let index = 0;
    while (index < live.length && ids[live[index]] === least[live[index]]) index++;
    if (index < live.length && ids[live[index]] < least[live[index]]) least.set(ids);
  }
}
