import type { Partitioner, StateRecords } from "../../../tables/index.js";

/** Words that one thread can send in one round, to all others together. */
const WORDS_PER_ROUND = 1 << 18;

export function newExchangeBuffer(threads: number): SharedArrayBuffer {
  return new SharedArrayBuffer((2 * threads * threads * boxSize(threads) + 1) * Int32Array.BYTES_PER_ELEMENT);
}

function boxSize(threads: number): number {
  return Math.floor(WORDS_PER_ROUND / (threads - 1));
}

/**
 * Carries each successor to the thread that owns it. There is a box for each sender and receiver, twice over, so that
 * one round reads what the round before wrote. A box's first word is where its records end.
 */
export class Exchange {
  private readonly boxes: Int32Array;
  private readonly size: number;
  /** For each receiver, where this round's box starts and where the next record goes. */
  private readonly starts: Int32Array;
  private readonly ends: Int32Array;
  private round = 0;

  constructor(
    buffer: SharedArrayBuffer,
    readonly threads: number,
    private readonly self: number,
  ) {
    this.boxes = new Int32Array(buffer);
    this.size = boxSize(threads);
    this.starts = new Int32Array(threads);
    this.ends = new Int32Array(threads);
  }

  /** Hands over what the others sent in the last round, and empties this round's boxes. */
  open(receive: (records: Int32Array, start: number, end: number) => void): void {
    for (let other = 0; other < this.threads; other++) {
      const box = this.box(other, this.self);
      if (other !== this.self && this.boxes[box] > 0) receive(this.boxes, box + 1, this.boxes[box]);
    }
    this.round = (this.round + 1) | 0;
    for (let other = 0; other < this.threads; other++) {
      this.starts[other] = this.box(this.self, other);
      this.ends[other] = this.starts[other] + 1;
    }
  }

  /** Moves each record to its owner's box, this thread's own included. Those that do not fit move to the start, and their words are counted. */
  send(records: StateRecords, owners: Partitioner): number {
    const { boxes, starts, ends } = this;
    const { data, stride, end } = records;
    const room = this.size - stride;
    let left = 0;
    for (let record = 0; record < end; record += stride) {
      const owner = owners.of(data, record);
      const at = ends[owner];
      if (at - starts[owner] > room) {
        data.copyWithin(left, record, record + stride);
        left += stride;
        continue;
      }
      for (let word = 0; word < stride; word++) boxes[at + word] = data[record + word];
      ends[owner] = at + stride;
    }
    return left;
  }

  /** Hands over, at once, what this thread has sent to itself. */
  takeOwn(receive: (records: Int32Array, start: number, end: number) => void): void {
    const start = this.starts[this.self] + 1;
    receive(this.boxes, start, this.ends[this.self]);
    this.ends[this.self] = start;
  }

  /** Has the others stop walking, so that this thread need not wait long for them. The last word names the round. */
  callTime(): void {
    Atomics.store(this.boxes, this.boxes.length - 1, this.round);
  }

  get isTimeCalled(): boolean {
    return Atomics.load(this.boxes, this.boxes.length - 1) === this.round;
  }

  /** Returns whether anything was sent in this round. */
  close(): boolean {
    this.starts.forEach((start, other) => (this.boxes[start] = this.ends[other]));
    return this.starts.some((start, other) => this.ends[other] > start + 1);
  }

  private box(sender: number, receiver: number): number {
    return (((this.round & 1) * this.threads + sender) * this.threads + receiver) * this.size;
  }
}
