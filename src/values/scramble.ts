/** Mixes the bits of a word, one to one. 0 stays 0. */
export function scramble(value: number): number {
  let mixed = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
  return mixed ^ (mixed >>> 15);
}

/** A number below `limit`, from the high bits of a well-mixed word. */
export function below(bits: number, limit: number): number {
  return ((bits >>> 0) * limit * 2 ** -32) | 0;
}

/** A seeded stream of numbers strictly between 0 and 1. */
export function fractions(seed: number): () => number {
  let counter = scramble(seed);
  return () => ((scramble((counter = (counter + 0x9e3779b9) | 0)) >>> 0) + 0.5) * 2 ** -32;
}
