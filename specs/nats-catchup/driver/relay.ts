/** Stands on the routes between the servers, and holds back the messages that it is told to. */
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import type { Lab } from "everyrun";

export const HOST = "127.0.0.1";

/** A message on a route. `from` and `to` are server names. */
export interface Frame {
  readonly from: string;
  readonly to: string;
  readonly subject: string;
  readonly reply: string | undefined;
  readonly payload: Buffer;
  readonly bytes: Buffer;
}

/** One direction of one route. The names are known once both servers have introduced themselves. */
interface Lane {
  readonly target: Socket;
  readonly subscriptions: Set<string>;
  sender?: string;
  opposite?: Lane;
}

const LINE_END = "\r\n";

export class Relay {
  private readonly lanes = new Set<Lane>();

  /** `holds` sees every message, and returns true for one that must not pass now. */
  constructor(
    private readonly lab: Lab,
    private readonly holds: (frame: Frame) => boolean,
  ) {}

  /** Opens a port that leads to a server's route port. */
  async front(routePort: number): Promise<number> {
    const listener = createServer({ noDelay: true }, (caller) => {
      const callee = connect({ host: HOST, port: routePort, noDelay: true });
      const [there, back] = [this.pump(caller, callee), this.pump(callee, caller)];
      there.opposite = back;
      back.opposite = there;
    });
    this.lab.defer(() => {
      listener.close();
      for (const lane of this.lanes) lane.target.destroy();
    });
    const port = await this.lab.freePort();
    await once(listener.listen(port, HOST), "listening");
    return port;
  }

  /** What one server has told another that it listens to. */
  subscriptions(from: string, to: string): ReadonlySet<string> {
    return this.laneFor(from, to)?.subscriptions ?? new Set();
  }

  /** Lets held frames of one route through, in one write. */
  release(frames: readonly Frame[]): void {
    if (frames.length === 0) return;
    const lane = this.laneFor(frames[0].from, frames[0].to);
    if (!lane) throw new Error("the route that would carry the message is closed");
    lane.target.write(Buffer.concat(frames.map((frame) => frame.bytes)));
  }

  /** Two servers that dial each other have two routes for a moment, and close one. */
  private laneFor(from: string, to: string): Lane | undefined {
    const lanes = [...this.lanes].filter((lane) => lane.sender === from && lane.opposite?.sender === to);
    return lanes.find((lane) => lane.subscriptions.size > 0);
  }

  private pump(source: Socket, target: Socket): Lane {
    const lane: Lane = { target, subscriptions: new Set() };
    this.lanes.add(lane);
    let pending: Buffer = Buffer.alloc(0);
    source.on("data", (chunk) => {
      pending = Buffer.concat([pending, chunk]);
      for (let taken; (taken = this.takeOperation(lane, pending)) > 0;) pending = pending.subarray(taken);
    });
    source.on("error", () => target.destroy());
    source.on("close", () => {
      this.lanes.delete(lane);
      target.destroy();
    });
    return lane;
  }

  /** Handles the first operation of the route protocol. Returns its length, or 0 if it is not all there yet. */
  private takeOperation(lane: Lane, pending: Buffer): number {
    const lineLength = pending.indexOf(LINE_END);
    if (lineLength < 0) return 0;
    const line = pending.toString("utf8", 0, lineLength);
    const [operation, , subject, ...rest] = line.split(" ");
    const isMessage = operation === "RMSG" || operation === "HMSG";
    const bodyAt = lineLength + LINE_END.length;
    const length = isMessage ? bodyAt + Number(rest.at(-1)) + LINE_END.length : bodyAt;
    if (pending.length < length) return 0;
    const bytes = pending.subarray(0, length);

    if (operation === "INFO") lane.sender ??= JSON.parse(line.slice(operation.length)).server_name;
    if (operation === "RS+") lane.subscriptions.add(subject);
    if (operation === "RS-") lane.subscriptions.delete(subject);
    const [from, to] = [lane.sender, lane.opposite?.sender];
    const reply = operation === "RMSG" && rest.length === 2 ? rest[0] : undefined;
    const payload = bytes.subarray(bodyAt, -LINE_END.length);
    const isHeld = isMessage && from && to && this.holds({ from, to, subject, reply, payload, bytes });
    if (!isHeld) lane.target.write(bytes);
    return length;
  }
}
