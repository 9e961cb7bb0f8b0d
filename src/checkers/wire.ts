import { type MessagePort, receiveMessageOnPort } from "node:worker_threads";

/** Rounds are short, and waking a sleeping thread is slow beside them. */
const SPINS_BEFORE_SLEEP = 100_000;

export interface WireEnd {
  readonly port: MessagePort;
  /** How many messages each side has posted. */
  readonly posted: Int32Array;
  readonly side: 0 | 1;
}

/** Messages between two threads that do not return to their event loops. */
export class Wire<Outgoing, Incoming> {
  private received = 0;

  constructor(private readonly end: WireEnd) {}

  post(message: Outgoing): void {
    const { port, posted, side } = this.end;
    port.postMessage(message);
    Atomics.add(posted, side, 1);
    Atomics.notify(posted, side);
  }

  next(): Incoming {
    for (;;) {
      const message = this.receive(Infinity);
      if (message) return message;
    }
  }

  /** The next message, or undefined if none came in time. */
  receive(milliseconds: number): Incoming | undefined {
    const { port, posted, side } = this.end;
    const isQuiet = (): boolean => Atomics.load(posted, 1 - side) === this.received;
    for (let spin = 0; milliseconds > 0 && spin < SPINS_BEFORE_SLEEP && isQuiet(); spin++);
    Atomics.wait(posted, 1 - side, this.received, milliseconds);
    if (isQuiet()) return undefined;
    this.received = (this.received + 1) | 0;
    return receiveMessageOnPort(port)?.message;
  }
}
