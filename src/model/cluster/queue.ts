/** What a link holds, and the transforms that read and change it. */
import { compare, equalInOrder } from "../../values/encode.js";
import { transform } from "../transform.js";
import type { Typed } from "./role.js";

/** Why a message should not matter. An answer is one to an abandoned request. */
export type Mark = "obsolete" | "abandoned" | "answer";

export interface Packet {
  readonly message: Typed;
  readonly tag: unknown;
  /** Set if it stays on its link only to put that claim to the test. */
  readonly mark?: Mark;
}

/** An array for a FIFO link; for the others, how many copies of each packet it holds. */
export type Queue = readonly Packet[] | ReadonlyMap<Packet, number>;

type Fifo = readonly Packet[];
type Bag = ReadonlyMap<Packet, number>;

export function packetsIn(queue: Queue): readonly Packet[] {
  if (Array.isArray(queue)) return queue;
  const packets: Packet[] = [];
  for (const [packet, copies] of queue as Bag) for (let copy = 0; copy < copies; copy++) packets.push(packet);
  return packets;
}

function sizeOf(queue: Queue): number {
  if (Array.isArray(queue)) return queue.length;
  let size = 0;
  for (const copies of (queue as Bag).values()) size += copies;
  return size;
}

function withCopies(bag: Queue, packet: Packet, change: (copies: number) => number): Bag {
  const entries = [...(bag as Bag)];
  const at = entries.findIndex(([other]) => other.message.type === packet.message.type && equalInOrder(other, packet));
  const copies = change(entries[at]?.[1] ?? 0);
  if (at >= 0) return new Map(copies > 0 ? entries.with(at, [entries[at][0], copies]) : entries.toSpliced(at, 1));
  if (copies > 0) entries.push([packet, copies]);
  return new Map(entries.sort(([left], [right]) => compare(left, right)));
}

export function bagOf(packets: readonly Packet[]): Queue {
  return packets.reduce<Queue>((bag, packet) => withCopies(bag, packet, (copies) => copies + 1), new Map());
}

export const size = transform("size", sizeOf)();
export const exceeds = transform("exceeds", (queue: Queue, limit: number) => sizeOf(queue) > limit);
export const holdsType = transform("holdsType", (queue: Queue, type: string) =>
  packetsIn(queue).some((packet) => packet.message.type === type),
);

export const holds = transform("holds", (queue: Queue, packet: Packet) =>
  packetsIn(queue).some((other) => equalInOrder(other, packet)),
);

export const at = transform("at", (queue: Queue, position: number) => (queue as Fifo)[position] as Packet | undefined);
export const append = transform("append", (queue: Queue, packet: Packet): Queue => [...(queue as Fifo), packet]);
export const removeAt = transform("removeAt", (queue: Queue, position: number): Queue => {
  return (queue as Fifo).toSpliced(position, 1);
});
export const keepFirst = transform("keepFirst", (queue: Queue, kept: number): Queue => (queue as Fifo).slice(0, kept));

export const distinctSize = transform("distinctSize", (bag: Queue) => (bag as Bag).size)();
export const distinctAt = transform(
  "distinctAt",
  (bag: Queue, position: number) => [...(bag as Bag).keys()][position],
  {
    enumerates: true,
  },
);
export const addCopy = transform("addCopy", (bag: Queue, packet: Packet): Queue =>
  withCopies(bag, packet, (n) => n + 1),
);
export const addOnce = transform("addOnce", (bag: Queue, packet: Packet): Queue => withCopies(bag, packet, () => 1));
export const removeCopy = transform("removeCopy", (bag: Queue, packet: Packet): Queue => {
  return withCopies(bag, packet, (copies) => copies - 1);
});
