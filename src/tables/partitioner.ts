import { type Layout, shiftOf, widthOf, wordOf } from "./layout.js";
import { scramble } from "../values/scramble.js";

/**
 * Says which partition a state belongs to, by Zobrist hashing. Each bit of each slot's id has a fixed random code, and the partition comes from the
 * exclusive or of the codes of the bits that are set. So a new layout moves no state to another partition.
 */
export class Partitioner {
  /** For each byte of a state, the code of each of its 256 values. */
  private readonly codes: Uint16Array;

  constructor(
    readonly layout: Layout,
    private readonly partitions: number,
  ) {
    this.codes = new Uint16Array(layout.words * 4 * 256);
    layout.fields.forEach((field, slot) => {
      for (let bit = 0; bit < widthOf(field); bit++) {
        const position = 32 * wordOf(field) + shiftOf(field) + bit;
        const code = scramble(1 + 32 * slot + bit);
        for (let byte = 0; byte < 256; byte++) {
          if ((byte >> (position & 7)) & 1) this.codes[256 * (position >> 3) + byte] ^= code;
        }
      }
    });
  }

  of(states: Int32Array, start: number): number {
    const { codes } = this;
    let code = 0;
    for (let word = 0, table = 0; table < codes.length; word++, table += 1024) {
      const bits = states[start + word];
      code ^= codes[table + (bits & 255)] ^ codes[table + 256 + ((bits >> 8) & 255)];
      code ^= codes[table + 512 + ((bits >> 16) & 255)] ^ codes[table + 768 + (bits >>> 24)];
    }
    return (code * this.partitions) >>> 16;
  }
}
