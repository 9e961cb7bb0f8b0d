/** Classes of a service's own that reach outside their instances. */
const FACTORS = { twice: 2 };
const calls = [];
let last = 0;

export class Tally {
  twice(n) {
    calls.push(n);
    return n * FACTORS.twice;
  }
}

export class Remembering {
  keep(n) {
    if (n > 0) last = n;
    return last;
  }
}

export class Static {
  static last = 0;

  keep(n) {
    if (n > 0) Static.last = n;
    return Static.last;
  }
}

export class Holder {
  #row;

  constructor(row) {
    this.#row = row;
  }

  keep(n) {
    if (n > 0) this.#row.n = n;
    return this.#row.n;
  }
}
