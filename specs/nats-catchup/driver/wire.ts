/** The stream's traffic as nats-server 2.9 encodes it, and which of it each message of the model stands for. */
import type { Entry, Message, Position } from "../state.js";
import type { Frame } from "./relay.js";

export const STREAM = "everyrun";
export const SUBJECT = "everyrun.messages";
export const SYNC_PREFIX = "$JSC.SYNC.";
export const appendSubject = (group: string): string => `$NRG.AE.${group}`;
export const voteSubject = (group: string): string => `$NRG.V.${group}`;

/** The names of streams' Raft groups begin with this. The cluster's own group is left alone. */
const STREAM_GROUP = "S-";
const SNAPSHOT_ENTRY = 6;

type Kind = "append" | "response" | "resent" | "vote request" | "vote" | "sync request" | "sync reply" | "publish";

/** The fields of a frame that tell it from others, or some of them to look for. */
export type Fields = { readonly kind: Kind } & Readonly<Record<string, string | number | boolean>>;

/** How far the real terms and log indexes are ahead of the model's. */
export type Offset = Readonly<Position>;

const KIND_BY_PREFIX: readonly (readonly [string, Kind])[] = [
  [appendSubject(STREAM_GROUP), "append"],
  [voteSubject(STREAM_GROUP), "vote request"],
  [SYNC_PREFIX, "sync request"],
  [SUBJECT, "publish"],
];

const KIND_OF_REPLY: Partial<Record<Kind, Kind>> = {
  append: "response",
  resent: "response",
  response: "resent",
  "vote request": "vote",
  "sync request": "sync reply",
};

/** Reply addresses are random, so an answer is recognised by the frame that gave out its address. */
export class Decoder {
  private readonly kindByAddress = new Map<string, Kind>();

  /** Undefined for a frame that is not the stream's. */
  decode(frame: Frame): Fields | undefined {
    const { subject, reply } = frame;
    const kind = this.kindByAddress.get(subject) ?? KIND_BY_PREFIX.find(([start]) => subject.startsWith(start))?.[1];
    if (!kind) return undefined;
    const replyKind = KIND_OF_REPLY[kind];
    if (reply && replyKind) this.kindByAddress.set(reply, replyKind);
    return { ...fieldsOf(kind, frame), kind };
  }
}

function fieldsOf(kind: Kind, { payload, reply }: Frame): Omit<Fields, "kind"> {
  const word = (at: number): number => Number(payload.readBigUInt64LE(at));
  switch (kind) {
    case "append":
    case "resent": {
      const entries = payload.readUInt16LE(40);
      const isSnapshot = entries > 0 && payload[46] === SNAPSHOT_ENTRY;
      return { term: word(8), commit: word(16), after: word(32), isHeartbeat: entries === 0, isSnapshot };
    }
    case "response":
      return { index: word(8), success: payload[24] === 1, asksForEntries: reply !== undefined };
    case "vote request":
      return { term: word(0), index: word(16) };
    case "vote":
      return { granted: payload[16] === 1 };
    case "sync request": {
      const request: { first_seq: number; last_seq: number } = JSON.parse(payload.toString());
      return { first: request.first_seq, last: request.last_seq };
    }
    case "sync reply":
      return payload.length === 0 ? { isEnd: true } : { sequence: word(1) };
    case "publish":
      return {};
  }
}

/** The frames that make up one message of the model, in order. */
export function framesFor(message: Message, offset: Offset): Fields[] {
  // An empty log is at 0 on both sides.
  const real = (index: number): number => (index === 0 ? 0 : index + offset.index);
  const resent = (after: number, entries: readonly Entry[]): Fields[] =>
    Array.from({ length: real(after + entries.length) - real(after) }, (_, count) => ({
      kind: "resent",
      after: real(after) + count,
      isSnapshot: false,
    }));
  const term = "term" in message ? message.term + offset.term : 0;
  switch (message.type) {
    case "VOTE_REQUEST":
      return [{ kind: "vote request", term, index: real(message.last.index) }];
    case "VOTE":
      return [{ kind: "vote", granted: true }];
    case "APPEND":
      return [{ kind: "append", term, after: real(message.after.index), isHeartbeat: false }];
    case "HEARTBEAT":
      return [
        { kind: "append", term, after: real(message.after.index), commit: real(message.commit), isHeartbeat: true },
      ];
    case "CONFIRM":
      return [{ kind: "response", success: true, index: real(message.index) }];
    case "REJECT":
      return [{ kind: "response", success: false, asksForEntries: false }];
    case "BEHIND":
      return [{ kind: "response", success: false, asksForEntries: true, index: real(message.index) }];
    case "RESEND":
      return resent(message.after.index, message.entries);
    case "SNAPSHOT": {
      const { index } = message.snapshot;
      return [{ kind: "resent", after: real(index), isSnapshot: true }, ...resent(index, message.entries)];
    }
    case "SYNC_REQUEST":
      return [{ kind: "sync request", first: message.first, last: message.last }];
    case "SYNC_REPLY": {
      const parts = message.messages.map((_, at): Fields => ({ kind: "sync reply", sequence: message.first + at }));
      return [...parts, { kind: "sync reply", isEnd: true }];
    }
  }
}

/** A vote request from term 0, in which nobody can be elected. Its one effect is to restart the election timer. */
export function staleVoteRequest(peer: string): Buffer {
  return Buffer.concat([Buffer.alloc(24), Buffer.from(peer)]);
}
