import { crc32 } from "node:zlib";
import type { Packing } from "../../../tables/index.js";

export const MOST_PARTITIONS = 2 ** 12;

/**
 * Says which partition a state belongs to, by Zobrist hashing: each bit of each column's id has a code, and the state
 * has the exclusive or of those of the bits that are set. So a new packing moves no state, and twice the partitions
 * split each in two. Unlike the hash that shares states between threads, this one is stored data, and may never change.
 */
export class Partitions {
  /** For each byte of a state, the code of each of its 256 values. */
  private readonly codes: Uint16Array;

  /** `count` is a power of two. */
  constructor(
    { words, fields }: Packing,
    readonly count: number,
  ) {
    this.codes = new Uint16Array(words * 4 * 256);
    for (const [column, word, shift, width] of fields) {
      for (let bit = 0; bit < width; bit++) {
        const position = 32 * word + shift + bit;
        const code = Math.imul(crc32(`${column}.${bit}`), 0x9e3779b1) >>> 16;
        for (let byte = 0; byte < 256; byte++) {
          if ((byte >> (position & 7)) & 1) this.codes[256 * (position >> 3) + byte] ^= code;
        }
      }
    }
  }

  of(states: Int32Array, start: number): number {
    const { codes } = this;
    let code = 0;
    for (let at = start, table = 0; table < codes.length; at++, table += 1024) {
      const bits = states[at];
      code ^= codes[table + (bits & 255)] ^ codes[table + 256 + ((bits >> 8) & 255)];
      code ^= codes[table + 512 + ((bits >> 16) & 255)] ^ codes[table + 768 + (bits >>> 24)];
    }
    return (code * this.count) >>> 16;
  }

  /** Moves the records of one partition to the start, and returns them. */
  select(partition: number, records: Int32Array, stride: number): Int32Array {
    let end = 0;
    for (let record = 0; record < records.length; record += stride) {
      if (this.of(records, record) !== partition) continue;
      for (let word = 0; word < stride; word++) records[end++] = records[record + word];
    }
    return records.subarray(0, end);
  }
}
