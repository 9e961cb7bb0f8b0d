import type { Slot } from "../../model/slots.js";
import type { Rule, System } from "../../model/system.js";
import { encode } from "../../values/encode.js";
import { outlineHash } from "../../values/outline-hash.js";
import type { SymmetryPlan } from "./swap-code.js";
import type { CodeHeap } from "../code-heap.js";
import type { Domains } from "../learn/domains.js";
import type { Layout } from "../layout.js";
import { Asymmetry, type Mirrored, Permutation } from "./permutation.js";

/** What is tabled for one slot: maps from an id to its image under each swap, and to its signature. */
interface SlotMaps {
  readonly swapped: readonly number[];
  readonly signatures: number;
  /** The nodes that some value of the slot says something about. */
  readonly signed: Set<number>;
  /** For each swap, whether it has changed any of the slot's values. */
  readonly renames: boolean[];
  /** Ids below this are in the maps. */
  filled: number;
}

/** Keeps the values closed under renaming, and tables what the canonicalizer needs, so that it never misses. */
export class Symmetry implements Mirrored {
  readonly ruleByKey: ReadonlyMap<string, number>;
  /** The symmetric nodes, group after group. */
  private readonly nodes: readonly string[];
  private readonly groupOf: ReadonlyMap<string, number>;
  /** `swaps[n]` exchanges nodes n and n + 1; there is none at the end of a group. */
  readonly swaps: readonly (Permutation | undefined)[];
  private readonly maps: SlotMaps[] = [];
  private plan: { layout: Layout; plan: SymmetryPlan } | undefined;
  private closedAt = -1;

  constructor(
    readonly system: System,
    readonly rules: readonly Rule[],
    private readonly heap: CodeHeap,
    readonly domains: Domains,
  ) {
    this.ruleByKey = new Map(rules.map((rule, index) => [encode(rule.key), index]));
    this.nodes = system.symmetric.flat();
    this.groupOf = new Map(system.symmetric.flatMap((group, index) => group.map((node) => [node, index])));
    this.swaps = system.symmetric.flatMap((group) =>
      group.map((node, at) => (at + 1 < group.length ? this.swap(node, group[at + 1]) : undefined)),
    );
  }

  private swap(one: string, other: string): Permutation {
    return new Permutation(this, new Map<string, string>().set(one, other).set(other, one));
  }

  /** Throws unless every rule, and every initial state, has its mirror images. */
  expectSymmetricStart(initial: readonly Int32Array[]): void {
    const keyOf = (ids: Int32Array): string => this.system.slots.list.map((slot) => ids[slot.index] ?? 0).join();
    this.addMirrorImages();
    const keys = new Set(initial.map(keyOf));
    for (const swap of this.swaps) {
      if (!swap) continue;
      this.rules.forEach((_, rule) => swap.rule(rule));
      if (!initial.every((ids) => keys.has(keyOf(swap.state(ids))))) {
        throw new Asymmetry("an initial state is no longer one", swap);
      }
    }
  }

  addMirrorImages(): void {
    const slots = this.system.slots.list;
    while (this.closedAt !== this.domains.total + slots.length) {
      this.closedAt = this.domains.total + slots.length;
      for (const slot of slots) this.fill(slot);
    }
  }

  planFor(layout: Layout): SymmetryPlan {
    if (this.plan?.layout === layout) return this.plan.plan;
    const live = Array.from(layout.live, (index) => this.system.slots.list[index]);
    const movesOf = (swap: Permutation, at: number): SymmetryPlan["swaps"][number] =>
      live
        .filter((slot) => swap.slot(slot) !== slot || this.maps[slot.index].renames[at])
        .map((slot) => ({ slot: slot.index, image: swap.slot(slot).index, map: this.maps[slot.index].swapped[at] }));
    const plan: SymmetryPlan = {
      swaps: this.swaps.map((swap, at) => swap && movesOf(swap, at)),
      // A slot without bits signs too. Otherwise gaining bits would change the representatives of stored states.
      signatures: this.maps
        .slice(0, layout.fields.length)
        .map(({ signatures, signed }, slot) => ({ slot, map: signatures, nodes: [...signed] }))
        .filter(({ nodes }) => nodes.length > 0),
    };
    this.plan = { layout, plan };
    return plan;
  }

  private fill(slot: Slot): void {
    const { heap, swaps } = this;
    const maps = (this.maps[slot.index] ??= {
      swapped: swaps.map(() => heap.newMap()),
      signatures: heap.newMap(),
      signed: new Set(),
      renames: [],
      filled: 0,
    });
    for (const values = this.domains.valuesOf(slot); maps.filled < values.length; maps.filled++) {
      const id = maps.filled;
      swaps.forEach((swap, at) => {
        if (!swap) return;
        const image = swap.id(slot, id);
        heap.put(maps.swapped[at], id, image + 1);
        if (image === id || maps.renames[at]) return;
        maps.renames[at] = true;
        this.plan = undefined;
      });
      heap.put(maps.signatures, id, this.newSignature(slot, values[id]));
    }
  }

  /**
   * What a value in this slot says about each node: a hash, in terms that no renaming changes. A blank value says
   * nothing, so a slot that is never used, such as a node's link to itself, costs the canonicalizer nothing.
   */
  private newSignature(slot: Slot, value: unknown): number {
    const isBlank = ["[]", "M[]", "false", '"up"'].includes(encode(value));
    const mentioned = new Set<string>();
    const hashFor = (marked?: string): number =>
      outlineHash([slot.path, value], (text) => {
        if (!this.groupOf.has(text)) return undefined;
        mentioned.add(text);
        return text === marked ? -1 : this.groupOf.get(text);
      });
    if (!isBlank) hashFor();
    const { signed } = this.maps[slot.index];
    const hashes = this.nodes.map((node, at) => {
      if (!mentioned.has(node)) return 0;
      if (!signed.has(at)) this.plan = undefined;
      signed.add(at);
      return hashFor(node);
    });
    return this.heap.allocate(hashes.length, hashes);
  }
}
