import assert from "node:assert";

/** Where each slot's id lies in a packed state. */
export interface Layout {
  /** Rises with each new layout, so that a copy in another thread can be recognised. */
  readonly version: number;
  /** 32-bit words in a state. */
  readonly words: number;
  /** For each slot, its word, width and shift in one number. A slot that has had one value has no bits. */
  readonly fields: Int32Array;
  /** The slots that have bits. */
  readonly live: Int32Array;
}

/** Headroom beyond this is unlikely to be used, and makes a slot too wide to compile well. */
const MOST_SPARE_BITS = 4;
const LONG_STATE = 4;

export const wordOf = (field: number): number => field >>> 10;
export const widthOf = (field: number): number => (field >>> 5) & 31;
export const shiftOf = (field: number): number => field & 31;
export const maskOf = (field: number): number => (1 << widthOf(field)) - 1;

export function idAt(states: Int32Array, start: number, field: number): number {
  return (states[start + wordOf(field)] >>> shiftOf(field)) & maskOf(field);
}

export function setId(states: Int32Array, start: number, field: number, id: number): void {
  const word = start + wordOf(field);
  states[word] = (states[word] & ~(maskOf(field) << shiftOf(field))) | (id << shiftOf(field));
}

export function unpack({ fields, live }: Layout, states: Int32Array, start: number, ids: Int32Array): void {
  for (let index = 0; index < live.length; index++) ids[live[index]] = idAt(states, start, fields[live[index]]);
}

/** Slots past the end of `ids` hold id 0. */
export function pack({ words, fields, live }: Layout, ids: ArrayLike<number>, states: Int32Array, start: number): void {
  for (let word = 0; word < words; word++) states[start + word] = 0;
  for (let index = 0; index < live.length; index++) {
    const field = fields[live[index]];
    states[start + wordOf(field)] |= (ids[live[index]] ?? 0) << shiftOf(field);
  }
}

/** Parts one slot from the rest of a packed state, for as long as the layout lasts. */
export interface SlotMask {
  readonly words: number;
  isCurrent(): boolean;
  /** Copies the state with that slot at its initial value, and returns the slot's id. */
  split(states: Int32Array, start: number, target: Int32Array, targetStart: number): number;
}

export function slotMask({ words, fields }: Layout, slot: number, isCurrent: () => boolean): SlotMask {
  const split: SlotMask["split"] = (states, start, target, targetStart) => {
    for (let word = 0; word < words; word++) target[targetStart + word] = states[start + word];
    setId(target, targetStart, fields[slot], 0);
    return idAt(states, start, fields[slot]);
  };
  return { words, isCurrent, split };
}

/** Copies records, each a state and `extra` more words, into another layout. `target` may be `source`. */
export function repack(
  from: Layout,
  to: Layout,
  source: Int32Array,
  target: Int32Array,
  count: number,
  extra: number,
): void {
  const [oldStride, newStride] = [from.words + extra, to.words + extra];
  // A copy, so that the fields can be moved one at a time through all the records, in a loop of constants.
  const old = source.slice(0, count * oldStride);
  target.fill(0, 0, count * newStride);
  const move = (oldWord: number, oldShift: number, mask: number, newWord: number, newShift: number): void => {
    for (let at = oldWord, to = newWord; at < old.length; at += oldStride, to += newStride) {
      target[to] |= ((old[at] >> oldShift) & mask) << newShift;
    }
  };
  for (const slot of from.live) {
    const [was, is] = [from.fields[slot], to.fields[slot]];
    move(wordOf(was), shiftOf(was), maskOf(was), wordOf(is), shiftOf(is));
  }
  for (let word = 0; word < extra; word++) move(from.words + word, 0, -1, to.words + word, 0);
}

/** Whether states packed in one layout read the same in the other. Bits that no field uses are always zero. */
export function packsAlike(older: Layout, newer: Layout): boolean {
  return (
    older.words === newer.words && older.fields.every((field, slot) => field === 0 || field === newer.fields[slot])
  );
}

/** A layout for slots with these numbers of values. It packs like the previous one if it can. */
export function layOut(sizes: readonly number[], isFlag: (slot: number) => boolean, previous?: Layout): Layout {
  const widths = sizes.map((size) => 32 - Math.clz32(size - 1));
  const version = (previous?.version ?? 0) + 1;
  const finish = (words: number, fields: Int32Array): Layout => {
    return { version, words, fields, live: Int32Array.from([...fields.keys()].filter((slot) => fields[slot] !== 0)) };
  };
  const fits = previous?.fields.every((field, slot) => field === 0 || widths[slot] <= widthOf(field));
  const extended = previous && fits && place(widths, previous.words, previous.fields);
  if (extended) return finish(previous.words, extended);
  let words = 1;
  while (!place(widths, words)) words++;
  // A long state has many slots that are still growing, and one more word costs it little.
  if (words >= LONG_STATE && unusedBits(widths, words) < 16) words++;
  shareSpareBits(sizes, isFlag, widths, words);
  const fields = place(widths, words);
  assert(fields, "Spare bits are given only where they fit.");
  return finish(words, fields);
}

/**
 * Widens the slots that may grow, because every later change means repacking the store. One that has many values is
 * the likeliest to gain more, so the bits go in proportion to those in use.
 */
function shareSpareBits(
  sizes: readonly number[],
  isFlag: (slot: number) => boolean,
  widths: number[],
  words: number,
): void {
  const growing = [...sizes.keys()].filter((slot) => sizes[slot] > (isFlag(slot) ? 2 : 1));
  const claims = growing.flatMap((slot) =>
    Array.from({ length: MOST_SPARE_BITS }, (_, spare) => {
      const inUse = Math.log2(sizes[slot]);
      return { slot, slack: (widths[slot] + spare + 0.5 - inUse) / inUse };
    }),
  );
  const unused = unusedBits(widths, words);
  let spare = unused - Math.min(unused >> 2, sizes.filter((size) => size === 1).length);
  for (const { slot } of claims.sort((left, right) => left.slack - right.slack)) {
    if (spare === 0 || widths[slot] === 30) continue;
    widths[slot]++;
    if (place(widths, words)) spare--;
    else widths[slot]--;
  }
}

function unusedBits(widths: readonly number[], words: number): number {
  return 32 * words - widths.reduce((sum, width) => sum + width, 0);
}

/** First fit, widest first, around the fields that are `fixed`. No field spans two words. */
function place(
  widths: readonly number[],
  words: number,
  fixed: Int32Array = new Int32Array(0),
): Int32Array | undefined {
  const fields = new Int32Array(widths.length);
  fields.set(fixed);
  const used = new Array<number>(words).fill(0);
  for (const field of fixed) used[wordOf(field)] += widthOf(field);
  const homeless = [...widths.keys()].filter((slot) => widths[slot] > 0 && fields[slot] === 0);
  for (const slot of homeless.sort((left, right) => widths[right] - widths[left])) {
    const word = used.findIndex((bits) => bits + widths[slot] <= 32);
    if (word < 0) return undefined;
    fields[slot] = (word << 10) | (widths[slot] << 5) | used[word];
    used[word] += widths[slot];
  }
  return fields;
}
