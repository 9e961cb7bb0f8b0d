/** Holds the stream's frames, and ties each message of the trace to the frames that the servers really sent. */
import type { Lab } from "everyrun";
import { type Frame, Relay } from "./relay.js";
import { Decoder, type Fields } from "./wire.js";

interface Seen {
  readonly frame: Frame;
  readonly fields: Fields;
}

export class Traffic {
  readonly relay: Relay;
  private readonly decoder = new Decoder();
  private seen: Seen[] = [];
  private isHolding = false;

  constructor(lab: Lab) {
    this.relay = new Relay(lab, (frame) => {
      const fields = this.decoder.decode(frame);
      if (fields) this.seen.push({ frame, fields });
      return fields !== undefined && this.isHolding;
    });
  }

  /** From now on no frame of the stream passes by itself. Those seen so far can no longer be found. */
  holdAfresh(): void {
    this.seen = [];
    this.isHolding = true;
  }

  /** The newest frame for each of the descriptions, once there is one for all. */
  find(from: string, to: string, descriptions: readonly Fields[]): Frame[] | undefined {
    const onRoute = this.seen.filter(({ frame }) => frame.from === from && frame.to === to);
    const frames = descriptions.flatMap((wanted) => {
      const fits = ({ fields }: Seen): boolean => Object.keys(wanted).every((name) => fields[name] === wanted[name]);
      return onRoute.findLast(fits)?.frame ?? [];
    });
    return frames.length === descriptions.length ? frames : undefined;
  }
}
