/** Turns a list of numbers into decisions. Zero always means the simplest, so shrinking the list shrinks the model. */
export class Tape {
  private position = 0;
  private names = 0;

  constructor(private readonly numbers: readonly number[]) {}

  below(limit: number): number {
    return (this.numbers[this.position++] ?? 0) % limit;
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
