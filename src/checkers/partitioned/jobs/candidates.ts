import type { Task } from "../../../runtime/task.js";
import { StateStore } from "../../../store/index.js";

/** About one state in this many passes the sieve without being a candidate. */
const SIEVE_BITS_PER_STATE = 16;
const STATES_PER_LOOK_UP = 1024;
const STATES_PER_YIELD = 2 ** 18;

/**
 * The states that were sent to a partition, from which those that it has seen are struck: delayed duplicate detection
 * (Korf, 2004). Only the candidates are indexed. The far more numerous stored states stream past a sieve of bits.
 */
export class Candidates {
  private readonly store: StateStore;
  private readonly sieve: Int32Array;
  private readonly sieveShift: number;
  private readonly isSeen: Uint8Array;
  private readonly passed: Int32Array;
  private readonly numbers = new Int32Array(STATES_PER_LOOK_UP);

  constructor(
    private readonly words: number,
    private readonly sleepSetWords: number,
    most: number,
  ) {
    this.store = new StateStore(words, sleepSetWords);
    this.sieveShift = Math.clz32(Math.min(2 ** 30, 64 + most * SIEVE_BITS_PER_STATE));
    this.sieve = new Int32Array(2 ** (32 - this.sieveShift - 5));
    this.isSeen = new Uint8Array(most);
    this.passed = new Int32Array(STATES_PER_LOOK_UP * words);
  }

  /** Each record is a state and its sleep set. */
  add(records: Int32Array): void {
    const { sieve, sieveShift, words } = this;
    const stride = words + this.sleepSetWords;
    this.store.addAll(records, 0, records.length, stride);
    for (let start = 0; start < records.length; start += stride) {
      const bit = sieveHash(records, start, words) >>> sieveShift;
      sieve[bit >>> 5] |= 1 << bit;
    }
  }

  *strike(states: Int32Array): Task {
    const step = STATES_PER_LOOK_UP * this.words;
    for (let start = 0; start < states.length; start += step) {
      this.strikeSome(states, start, Math.min(states.length, start + step));
      if (start % (STATES_PER_YIELD * this.words) === 0) yield;
    }
  }

  /** Those that are left, moved together within the store, which is of no use afterward. */
  takeNew(): { states: Int32Array[]; sleepSets: Int32Array[] } {
    const { store, words, sleepSetWords, isSeen } = this;
    const left = { states: new Array<Int32Array>(), sleepSets: new Array<Int32Array>() };
    for (let number = 0; number < store.size;) {
      const { states, sleepSets, from, to } = store.batch(number, store.size);
      let end = from;
      for (let index = from; index < to; index++) {
        if (isSeen[number++] === 1) continue;
        for (let word = 0; word < words; word++) states[end * words + word] = states[index * words + word];
        for (let word = 0; word < sleepSetWords; word++)
          sleepSets[end * sleepSetWords + word] = sleepSets[index * sleepSetWords + word];
        end++;
      }
      left.states.push(states.subarray(from * words, end * words));
      left.sleepSets.push(sleepSets.subarray(from * sleepSetWords, end * sleepSetWords));
    }
    return left;
  }

  private strikeSome(states: Int32Array, from: number, to: number): void {
    const { sieve, sieveShift, words, passed, numbers, isSeen } = this;
    // Which states pass is hard to predict, so they are first listed without a branch.
    let count = 0;
    for (let start = from; start < to; start += words) {
      const bit = sieveHash(states, start, words) >>> sieveShift;
      numbers[count] = start;
      count += (sieve[bit >>> 5] >>> bit) & 1;
    }
    for (let index = 0; index < count; index++) {
      for (let word = 0; word < words; word++) passed[index * words + word] = states[numbers[index] + word];
    }
    this.store.numbersOf(passed, count, words, numbers);
    for (let index = 0; index < count; index++) if (numbers[index] >= 0) isSeen[numbers[index]] = 1;
  }
}

function sieveHash(states: Int32Array, start: number, words: number): number {
  let hash = Math.imul(states[start], 0x2c1b3c6d);
  for (let word = 1; word < words; word++) hash = Math.imul(hash ^ (hash >>> 16) ^ states[start + word], 0x297a2d39);
  return hash;
}
