/** How a copy orders the keys and members of a container, and of those inside it. */
export interface Arrangement {
  readonly sortsKeys: boolean;
  /** Those of a `Set` or a `Map`. */
  readonly sortsMembers: boolean;
  /** For the items of an array, the members of a `Set` and the values of a `Map`. */
  readonly items: Arrangement;
  /** For the keys of a `Map`. */
  readonly keys: Arrangement;
  field(name: string): Arrangement;
  /** Is told the keys of each record that is copied in the order that it has. */
  meet?(keys: readonly string[]): void;
}

class Uniform implements Arrangement {
  readonly items = this;
  readonly keys = this;
  readonly sortsMembers: boolean;

  constructor(readonly sortsKeys: boolean) {
    this.sortsMembers = sortsKeys;
  }

  field(): Arrangement {
    return this;
  }
}

export const SORTED: Arrangement = new Uniform(true);
export const AS_INSERTED: Arrangement = new Uniform(false);
