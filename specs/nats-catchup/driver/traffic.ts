/** Holds the stream's frames, and ties each message of the trace to the frames that the servers really sent. */
import type { Lab } from "everyrun";
import { type Frame, Relay } from "./relay.js";
import { Decoder, type Fields } from "./wire.js";

interface Held {
  readonly frame: Frame;
  readonly fields: Fields;
}

export class Traffic {
  readonly relay: Relay;
  private readonly decoder = new Decoder();
  /** Undefined while the cluster forms, and everything passes. */
  private held: Held[] | undefined;

  constructor(lab: Lab) {
    this.relay = new Relay(lab, (frame) => {
      const fields = this.decoder.decode(frame);
      if (!fields || !this.held) return false;
      this.held.push({ frame, fields });
      return true;
    });
  }

  /** From now on no frame of the stream passes by itself. Those held so far can no longer be found. */
  holdAfresh(): void {
    this.held = [];
  }

  /** The newest held frame for each of the descriptions, once there is one for all. */
  find(from: string, to: string, descriptions: readonly Fields[]): Frame[] | undefined {
    const onRoute = (this.held ?? []).filter(({ frame }) => frame.from === from && frame.to === to);
    const frames = descriptions.flatMap((wanted) => {
      const fits = ({ fields }: Held): boolean => Object.keys(wanted).every((name) => fields[name] === wanted[name]);
      return onRoute.findLast(fits)?.frame ?? [];
    });
    return frames.length === descriptions.length ? frames : undefined;
  }
}
