import { scramble } from "../../values/scramble.js";
import type { Swap } from "./permutation.js";

/** A number that is equal for two terms exactly when they are. Never 0. */
export type Term = number;

/** A term's words. After `IMAGES` comes its image under each swap, or 0, and then its members in order of size. */
const HEAD = 0;
const SIZE = 1;
const IS_VERIFIED = 2;
const IMAGES = 3;

/**
 * Hash-consed terms on which swaps act. A term is an atom, or a head with a multiset of members. Whole terms are
 * compared, so no collision can make one pass for another.
 */
export class Terms {
  used = 1;
  private words = new Int32Array(1 << 12);
  private table = new Int32Array(1 << 10);
  private compounds = 0;
  private readonly atoms: ((swap: Swap) => Term)[] = [];
  private readonly firstMember: number;

  constructor(nodes: number) {
    this.firstMember = IMAGES + nodes - 1;
  }

  /** A new atom. One without `imageUnder` is fixed by every swap. */
  atom(imageUnder?: (swap: Swap) => Term): Term {
    const term = this.allocate(-this.atoms.length, []);
    this.atoms.push(imageUnder ?? (() => term));
    return term;
  }

  /** Sorts `members` in place. */
  of(head: Term, members: Term[]): Term {
    sortNumbers(members);
    const { words, table, firstMember } = this;
    const mask = table.length - 1;
    let place = hashOf(head, members, 0, members.length) & mask;
    for (let term; (term = table[place]) !== 0; place = (place + 1) & mask) {
      if (words[term + HEAD] !== head || words[term + SIZE] !== members.length) continue;
      let same = 0;
      while (same < members.length && words[term + firstMember + same] === members[same]) same++;
      if (same === members.length) return term;
    }
    const term = (table[place] = this.allocate(head, members));
    if (2 * ++this.compounds > table.length) this.growTable();
    return term;
  }

  image(term: Term, swap: Swap): Term {
    const known = this.words[term + IMAGES + swap.index];
    if (known !== 0) return known;
    const head = this.words[term + HEAD];
    const members: Term[] = [];
    for (let at = 0; at < this.words[term + SIZE]; at++) {
      members.push(this.image(this.words[term + this.firstMember + at], swap));
    }
    const image = head > 0 ? this.of(this.image(head, swap), members) : this.atoms[-head](swap);
    this.words[image + IMAGES + swap.index] = term;
    return (this.words[term + IMAGES + swap.index] = image);
  }

  isVerified(term: Term): boolean {
    return this.words[term + IS_VERIFIED] === 1;
  }

  markVerified(term: Term): void {
    this.words[term + IS_VERIFIED] = 1;
  }

  private allocate(head: number, members: readonly Term[]): Term {
    const term = this.used;
    this.used += this.firstMember + members.length;
    if (this.used > this.words.length) {
      const larger = new Int32Array(2 * this.used);
      larger.set(this.words);
      this.words = larger;
    }
    const { words, firstMember } = this;
    words[term + HEAD] = head;
    words[term + SIZE] = members.length;
    for (let at = 0; at < members.length; at++) words[term + firstMember + at] = members[at];
    return term;
  }

  private growTable(): void {
    const { words, firstMember } = this;
    const table = new Int32Array(4 * this.table.length);
    const mask = table.length - 1;
    for (let term = 1; term < this.used; term += firstMember + words[term + SIZE]) {
      if (words[term + HEAD] <= 0) continue;
      let place = hashOf(words[term + HEAD], words, term + firstMember, words[term + SIZE]) & mask;
      while (table[place] !== 0) place = (place + 1) & mask;
      table[place] = term;
    }
    this.table = table;
  }
}

function hashOf(head: Term, members: ArrayLike<Term>, start: number, size: number): number {
  let hash = scramble(head);
  for (let at = start; at < start + size; at++) hash = scramble(hash + members[at]);
  return hash;
}

/** Most lists here are a few items long, where insertion beats the built-in sort several times over. */
export function sortNumbers(numbers: number[]): number[] {
  if (numbers.length > 32) return numbers.sort((left, right) => left - right);
  for (let next = 1; next < numbers.length; next++) {
    const moved = numbers[next];
    let place = next;
    for (; place > 0 && numbers[place - 1] > moved; place--) numbers[place] = numbers[place - 1];
    numbers[place] = moved;
  }
  return numbers;
}
