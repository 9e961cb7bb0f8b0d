/** A lease between two live nodes, each of which counts with setTimeout. */
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { always, cluster, defineSpec, live, settles, sometimes } from "everyrun";

const grantor = live(() => {
  let isPromised = false;
  const grant = () => void ((isPromised = true), setTimeout(() => (isPromised = false), 1000));
  return { view: () => ({ isPromised }), serve: { grant } };
});

const holder = (trust: number, polls: boolean) =>
  live(({ remote, track }) => {
    let [holds, hasExpired] = [false, false];
    const hold = async () => {
      const expiry = sleep(trust).then(() => ([holds, hasExpired] = [false, true]));
      await remote("grantor").grant();
      holds = !hasExpired;
      while (polls && !hasExpired) await nextTurn();
      await expiry;
    };
    const work = track(hold());
    return { view: () => ({ holds, work }), fingerprint: polls ? () => hasExpired : undefined };
  });

const stopwatch = (elapsed?: number[]) =>
  live(
    ({ remote }) => {
      const start = Date.now();
      let isLate = false;
      void remote("grantor")
        .grant()
        .then(() => (isLate = Date.now() - start > 100));
      return { view: () => ({ isLate }) };
    },
    { elapsed },
  );

export const readsClock = defineSpec({
  name: "reads-clock",
  engines: { plain: stopwatch(), elapsed: stopwatch([0]) },
  model: ({ engine }) =>
    cluster({ roles: { grantor, client: engine }, network: { maxDelay: 500 } }).properties({
      prompt: always(({ nodes }) => !nodes.client[0].state.isLate),
    }),
});

export default defineSpec({
  name: "live-lease",
  params: { trust: 980, pauses: 0, polls: false },
  model: ({ params: { trust, pauses, polls } }) =>
    cluster({
      roles: { grantor, holder: holder(trust, polls) },
      network: { maxDelay: 1 },
      time: { driftPercent: polls ? 0 : 1 },
      faults: { pauses: { budget: pauses, nodes: ["holder"] } },
    }).properties({
      backed: always(({ nodes }) => !nodes.holder[0].state.holds || nodes.grantor[0].state.isPromised),
      held: sometimes(({ nodes }) => nodes.holder[0].state.holds),
      ends: settles("holder", "work"),
    }),
});
