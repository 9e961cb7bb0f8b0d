/**
 * Decides sequential consistency, by searching for an order of the calls that keeps each client's own. A call may be
 * put before any that other clients have long finished, so none can be forgotten.
 */
import { encodeInOrder, equal } from "../../values/encode.js";
import type { Place } from "../../values/places.js";
import { snapshot } from "../../values/snapshot.js";
import type { Transaction } from "../transaction.js";
import type { ConsistencyClaim } from "./claim.js";
import type { CallEvent } from "./events.js";
import {
  distinctResults,
  effectOf,
  entryOf,
  type Places,
  resultOf,
  type Tester,
  unasked,
  withEntry,
} from "./tester.js";

/** A call that has not returned may take effect at any time after its client's earlier answers, or never. */
interface Operation {
  readonly call: object;
  readonly status: "open" | "given up" | "returned";
  readonly result: unknown;
}

type History = ReadonlyMap<unknown, readonly Operation[]>;

interface Order {
  readonly state: unknown;
  /** The positions of the operations that it has placed, among those of all clients. */
  readonly placed: bigint;
  /** The result of the one operation that is asked about. */
  readonly asked?: { readonly result: unknown };
}

export class SequentialConsistencyTester implements Tester<History> {
  readonly initial: History = new Map();
  private readonly places: Places;

  constructor(
    private readonly object: ConsistencyClaim["object"],
    private readonly place: Place,
  ) {
    this.places = { state: place.field("state"), call: place.items.items.field("call") };
  }

  after(history: History, event: CallEvent): History {
    const operations = entryOf(history, event.client) ?? [];
    const open = operations.find(({ status }) => status === "open");
    const own = operations.filter((operation) => operation !== open);
    if (event.is === "call") {
      if (open) own.push({ ...open, status: "given up" });
      own.push({ call: event.call, status: "open", result: undefined });
    } else if (!open) throw unasked(event);
    else if (event.is === "returns") own.push({ ...open, status: "returned", result: resultOf(event.result) });
    return snapshot(withEntry(history, event.client, own.length > 0 ? own : undefined), undefined, this.place);
  }

  holds(history: History, transaction: Transaction): boolean {
    return !this.completeOrders(history, transaction).next().done;
  }

  hasOpenCall(history: History, client: unknown): boolean {
    return entryOf(history, client)?.at(-1)?.status === "open";
  }

  resultsFor(history: History, client: unknown, transaction: Transaction): unknown[] {
    const orders = [...this.completeOrders(history, transaction, entryOf(history, client)?.at(-1))];
    return distinctResults(orders.flatMap(({ asked }) => (asked ? [asked.result] : [])));
  }

  /** The orders that explain every answer, depth first, and once for each state that they lead to. */
  private *completeOrders(history: History, transaction: Transaction, asked?: Operation): Generator<Order> {
    const entries: { client: unknown; operation: Operation; bit: bigint; follows: bigint }[] = [];
    let returned = 0n;
    for (const [client, operations] of history) {
      let follows = 0n;
      for (const operation of operations) {
        const bit = 1n << BigInt(entries.length);
        entries.push({ client, operation, bit, follows });
        if (operation.status === "returned") follows |= bit;
      }
      returned |= follows;
    }
    const seen = new Set<string>();
    const stack: Order[] = [{ state: snapshot(this.object.init, undefined, this.places.state), placed: 0n }];
    for (let order = stack.pop(); order; order = stack.pop()) {
      if (seen.size === seen.add(encodeInOrder(order)).size) continue;
      if ((order.placed & returned) === returned) yield order;
      for (const { client, operation, bit, follows } of entries) {
        if ((order.placed & (bit | follows)) !== follows) continue;
        const effect = effectOf(this.object, order.state, { client, call: operation.call }, this.places, transaction);
        if (!effect || (operation.status === "returned" && !equal(effect.result, operation.result))) continue;
        const { state, result } = effect;
        stack.push({ state, placed: order.placed | bit, asked: operation === asked ? { result } : order.asked });
      }
    }
  }
}
