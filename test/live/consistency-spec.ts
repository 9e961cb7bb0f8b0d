/** Two clients of a database, whose calls may fail. Each may remember what it has read. */
import { cluster, defineSpec, linearizable, live, register, service } from "everyrun";

const db = service({
  init: () => ({ value: 0 }),
  methods: { read: (me) => me.value, write: (me, value) => void (me.value = value) },
});

const client = (caches: boolean) =>
  live(
    ({ emit, remote, self }) => {
      const store = remote("db");
      let cached;
      const read = () => (caches ? (cached ??= store.read()) : store.read());
      const record = async (call, run) => {
        emit(call);
        await run().then(
          (returns) => emit({ returns }),
          () => emit({ type: "gave up" }),
        );
      };
      const work = async () => {
        if (self === "client1") await record({ call: "write", value: 1 }, () => store.write(1));
        await record({ call: "read" }, read);
        await record({ call: "read" }, read);
      };
      void work();
      return {};
    },
    { failedCalls: 1 },
  );

export default defineSpec({
  name: "live-register",
  params: { caches: false },
  model: ({ params }) =>
    cluster({
      roles: { db, client: { ...client(params.caches), count: 2 } },
      network: { order: "unordered" },
    }).properties({
      linearizable: linearizable(register(0)),
    }),
});
