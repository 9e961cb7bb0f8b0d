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
