import { FIRST_MESSAGE } from "../state.js";
import type { RealServer } from "./server.js";
import { SUBJECT } from "./wire.js";

/** An answer comes only when the trace commits the message. */
const ACK_TIMEOUT_MS = 3_600_000;

/** Publishes with the official client, and keeps the sequence that it is told for each message. */
export class Publisher {
  readonly acks = new Map([[FIRST_MESSAGE, 1]]);
  /** What the model has acknowledged. */
  readonly expected = new Map(this.acks);
  /** Messages whose connection closed before an answer came, so that none can be seen. */
  readonly abandoned = new Set<string>();

  publish(server: RealServer, message: string): void {
    server.clients.app
      .request(SUBJECT, message, { timeout: ACK_TIMEOUT_MS })
      .then((answer) => {
        const { seq } = answer.json<{ seq?: number }>();
        if (seq) this.acks.set(message, seq);
      })
      .catch(() => this.abandoned.add(message));
  }
}
