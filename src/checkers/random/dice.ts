import { scramble } from "../../values/scramble.js";

/** Seeded random numbers, by SplitMix32. */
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
