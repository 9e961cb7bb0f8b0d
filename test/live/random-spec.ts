/** A random program on live nodes. With `isMerged` they show only how they ended, and claim that nothing else matters. */
import { always, cluster, defineSpec, live, service } from "everyrun";
import { programOf, start, STORE } from "./programs.js";

export const reached = new Set<string>();

export const endingOf = (log) => (log.includes("end") ? log.slice(0, log.indexOf("end")) : []);

export default defineSpec({
  name: "random-async",
  params: { seed: 0, isMerged: false },
  model({ params: { seed, isMerged } }) {
    const { clients, failedCalls } = programOf(seed);
    const client = live(
      ({ self, ids, remote }) => {
        const log = start(clients[ids("client").indexOf(self)], { db: remote("db"), setTimeout, clearTimeout });
        return isMerged ? { view: () => ({ log: endingOf(log) }), fingerprint: () => 0 } : { view: () => ({ log }) };
      },
      { failedCalls },
    );
    return cluster({
      roles: { db: service({ init: () => ({ n: 0 }), methods: STORE }), client: { ...client, count: clients.length } },
      network: { order: "unordered" },
    }).properties({
      noted: always(({ nodes }) => {
        reached.add(JSON.stringify([nodes.db[0].state.n, ...nodes.client.map(({ state }) => state.log)]));
        return true;
      }),
    });
  },
});
