import { Refusal } from "../../checkers/refusal.js";
import { VERSION } from "../package.js";

const NOTICE_AFTER_SECONDS = 2;

/** Tells the user when nothing can take a command's jobs, and in the end gives up. */
export class Attendance {
  private lastServedAt = performance.now();
  private hasNoticed = false;

  constructor(
    private readonly address: string,
    private readonly notify: (notice: string) => void,
  ) {}

  served(): void {
    this.lastServedAt = performance.now();
    this.hasNoticed = false;
  }

  /** Returns the refusal, once this has lasted for longer than `patience` seconds. */
  unserved(isConnected: boolean, patience: number): Refusal | undefined {
    const seconds = (performance.now() - this.lastServedAt) / 1000;
    const trouble = isConnected
      ? `No worker of everyrun ${VERSION} is on the queue at ${this.address}. Start one: everyrun worker --queue URL`
      : `The queue's server at ${this.address} does not answer. Start it again`;
    if (seconds >= patience) return new Refusal(`${trouble}. Then run this command again.`);
    if (seconds < NOTICE_AFTER_SECONDS || this.hasNoticed) return undefined;
    this.hasNoticed = true;
    this.notify(`${trouble}. Waiting for up to ${patience} s.`);
    return undefined;
  }
}
