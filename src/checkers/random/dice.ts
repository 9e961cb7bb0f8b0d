import { scramble } from "../../tables/scramble.js";

/** A number below `limit`, from the high bits of a roll. */
export function below(roll: number, limit: number): number {
  return ((roll >>> 0) * limit * 2 ** -32) | 0;
}

/** Seeded random numbers. */
export class Dice {
  private counter = 0;

  seed(seed: number): void {
    this.counter = scramble(seed);
  }

  /** 32 random bits. */
  roll(): number {
    this.counter = (this.counter + 0x9e3779b9) | 0;
    return scramble(this.counter);
  }

  fraction(): number {
    return (this.roll() >>> 0) * 2 ** -32;
  }
}
