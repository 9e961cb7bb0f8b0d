/** The multi-writer register of Attiya, Bar-Noy and Dolev: each call queries a majority, and then stores at one. */
import { cluster, defineSpec, linearizable, type NodeId, protocol, register, type Role, sometimes } from "everyrun";

/** A value and its timestamp. The writer's number breaks ties, so writers are not interchangeable. */
interface Version {
  seq: number;
  writer: number;
  value: number;
}

/** `call` numbers a client's calls, so that it can tell a late reply. */
type Message =
  | { type: "QUERY"; call: number }
  | { type: "VERSION"; call: number; version: Version }
  | { type: "STORE"; call: number; version: Version }
  | { type: "STORED"; call: number };

/** A write returns null. */
type Event = { call: "read" } | { call: "write"; value: number } | { returns: number | null };

interface Client {
  call: number;
  awaits: "VERSION" | "STORED" | null;
  heard: Set<NodeId>;
  newest: Version;
}

const { role } = protocol<Message, Event>();
const INITIAL: Version = { seq: 0, writer: 0, value: 0 };

function newerOf(one: Version, other: Version): Version {
  return (other.seq - one.seq || other.writer - one.writer) > 0 ? other : one;
}

/** Whether a reply belongs to a phase that is over. */
function isLate({ type, call }: Message, me: Readonly<Client>): boolean {
  return call !== me.call || type !== me.awaits;
}

/** A query only draws a reply, so it ends with its phase. A store does not: a late one still changes its replica. */
function isLateQuery({ type, call }: Message, me: Readonly<Client>): boolean {
  return type === "QUERY" && (call !== me.call || me.awaits !== "VERSION");
}

const DROPPING = {
  obsolete: { writer: isLate, reader: isLate },
  abandoned: { writer: isLateQuery, reader: isLateQuery },
};

const replica = role({
  init: () => ({ version: INITIAL }),
  on: {
    QUERY: ({ version }, { call }, { from, send }) => send(from, { type: "VERSION", call, version }),
    STORE(me, { call, version }, { from, send }) {
      me.version = newerOf(me.version, version);
      send(from, { type: "STORED", call });
    },
  },
});

function client(
  kind: "read" | "write",
  calls: number,
  replicas: number,
  stores: boolean,
): Role<Client, Message, Event> {
  const isLastOfMajority = (me: Client, from: NodeId): boolean => 2 * me.heard.add(from).size > replicas;
  const valueOf = (writer: number, call: number): number => 10 * writer + call;
  const finish = (me: Client): Event => {
    const returns = kind === "read" ? me.newest.value : null;
    me.awaits = null;
    me.heard.clear();
    me.newest = INITIAL;
    return { returns };
  };
  return role({
    init: (): Client => ({ call: 0, awaits: null, heard: new Set(), newest: INITIAL }),
    actions: {
      [kind]: {
        when: (me) => me.awaits === null && me.call < calls,
        run(me, { self, ids, broadcast, emit }) {
          me.call += 1;
          me.awaits = "VERSION";
          if (kind === "read") emit({ call: kind });
          else emit({ call: kind, value: valueOf(ids("writer").indexOf(self) + 1, me.call) });
          broadcast({ type: "QUERY", call: me.call });
        },
      },
    },
    on: {
      VERSION(me, reply, { self, ids, from, broadcast, emit }) {
        if (isLate(reply, me)) return;
        me.newest = newerOf(me.newest, reply.version);
        if (!isLastOfMajority(me, from)) return;
        if (!stores) return emit(finish(me));
        if (kind === "write") {
          const writer = ids("writer").indexOf(self) + 1;
          me.newest = { seq: me.newest.seq + 1, writer, value: valueOf(writer, me.call) };
        }
        me.awaits = "STORED";
        me.heard.clear();
        broadcast({ type: "STORE", call: me.call, version: me.newest });
      },
      STORED(me, reply, { from, emit }) {
        if (!isLate(reply, me) && isLastOfMajority(me, from)) emit(finish(me));
      },
    },
  });
}

const STALE_READ = { buggy: ["linearizable"] };

export default defineSpec({
  name: "abd-register",
  description: "The ABD register; the buggy engine returns from a read without writing its value back",
  params: { replicas: 3, writers: 1, writes: 1, readers: 1, reads: 2, losses: 0, crashes: 0, dropsLate: true },
  ranges: {
    replicas: { min: 1 },
    writers: { min: 1 },
    writes: { min: 1, max: 9 },
    readers: { min: 1 },
    reads: { min: 1 },
  },
  engines: { fixed: { writesBack: true }, buggy: { writesBack: false } },
  engineDescriptions: {
    fixed: "A reader writes the value back to a majority before it returns",
    buggy: "A reader returns as soon as a majority has answered",
  },
  scenarios: {
    small: { description: "One write, and two reads in a row", expect: STALE_READ },
    "two-readers": { params: { readers: 2, reads: 1 }, expect: STALE_READ, slow: true },
    crash: { params: { crashes: 1 }, expect: STALE_READ, slow: true },
  },
  model: ({ params: { replicas, writers, writes, readers, reads, losses, crashes, dropsLate }, engine }) =>
    cluster({
      roles: {
        replica: { ...replica, count: replicas, symmetric: true },
        writer: { ...client("write", writes, replicas, true), count: writers },
        reader: { ...client("read", reads, replicas, engine.writesBack), count: readers },
      },
      network: { order: "unordered", ...(dropsLate && DROPPING) },
      faults: { losses, crashes: { budget: crashes, nodes: ["replica"] } },
    }).properties({
      linearizable: linearizable(register(INITIAL.value)),
      "a-read-sees-a-write": sometimes.step(({ events }) =>
        events.some(({ event }) => "returns" in event && (event.returns ?? INITIAL.value) !== INITIAL.value),
      ),
    }),
});
