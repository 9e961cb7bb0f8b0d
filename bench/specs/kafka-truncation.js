/**
 * Replication of one Kafka partition. The buggy follower cuts its log back to its high watermark, as before KIP-101,
 * and so can lead without a record that was acknowledged. The fixed one keeps its log until the leader corrects it.
 */
import { always, cluster, defineSpec, every, protocol } from "everyrun";

const { role } = protocol();

const controller = ({ elections }) =>
  role({
    init: () => ({ epoch: 0 }),
    actions: {
      elect: {
        each: ({ ids }) => ids("broker"),
        when: (me) => me.epoch < elections,
        run: (me, { peer, broadcast }) => broadcast({ type: "LEADER", epoch: ++me.epoch, leader: peer }),
      },
    },
  });

const broker = ({ writes, brokers }, cutsToWatermark) =>
  role({
    init: () => ({ epoch: 0, leader: null, log: [], watermark: 0, fetching: false, ends: new Map() }),
    actions: {
      produce: {
        budget: writes,
        when: (me, { self }) => me.leader === self,
        // A leader writes one record at an offset in an epoch, so the epoch identifies it.
        run: (me) => void me.log.push(me.epoch),
      },
      fetch: {
        when: (me, { self }) => me.leader !== null && me.leader !== self && !me.fetching,
        run(me, { send }) {
          me.fetching = true;
          send(me.leader, { type: "FETCH", epoch: me.epoch, offset: me.log.length, last: me.log.at(-1) ?? 0 });
        },
      },
    },
    on: {
      LEADER(me, { epoch, leader }, { self }) {
        Object.assign(me, { epoch, leader, fetching: false, ends: new Map() });
        if (cutsToWatermark && leader !== self) me.log.length = Math.min(me.log.length, me.watermark);
      },
      FETCH(me, { epoch, offset, last }, { from, send, emit }) {
        if (epoch !== me.epoch) return send(from, { type: "FENCED", epoch });
        if (offset > 0 && me.log[offset - 1] !== last) return send(from, { type: "DIVERGED", epoch });
        me.ends.set(from, offset);
        const replicated = me.ends.size === brokers - 1 ? Math.min(...me.ends.values()) : 0;
        if (replicated > me.watermark) emit({ acked: me.log.slice(0, (me.watermark = replicated)), epoch });
        send(from, { type: "RECORDS", epoch, records: me.log.slice(offset, offset + 1), watermark: me.watermark });
      },
      RECORDS(me, { epoch, records, watermark }) {
        if (epoch !== me.epoch) return;
        me.fetching = false;
        me.log.push(...records);
        me.watermark = Math.max(me.watermark, Math.min(watermark, me.log.length));
      },
      DIVERGED(me, { epoch }) {
        if (epoch !== me.epoch) return;
        me.fetching = false;
        me.log.pop();
      },
      FENCED(me, { epoch }) {
        if (epoch === me.epoch) me.fetching = false;
      },
    },
  });

export default defineSpec({
  name: "kafka-truncation",
  params: { brokers: 5, elections: 4, writes: 3, losses: 1 },
  engines: { fixed: false, buggy: true },
  model: ({ params, engine }) =>
    cluster({
      roles: {
        controller: controller(params),
        broker: { ...broker(params, engine), count: params.brokers, symmetric: true },
      },
      faults: { losses: params.losses },
      ghost: { acked: [] },
    })
      .observe((ghost, { events }) => {
        for (const { event } of events)
          for (const record of event.acked.slice(ghost.acked.length)) ghost.acked.push({ record, in: event.epoch });
      })
      .properties({
        "acked-survives": always(({ nodes, ghost }) =>
          every(
            nodes.broker,
            ({ id, state }) =>
              state.leader !== id ||
              ghost.acked.every((entry, at) => state.epoch < entry.in || state.log[at] === entry.record),
          ),
        ),
      }),
});
