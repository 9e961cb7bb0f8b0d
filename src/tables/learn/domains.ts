import type { Slot, Slots } from "../../model/slots.js";
import { encodeInOrder } from "../../values/encode.js";
import { snapshot } from "../../values/snapshot.js";
import { type Layout, maskOf } from "../layout.js";

/** A `Map` holds fewer than 2^24 entries; a search stops at this many values of one slot. */
export const MAX_VALUES = 16_000_000;

const SMALL = 16;

/** Numbers the values met so far, from 0, by their contents and order. */
export class Interner {
  readonly values: unknown[] = [];
  private readonly ids = new Map<unknown, number>();

  /** Ids plus one, by value, for the whole numbers that a counter runs through. */
  private smallIds = new Int32Array(SMALL);

  constructor(private readonly keyOf: (value: unknown) => string = encodeInOrder) {}

  idOf(value: unknown): number {
    if (typeof value === "number" && value > 0 && value < this.smallIds.length && Number.isInteger(value)) {
      return this.idOfSmall(value);
    }
    // A Map would merge 0 and -0.
    const key = typeof value === "number" && value !== 0 ? value : this.keyOf(value);
    let id = this.ids.get(key);
    if (id === undefined) {
      id = this.values.length;
      this.ids.set(key, id);
      this.values.push(value);
    }
    return id;
  }

  knownId(value: unknown): number | undefined {
    return typeof value === "object" ? this.ids.get(this.keyOf(value)) : undefined;
  }

  private idOfSmall(value: number): number {
    if (this.smallIds[value] !== 0) return this.smallIds[value] - 1;
    // The array may have grown over a value that was numbered in the Map.
    const id = this.ids.get(value) ?? this.values.push(value) - 1;
    this.smallIds[value] = id + 1;
    if (2 * this.values.length > this.smallIds.length) {
      const larger = new Int32Array(4 * this.smallIds.length);
      larger.set(this.smallIds);
      this.smallIds = larger;
    }
    return id;
  }
}

/** The values of every slot. Id 0 is the slot's initial value. */
export class Domains {
  /** Whether some id has been given out that the layout has no room for. */
  private overflows = false;
  mostValues = 1;
  /** Values over all slots, beyond the initial ones. */
  total = 0;
  private readonly interners: Interner[] = [];
  private readonly lastingIds: Map<unknown, number>[] = [];
  private fields: Int32Array = new Int32Array(0);

  constructor(private readonly slots: Slots) {}

  /** `value` must be a snapshot. */
  idOf(slot: Slot, value: unknown): number {
    this.slots.expectCurrent();
    const interner = this.of(slot);
    const known = interner.values.length;
    const id = interner.idOf(value);
    if (id < known) return id;
    this.total++;
    if (id > maskOf(this.fields[slot.index] ?? 0)) this.overflows = true;
    if (id >= this.mostValues) this.mostValues = id + 1;
    return id;
  }

  /** For a snapshot that comes again and again as the same object. */
  idOfLasting(slot: Slot, value: unknown): number {
    const known = (this.lastingIds[slot.index] ??= new Map());
    let id = known.get(value);
    if (id === undefined) known.set(value, (id = this.idOf(slot, value)));
    return id;
  }

  /** For a value that a transform built, which need be neither frozen nor in canonical order. */
  idOfCopy(slot: Slot, value: unknown): number {
    if (slot.form) return this.idOf(slot, value);
    return this.of(slot).knownId(value) ?? this.idOf(slot, snapshot(value, undefined, slot.place));
  }

  valuesOf(slot: Slot): readonly unknown[] {
    return this.of(slot).values;
  }

  sizes(): number[] {
    return this.slots.list.map((slot) => this.valuesOf(slot).length);
  }

  get outgrowsLayout(): boolean {
    return this.overflows || this.fields.length < this.slots.list.length;
  }

  fitInto(layout: Layout): void {
    this.fields = layout.fields;
    this.overflows = false;
  }

  private of(slot: Slot): Interner {
    while (this.interners.length <= slot.index) {
      const { form, initial } = this.slots.list[this.interners.length];
      const interner = new Interner(form?.keyOf);
      interner.idOf(initial);
      this.interners.push(interner);
    }
    return this.interners[slot.index];
  }
}
