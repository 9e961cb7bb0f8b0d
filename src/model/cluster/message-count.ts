/** How many messages the whole network holds, in a slot of its own. It follows from the links, so it adds no states. */
import { equal } from "../../values/encode.js";
import { Reshape, type Slot, type Slots } from "../slots.js";
import type { LowerOptions } from "../system.js";
import type { Reader } from "../readers.js";
import type { Transaction } from "../transaction.js";
import { transform } from "../transform.js";
import type { Network } from "./config.js";
import * as queue from "./queue.js";

const PATH = ["messages in flight"];

const plus = transform("plus", (count: number, change: number) => count + change);
const isOver = transform("isOver", (count: number, limit: number) => count > limit);

export function inFlightBound(limit: number): string {
  return `at most ${limit} message${limit === 1 ? "" : "s"} in flight`;
}

export class MessageCount {
  /** Steps that write one slot do not commute, so there is none until something needs it. */
  private readonly slot: Slot<number> | undefined;

  constructor(
    private readonly slots: Slots,
    private readonly queues: readonly Slot<queue.Queue>[],
    private readonly network: Pick<Network, "order" | "maxInFlight">,
    private readonly options: LowerOptions,
  ) {
    const isNeeded = network.maxInFlight !== undefined || options.flattenExcept?.some((path) => equal(path, PATH));
    this.slot = isNeeded ? slots.add(PATH, 0) : undefined;
  }

  read(reader: Reader): number {
    if (this.slot) return reader.read(this.slot);
    if (this.options.flattenExcept) this.slots.overflow ??= new Reshape(PATH);
    return this.queues.reduce((sum, link) => sum + reader.view(link, queue.size), 0);
  }

  add(transaction: Transaction, change: number): void {
    if (this.slot && change !== 0) transaction.update(this.slot, plus(change));
  }

  beforeSending(transaction: Transaction, link: Slot<queue.Queue>, packet: queue.Packet): void {
    if (!this.slot) return;
    const isThere =
      this.network.order === "duplicating" && transaction.view(link, queue.holds(packet, link.place.keys));
    if (!isThere) this.add(transaction, 1);
  }

  beforeEmptying(transaction: Transaction, link: Slot<queue.Queue>): void {
    if (this.slot) this.add(transaction, -transaction.view(link, queue.size));
  }

  /** For the end of a step that has sent something. */
  enforceBound(transaction: Transaction): void {
    const limit = this.network.maxInFlight;
    if (this.slot && limit !== undefined && transaction.view(this.slot, isOver(limit))) {
      transaction.cut(inFlightBound(limit));
    }
  }
}
