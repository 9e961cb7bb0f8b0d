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

/** Set in every state's first word, so that zero can mark an empty place in the store. */
const OCCUPIED = 1 << 31;
/** Headroom beyond this is unlikely to be used, and makes a slot too wide to compile well. */
const MOST_SPARE_BITS = 4;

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

export function pack({ words, fields, live }: Layout, ids: ArrayLike<number>, states: Int32Array, start: number): void {
  states[start] = OCCUPIED;
  for (let word = 1; word < words; word++) states[start + word] = 0;
  for (let index = 0; index < live.length; index++) {
    const field = fields[live[index]];
    states[start + wordOf(field)] |= ids[live[index]] << shiftOf(field);
  }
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
  const ids = new Int32Array(to.fields.length);
  for (let record = 0; record < count; record++) {
    const [oldStart, newStart] = [record * (from.words + extra), record * (to.words + extra)];
    unpack(from, source, oldStart, ids);
    pack(to, ids, target, newStart);
    for (let word = 0; word < extra; word++) target[newStart + to.words + word] = source[oldStart + from.words + word];
  }
}

/** Whether states packed in one layout read the same in the other. */
export function packsAlike(older: Layout, newer: Layout): boolean {
  return older.words === newer.words && newer.fields.every((field, slot) => field === (older.fields[slot] ?? 0));
}

/**
 * A layout for slots with these numbers of values, in as few words as hold them. The spare bits are shared out at
 * once, fullest slot first, because every later change means repacking the store.
 */
export function layOut(sizes: readonly number[], previous?: Layout): Layout {
  const widths = sizes.map((size) => 32 - Math.clz32(size - 1));
  const version = (previous?.version ?? 0) + 1;
  if (previous && widths.every((width, slot) => width <= widthOf(previous.fields[slot] ?? 0))) {
    return { ...previous, version, fields: Int32Array.from(widths, (_, slot) => previous.fields[slot] ?? 0) };
  }
  let words = 1;
  while (!place(widths, words)) words++;
  const growing = [...sizes.keys()].filter((slot) => sizes[slot] > 2);
  growing.sort((left, right) => sizes[right] / 2 ** widths[right] - sizes[left] / 2 ** widths[left]);
  let spare = 32 * words - 1 - widths.reduce((sum, width) => sum + width, 0);
  for (let round = 0; round < MOST_SPARE_BITS; round++) {
    for (const slot of growing) {
      if (spare === 0 || widths[slot] === 30) continue;
      widths[slot]++;
      if (place(widths, words)) spare--;
      else widths[slot]--;
    }
  }
  const live = Int32Array.from([...widths.keys()].filter((slot) => widths[slot] > 0));
  return { version, words, fields: place(widths, words) as Int32Array, live };
}

/** First fit, widest first; no field spans two words. */
function place(widths: readonly number[], words: number): Int32Array | undefined {
  const fields = new Int32Array(widths.length);
  const used = new Array<number>(words).fill(0);
  const live = [...widths.keys()].filter((slot) => widths[slot] > 0);
  for (const slot of live.sort((left, right) => widths[right] - widths[left])) {
    const word = used.findIndex((bits, at) => bits + widths[slot] <= (at === 0 ? 31 : 32));
    if (word < 0) return undefined;
    fields[slot] = (word << 10) | (widths[slot] << 5) | used[word];
    used[word] += widths[slot];
  }
  return fields;
}
