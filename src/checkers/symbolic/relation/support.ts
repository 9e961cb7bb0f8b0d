/** The level of a trie in which cubes end, and of a support with no level. */
export const BOTTOM = 2 ** 29;

/** The levels that some cubes touch, as a list from the top down. Equal lists with one end are one object. */
export class Support {
  readonly serial: number;
  readonly rest: Support;
  private readonly longer = new Map<number, Support>();
  private readonly family: { count: number };

  constructor(
    readonly level = BOTTOM,
    rest?: Support,
  ) {
    this.rest = rest ?? this;
    this.family = rest?.family ?? { count: 0 };
    this.serial = this.family.count++;
  }

  /** This list below a higher level. */
  under(level: number): Support {
    let support = this.longer.get(level);
    if (!support) this.longer.set(level, (support = new Support(level, this)));
    return support;
  }

  union(other: Support): Support {
    if (other === this) return this;
    const level = Math.min(this.level, other.level);
    const below = (support: Support): Support => (support.level === level ? support.rest : support);
    return below(this).union(below(other)).under(level);
  }
}
