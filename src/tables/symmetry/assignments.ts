import { copyFor, type Slot } from "../../model/slots.js";
import type { Rename } from "../../values/snapshot.js";
import { type Domains, Interner } from "../learn/domains.js";
import type { Swap } from "./permutation.js";

/** A slot with a value. There is one object for each. */
export interface Assignment {
  readonly index: number;
  readonly slot: Slot;
  readonly value: unknown;
  /** By the index of a swap, as far as they have been asked for. */
  readonly images: Assignment[];
}

/**
 * The values that permutations lead through. They are numbered apart from the domains: a value may have n! images, and
 * only those in representatives should take bits in a state.
 */
export class Assignments {
  private count = 0;
  private readonly bySlot: { interner: Interner; met: Assignment[]; byId: Assignment[] }[] = [];

  constructor(private readonly domains: Domains) {}

  /** `value` must be a snapshot. */
  of(slot: Slot, value: unknown): Assignment {
    const { interner, met } = this.partOf(slot);
    return (met[interner.idOf(value)] ??= { index: this.count++, slot, value, images: [] });
  }

  ofId(slot: Slot, id: number): Assignment {
    return (this.partOf(slot).byId[id] ??= this.of(slot, this.domains.valuesOf(slot)[id]));
  }

  /** For a value that need be neither frozen nor in canonical order. */
  ofCopy(slot: Slot, value: unknown, rename?: Rename): Assignment {
    return this.of(slot, copyFor(slot, value, rename));
  }

  image(assignment: Assignment, swap: Swap): Assignment {
    const known = assignment.images[swap.index];
    if (known) return known;
    const image = this.ofCopy(swap.slot(assignment.slot), assignment.value, swap.rename);
    image.images[swap.index] = assignment;
    return (assignment.images[swap.index] = image);
  }

  private partOf(slot: Slot): Assignments["bySlot"][number] {
    return (this.bySlot[slot.index] ??= { interner: new Interner(slot.form?.keyOf), met: [], byId: [] });
  }
}
