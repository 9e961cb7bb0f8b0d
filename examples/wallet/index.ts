/** Clients deposit into one account through `Wallet`, which runs as it is, with p-retry and p-timeout. */
import { always, cluster, count, defineSpec, every, live, service, settles, sometimes } from "everyrun";
import { type Policy, type Row, type Store, Wallet } from "./wallet.js";

const db = service({
  init: (): { row: Row } => ({ row: { balance: 0, version: 0, applied: [] } }),
  methods: {
    get: (me) => me.row,
    put(me, _account: string, row: Row) {
      me.row = row;
    },
    cas(me, _account: string, version: number, row: Row) {
      if (me.row.version !== version) return false;
      me.row = row;
      return true;
    },
  },
});

export default defineSpec({
  name: "wallet",
  description: "Deposits with timeouts, retries and idempotency keys, on the service's own async code",
  params: { clients: 2, retries: 1 },
  ranges: { clients: { min: 1 } },
  engines: {
    fixed: { comparesVersion: true, remembers: Infinity },
    "no-version-check": { comparesVersion: false, remembers: Infinity },
    "no-keys": { comparesVersion: true, remembers: 0 },
    "last-two-keys": { comparesVersion: true, remembers: 2 },
  },
  engineDescriptions: {
    fixed: "Writes only if the version is unchanged, and looks for its key among all that were applied",
    "no-version-check": "Writes whatever happened since it read",
    "no-keys": "Cannot tell a retry from a new deposit",
    "last-two-keys": "Looks for its key only among the last two",
  },
  scenarios: {
    "two-clients": { expect: { "no-version-check": ["no-lost-update"], "no-keys": ["applied-once"] } },
    "three-clients": {
      params: { clients: 3 },
      engines: ["fixed", "last-two-keys"],
      expect: { "last-two-keys": ["applied-once"] },
      slow: true,
    },
  },
  model({ params: { clients, retries }, engine }) {
    const policy: Policy = { ...engine, retries };
    const client = live(({ self, remote, track }) => {
      const deposit = track(new Wallet(remote<Store>("db"), policy).deposit("alice", 1, self));
      return { view: () => ({ deposit }) };
    });
    return cluster({
      roles: { db, client: { ...client, count: clients } },
      network: { order: "unordered" },
    }).properties({
      "no-lost-update": always(
        ({ node, nodes }) => {
          const { applied } = node("db", "db").state.row;
          return every(nodes.client, ({ id, state }) => state.deposit.status !== "fulfilled" || applied.includes(id));
        },
        { description: "A deposit that was confirmed is in the account" },
      ),
      "applied-once": always(
        ({ node }) => {
          const { applied, balance } = node("db", "db").state.row;
          return balance === new Set(applied).size;
        },
        { description: "No deposit is counted twice" },
      ),
      "deposits-settle": settles("client", "deposit"),
      "all-can-succeed": sometimes(
        ({ nodes }) => count(nodes.client, ({ state }) => state.deposit.status === "fulfilled") === clients,
      ),
    });
  },
});
