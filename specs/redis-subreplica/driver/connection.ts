import { connect, type Socket } from "node:net";
import { type Frame, onFrames } from "./frames.js";

export const LOOPBACK = "127.0.0.1";

/** One direction of a connection. It holds every frame until it is told to let one go. */
export class Lane {
  readonly held: Frame[] = [];
  socket: Socket | undefined;
  /** How many frames other than PINGs have come. */
  nonPings = 0;
  released = 0;
  /** How many of the next frames answer a PING that the trace does not have. */
  surplus = 0;
  isOpen = false;

  take(frame: Frame, isWanted = true): void {
    if (frame.packet.type !== "PING") this.nonPings += 1;
    if (this.surplus > 0) this.surplus -= 1;
    else if (isWanted || this.isOpen) this.held.push(frame);
    if (this.isOpen) this.open();
  }

  release(): Frame | undefined {
    const frame = this.held.shift();
    if (!frame) return undefined;
    this.socket?.write(frame.bytes);
    this.released += 1;
    return frame;
  }

  /** Stops holding frames. */
  open(): void {
    this.isOpen = true;
    while (this.release());
  }
}

/**
 * The proxy's place in the connection that one node dials to another.
 *
 * Redis pings when its timer says so, and the trace says otherwise. So timer PINGs are dropped, as if the timer had not
 * fired. To get a PING, the proxy hangs up on the dialler, which dials again within 100 ms and opens with one. The
 * frames that are held, and the other node's half of the connection, stay as they are.
 */
export class Connection {
  /** From the dialler. */
  readonly own = new Lane();
  /** Back to the dialler. */
  readonly back = new Lane();
  /** How often the node has dialled. */
  dials = 0;

  /** Takes a new socket from the dialler, with the PING that it opened with. */
  accept(socket: Socket, ping: Frame): void {
    this.back.socket = socket;
    this.dials += 1;
    this.own.take(ping);
  }

  fromDialler(frame: Frame): void {
    this.own.take(frame, frame.packet.type !== "PING");
  }

  hangUp(): void {
    this.back.socket?.destroy();
  }

  close(): void {
    this.hangUp();
    this.own.socket?.destroy();
  }

  connectToListener(port: number): void {
    const socket = connect({ host: LOOPBACK, port, noDelay: true });
    // A broken socket shows as a frame that never arrives.
    socket.on("error", () => undefined);
    onFrames(socket, (frame) => this.back.take(frame));
    this.own.socket = socket;
  }
}
