/** Past this, the next doubling of an array would put its words beyond 32-bit indexes. */
export const MOST_WORDS = 2 ** 30;

/** A copy with room for at least this many words. */
export function enlarged(words: Int32Array, least: number): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(Math.max(least, 2 * words.length));
  larger.set(words);
  return larger;
}
