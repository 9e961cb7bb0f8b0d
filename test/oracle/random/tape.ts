/** Turns a seed into decisions. Past `length` of them it takes the simplest, so a shorter tape makes a simpler model. */
export class Tape {
  private names = 0;

  constructor(
    private length: number,
    private seed: number,
  ) {}

  below(limit: number): number {
    if (this.length-- <= 0) return 0;
    this.seed = (Math.imul(this.seed, 1664525) + 1013904223) | 0;
    return (this.seed >>> 12) % limit;
  }

  /** True about once in `odds` times. */
  oneIn(odds: number): boolean {
    return this.below(odds) === odds - 1;
  }

  /** A variable name that this tape has not given before. */
  name(stem: string): string {
    return `${stem}${this.names++}`;
  }

  pick<T>(options: readonly T[]): T {
    return options[this.below(options.length)];
  }

  /** Picks one of the makers that are there, and runs it. */
  make(...makers: (false | undefined | (() => string))[]): string {
    return this.pick(makers.filter((maker) => typeof maker === "function"))();
  }

  /** An entry of an object literal, about once in `odds` times. */
  entry(odds: number, key: string, value: () => string | number): string {
    return this.oneIn(odds) ? `${key}: ${value()}, ` : "";
  }
}
