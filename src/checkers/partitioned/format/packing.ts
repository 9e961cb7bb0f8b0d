/** States as they lie on disk. There the slots of a `Packing` are columns, which the checkpoint numbers for itself. */
import type { Packing } from "../../../tables/index.js";

/** Records that are converted together stay in the processor's cache. */
const RECORDS_AT_ONCE = 1024;

/** Whether states packed in one way read the same in another, which has room for all their ids. */
export function readsAlike(older: Packing, newer: Packing): boolean {
  const kept = new Set(newer.fields.map(String));
  return older.words === newer.words && older.fields.every((field) => kept.has(String(field)));
}

/** Records of a state and `extra` more words, in another packing. If that changes nothing, it is the same array. */
export function converted(records: Int32Array, from: Packing, to: Packing, extra = 0): Int32Array {
  if (readsAlike(from, to)) return records;
  const [oldStride, newStride] = [from.words + extra, to.words + extra];
  const count = records.length / oldStride;
  const target = new Int32Array(count * newStride);
  const places = new Map(to.fields.map((field) => [field[0], field]));
  const moves = from.fields.flatMap(([column, word, shift, width]) => {
    const place = places.get(column);
    return place ? [{ word, shift, mask: 2 ** width - 1, newWord: place[1], newShift: place[2] }] : [];
  });
  for (let word = 0; word < extra; word++)
    moves.push({ word: from.words + word, shift: 0, mask: -1, newWord: to.words + word, newShift: 0 });
  for (let first = 0; first < count; first += RECORDS_AT_ONCE) {
    const end = Math.min(count, first + RECORDS_AT_ONCE) * oldStride;
    for (const { word, shift, mask, newWord, newShift } of moves) {
      for (
        let at = first * oldStride + word, into = first * newStride + newWord;
        at < end;
        at += oldStride, into += newStride
      )
        target[into] |= ((records[at] >> shift) & mask) << newShift;
    }
  }
  return target;
}

/** The same packing with its slots as columns, or its columns as slots. */
export function renumbered({ words, fields }: Packing, numberOf: (number: number) => number): Packing {
  return { words, fields: fields.map(([number, ...place]) => [numberOf(number), ...place]) };
}
