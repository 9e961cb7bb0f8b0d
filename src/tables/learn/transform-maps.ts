import type { Slot } from "../../model/slots.js";
import type { Transform } from "../../model/transform.js";
import { type CodeHeap, ROOMY } from "../code-heap.js";
import { type Domains, Interner } from "./domains.js";

interface Tabled {
  readonly slot: Slot;
  /** Numbers the transform's result for the slot's value with this id. */
  resultOf(id: number): number;
}

/** Views and changes as maps from id to id (plus one), filled in as they are needed. A reaction's runs user code. */
export class TransformMaps {
  /** For each slot, the maps by their transforms' keys. */
  private readonly views: Map<string, number>[] = [];
  private readonly changes: Map<string, number>[] = [];
  private readonly byMap = new Map<number, Tabled>();

  constructor(
    private readonly heap: CodeHeap,
    private readonly domains: Domains,
  ) {}

  viewMap(slot: Slot, view: Transform): number {
    return this.mapFor(this.views, slot, view, () => {
      const results = new Interner();
      return (result) => results.idOf(result);
    });
  }

  changeMap(slot: Slot, change: Transform): number {
    return this.mapFor(
      this.changes,
      slot,
      change,
      () => (result) =>
        change.isReaction ? this.domains.idOfLasting(slot, result) : this.domains.idOfCopy(slot, result),
    );
  }

  slotOf(map: number): Slot {
    return (this.byMap.get(map) as Tabled).slot;
  }

  apply(map: number, id: number): number {
    const known = this.heap.get(map, id);
    if (known !== 0) return known - 1;
    const result = (this.byMap.get(map) as Tabled).resultOf(id);
    this.heap.put(map, id, result + 1, ROOMY);
    return result;
  }

  private mapFor(
    bySlot: Map<string, number>[],
    slot: Slot,
    transform: Transform,
    numbering: () => (result: unknown) => number,
  ): number {
    const maps = (bySlot[slot.index] ??= new Map());
    let map = maps.get(transform.key);
    if (map === undefined) {
      const numberOf = numbering();
      const values = this.domains.valuesOf(slot);
      maps.set(transform.key, (map = this.heap.newMap()));
      this.byMap.set(map, { slot, resultOf: (id) => numberOf(transform.apply(values[id] as never)) });
    }
    return map;
  }
}
