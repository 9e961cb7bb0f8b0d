/**
 * Normal operation and view changes of Viewstamped Replication (Liskov and Cowling, 2012). The buggy primary starts
 * its view from the longest log, without regard to the view in which each replica was last normal.
 */
import { always, cluster, defineSpec, every, protocol } from "everyrun";

const { role } = protocol();

function replica({ replicas, requests }, prefersLatestView) {
  const primaryOf = (view, ids) => ids()[view % replicas];
  const isMajority = (others) => 2 * (others + 1) > replicas;
  const isBetter = (one, other) =>
    prefersLatestView && one.lastNormal !== other.lastNormal
      ? one.lastNormal > other.lastNormal
      : one.log.length > other.log.length;

  function leaveFor(me, view, broadcast) {
    Object.assign(me, { view, status: "view-change", leaving: new Set(), offers: new Map(), acked: new Map() });
    broadcast({ type: "START_VIEW_CHANGE", view });
  }

  function enter(me, view, log) {
    Object.assign(me, { view, log, status: "normal", lastNormal: view, leaving: new Set(), offers: new Map() });
    me.acked = new Map();
  }

  return role({
    init: () => ({
      view: 0,
      status: "normal",
      lastNormal: 0,
      log: [],
      leaving: new Set(),
      offers: new Map(),
      acked: new Map(),
    }),
    actions: {
      request: {
        budget: requests,
        when: (me, { self, ids }) => me.status === "normal" && primaryOf(me.view, ids) === self,
        // A primary writes one operation at an index in a view, so the view identifies it.
        run: (me, { broadcast }) => broadcast({ type: "PREPARE", view: me.view, op: me.log.push(me.view) }),
      },
      timeout: {
        when: (me, { self, ids }) => me.status !== "normal" || primaryOf(me.view, ids) !== self,
        run: (me, { broadcast }) => leaveFor(me, me.view + 1, broadcast),
      },
    },
    on: {
      PREPARE(me, { view, op }, { from, send }) {
        if (me.status !== "normal" || view !== me.view || op !== me.log.length + 1) return;
        me.log.push(view);
        send(from, { type: "PREPARE_OK", view, op });
      },
      PREPARE_OK(me, { view, op }, { from, emit }) {
        if (me.status !== "normal" || view !== me.view) return;
        me.acked.set(from, op);
        if (isMajority([...me.acked.values()].filter((acked) => acked >= op).length))
          emit({ committed: me.log.slice(0, op), view });
      },
      START_VIEW_CHANGE(me, { view }, { from, self, ids, send, broadcast }) {
        if (view > me.view) leaveFor(me, view, broadcast);
        if (view !== me.view || me.status === "normal" || isMajority(me.leaving.size)) return;
        if (isMajority(me.leaving.add(from).size) && primaryOf(view, ids) !== self)
          send(primaryOf(view, ids), { type: "DO_VIEW_CHANGE", view, log: me.log, lastNormal: me.lastNormal });
      },
      DO_VIEW_CHANGE(me, { view, log, lastNormal }, { from, broadcast }) {
        if (view > me.view) leaveFor(me, view, broadcast);
        if (view !== me.view || me.status === "normal") return;
        if (!isMajority(me.offers.set(from, { log, lastNormal }).size)) return;
        const offers = [...me.offers].sort(([one], [other]) => one.localeCompare(other)).map(([, offer]) => offer);
        enter(me, view, [...offers.reduce((best, offer) => (isBetter(offer, best) ? offer : best), me).log]);
        broadcast({ type: "START_VIEW", view, log: me.log });
      },
      START_VIEW(me, { view, log }, { from, send }) {
        if (view < me.view || (view === me.view && me.status === "normal")) return;
        enter(me, view, [...log]);
        if (log.length > 0) send(from, { type: "PREPARE_OK", view, op: log.length });
      },
    },
  });
}

export default defineSpec({
  name: "viewstamped",
  params: { replicas: 5, views: 3, requests: 3, losses: 1, crashes: 1 },
  engines: { fixed: true, buggy: false },
  model: ({ params, engine }) =>
    cluster({
      roles: { replica: { ...replica(params, engine), count: params.replicas } },
      faults: { losses: params.losses, crashes: params.crashes },
      ghost: { committed: [] },
    })
      .bounds({ views: { replica: (me) => me.view <= params.views } })
      .observe((ghost, { events }) => {
        for (const { event } of events)
          for (const op of event.committed.slice(ghost.committed.length)) ghost.committed.push({ op, in: event.view });
      })
      .properties({
        "committed-survives": always(({ nodes, ghost }) =>
          every(nodes.replica, ({ state }) =>
            ghost.committed.every((entry, at) => state.lastNormal <= entry.in || state.log[at] === entry.op),
          ),
        ),
      }),
});
