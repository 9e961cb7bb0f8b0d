/** The pending timers of one node, and which of them could be the next to fire on a real clock. */
import type { PendingTimer } from "../../model/live/history.js";
import { DueTimes } from "./due-times.js";

export interface Timer extends Pick<PendingTimer, "kind" | "delay" | "site"> {
  readonly callback: () => void;
  isCleared?: boolean;
}

interface Entry {
  readonly timer: Timer;
  /** On the node's clock. */
  readonly due: number;
  /** Node runs an immediate that input or output has set before it looks at any timeout. */
  readonly precedesTimeouts: boolean;
  key?: number;
}

export class TimerQueue {
  /** Each in the order of setting. Positions count the timeouts first. */
  private readonly timeouts: Entry[] = [];
  private readonly immediates: Entry[] = [];
  private readonly dueTimes = new DueTimes();
  private isAfterInput = false;

  /** `now` is the node's clock, which a timer moves on to when it was due. */
  constructor(public now: number) {}

  beginStep(isAfterInput: boolean): void {
    this.isAfterInput = isAfterInput;
  }

  endStep(): void {
    this.dueTimes.letTimePass();
  }

  /** Starts it, or starts it again. */
  set(timer: Timer): void {
    this.remove(timer);
    const entry = { timer, due: this.now + timer.delay, precedesTimeouts: this.isAfterInput };
    if (timer.kind === "immediate") return void this.immediates.push(entry);
    this.timeouts.push(entry);
    this.dueTimes.add(timer.delay);
  }

  clear(timer: Timer): void {
    timer.isCleared = true;
    this.remove(timer);
  }

  fire(position: number): void {
    const { timer, due } = [...this.timeouts, ...this.immediates][position];
    if (timer.kind !== "immediate") this.dueTimes.assumeFirst(position);
    this.remove(timer);
    this.now = Math.max(this.now, due);
    timer.callback();
    if (timer.kind === "interval" && !timer.isCleared) this.set(timer);
  }

  /** Gives each timer that has none the least key that is free, and returns those keys. */
  assignKeys(): number[] {
    const entries = [...this.timeouts, ...this.immediates];
    return entries
      .filter(({ key }) => key === undefined)
      .map((entry) => {
        let free = 1;
        while (entries.some(({ key }) => key === free)) free++;
        return (entry.key = free);
      });
  }

  pending(): PendingTimer[] {
    return [...this.timeouts, ...this.immediates].map(({ timer: { kind, delay, site }, key }, at) => {
      const other = this.firstAhead(at);
      return { kind, delay, site, waitsFor: other < 0 || other === at ? undefined : other, key };
    });
  }

  /** What else decides the orders in which they can fire. */
  get fingerprint(): unknown {
    return [this.dueTimes.bounds, this.immediates.map(({ precedesTimeouts }) => precedesTimeouts)];
  }

  private firstAhead(position: number): number {
    const { timeouts, immediates } = this;
    if (position >= timeouts.length || immediates.some(({ precedesTimeouts }) => precedesTimeouts))
      return timeouts.length;
    const noLonger = timeouts.findIndex(({ timer }) => timer.delay <= timeouts[position].timer.delay);
    return noLonger < position ? noLonger : this.dueTimes.earlierThan(position);
  }

  private remove(timer: Timer): void {
    const entries = timer.kind === "immediate" ? this.immediates : this.timeouts;
    const at = entries.findIndex((entry) => entry.timer === timer);
    if (at < 0) return;
    entries.splice(at, 1);
    if (entries === this.timeouts) this.dueTimes.remove(at);
  }
}
