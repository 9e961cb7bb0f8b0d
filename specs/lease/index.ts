/**
 * A lease granted by a majority, under clocks that drift: the core of Raft's leader leases and of Redlock. A grantor
 * promises for `promise` on its own clock, and the holder trusts the lease for `trust` on its.
 */
import { always, cluster, count, defineSpec, some, sometimes } from "everyrun";
import { grantor, holder, store } from "./roles.js";

const twoHolders = ["one-holder"];
const allBreak = { fixed: twoHolders, late: twoHolders };
const lateBreaks = { late: twoHolders };
const withoutStore = ["fixed", "late"] as const;

export default defineSpec({
  name: "lease",
  description: "A majority lease whose safety rests on the lengths of timers, and a store that it guards",
  params: {
    promise: 10_000,
    trust: 9_700,
    driftPercent: 1,
    grantors: 3,
    holders: 2,
    writes: 0,
    writeDelay: 50,
    pauses: 0,
  },
  ranges: { grantors: { min: 1 }, holders: { min: 1 } },
  engines: {
    fixed: { countsFrom: "request", fences: true },
    late: { countsFrom: "grant", fences: true },
    unfenced: { countsFrom: "request", fences: false },
  } as const,
  engineDescriptions: {
    fixed: "The holder counts from its request, and its writes carry a fencing token",
    late: "The holder counts from the grant",
    unfenced: "The holder counts from its request, and the store takes every write",
  },
  scenarios: {
    drift: { engines: withoutStore, expect: lateBreaks },
    "thin-margin": { params: { trust: 9_803 }, engines: withoutStore, expect: allBreak },
    "no-drift": { params: { trust: 9_999, driftPercent: 0 }, engines: withoutStore, expect: lateBreaks },
    "no-margin": { params: { trust: 10_000, driftPercent: 0 }, engines: withoutStore, expect: allBreak },
    store: {
      description: "A write arrives within the margin, so the lease alone guards the store",
      params: { writes: 2 },
      engines: ["unfenced"],
      slow: true,
    },
    pause: {
      description: "A holder may be paused for longer than its lease",
      params: { writes: 2, pauses: 1 },
      engines: ["fixed", "unfenced"],
      slow: true,
      expect: { unfenced: ["no-stale-write"] },
    },
  },
  model({ params, engine: { countsFrom, fences } }) {
    const { promise, trust, driftPercent, writes, writeDelay, pauses } = params;
    const hasStore = writes > 0;
    const tokens = fences && hasStore ? Array.from({ length: params.holders }, (_, index) => index + 1) : [];
    const lease = cluster({
      roles: {
        grantor: { ...grantor(promise), count: params.grantors, symmetric: true },
        holder: { ...holder({ trust, countsFrom, tokens, writes }), count: params.holders, symmetric: true },
        store: { ...store, ids: hasStore ? ["store"] : [] },
      },
      network: { maxDelay: hasStore ? ({ to }) => (to === "store" ? writeDelay : undefined) : undefined },
      time: { driftPercent },
      faults: { pauses: { budget: pauses, nodes: ["holder"] } },
    });
    if (!hasStore) {
      return lease.properties({
        "one-holder": always(({ nodes }) => count(nodes.holder, ({ state }) => state.phase === "holding") <= 1),
        "the-lease-is-held": sometimes(({ nodes }) => some(nodes.holder, ({ state }) => state.phase === "holding")),
      });
    }
    return lease.properties({
      "no-stale-write": always(
        ({
          nodes: {
            store: [{ state }],
          },
        }) => new Set(state.log).size === state.log.length,
        {
          description: "Once the store has taken a write from the next holder, it takes none from the one before",
          explain: ({ nodes }) => `the store took writes from ${nodes.store[0].state.log.join(", then ")}`,
        },
      ),
      "the-lease-changes-hands": sometimes(({ nodes }) => nodes.store[0].state.log.length > 1),
    });
  },
});
