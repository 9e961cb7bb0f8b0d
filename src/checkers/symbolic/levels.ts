import type { Vector } from "./diagrams/sets.js";

/** Which slot each level of the diagrams holds, from the top. A slot with no level has its first value in every state. */
export class SlotLevels {
  readonly depth: number;
  private readonly levels: (number | undefined)[];

  constructor(readonly slots: readonly number[]) {
    this.depth = slots.length;
    this.levels = Array.from({ length: Math.max(...slots) + 1 }, () => undefined);
    slots.forEach((slot, level) => (this.levels[slot] = level));
  }

  of(slot: number): number | undefined {
    return this.levels[slot];
  }

  /** Whether a vector can stand for the state. */
  fits(ids: Int32Array): boolean {
    return ids.every((id, slot) => id === 0 || this.levels[slot] !== undefined);
  }

  vectorOf(ids: Int32Array): Vector {
    return new Int32Array(this.depth).map((_, level) => ids[this.slots[level]] ?? 0);
  }

  idsOf(vector: Vector): Int32Array {
    const ids = new Int32Array(this.levels.length);
    for (let level = 0; level < this.depth; level++) ids[this.slots[level]] = vector[level];
    return ids;
  }
}
