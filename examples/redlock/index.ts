/** The npm package redlock 5.0.0-beta.2, as it is, on modelled Redis servers. */
import { createRequire } from "node:module";
import {
  always,
  cluster,
  count,
  defineSpec,
  live,
  type Remote,
  service,
  settles,
  some,
  sometimes,
  type Tracked,
} from "everyrun";

interface Lock {
  release(): Promise<unknown>;
}

interface Redlock {
  acquire(resources: string[], duration: number): Promise<Lock>;
}

interface Redis {
  acquire(token: string): number;
  release(token: string): number;
}

// The package's own types are not among its exports.
const { default: Redlock }: { default: new (clients: object[], settings: object) => Redlock } = createRequire(
  import.meta.url,
)("redlock");

/** What the package's two Lua scripts do to one key. */
const server = service({
  init: (): { token: string | null } => ({ token: null }),
  methods: {
    acquire(me, token: string) {
      if (me.token !== null) return 0;
      me.token = token;
      return 1;
    },
    release(me, token: string) {
      if (me.token !== token) return 0;
      me.token = null;
      return 1;
    },
  },
});

/** The one method of ioredis that the package calls. Only the script that acquires is given a duration. */
const connectionTo = (redis: Remote<Redis>): object => ({
  evalsha: (_hash: string, _keys: number, [, token, duration]: [string, string, number?]) =>
    duration === undefined ? redis.release(token) : redis.acquire(token),
});

export default defineSpec({
  name: "redlock",
  description: "Two clients take a lock on a majority of Redis servers, through the redlock package",
  params: { servers: 3, retries: 0, restarts: 0 },
  ranges: { servers: { min: 1 } },
  engines: { persistent: true, "in-memory": false },
  engineDescriptions: {
    persistent: "A server writes the key to disk before it answers",
    "in-memory": "A server that restarts has lost the key",
  },
  scenarios: {
    "three-servers": { engines: ["persistent"], assumptions: ["no key expires"] },
    "two-servers": {
      description: "The vote can be tied, and the package then waits for ever",
      params: { servers: 2 },
      engines: ["persistent"],
      expect: { persistent: ["acquire-settles"] },
      assumptions: ["no key expires"],
    },
    restart: {
      params: { restarts: 1 },
      hunt: true,
      expect: { "in-memory": ["one-holder"] },
      assumptions: ["no key expires"],
    },
  },
  model({ params, engine: isPersistent }) {
    const client = live(({ ids, remote, track }) => {
      const redlock = new Redlock(
        ids("redis").map((id) => connectionTo(remote<Redis>(id))),
        { retryCount: params.retries },
      );
      let lock: Lock | undefined;
      let acquiring: Tracked | null = null;
      return {
        view: () => ({ acquiring, holds: lock !== undefined }),
        actions: {
          acquire: {
            when: () => acquiring === null,
            run: () => (acquiring = track(redlock.acquire(["job"], 30_000).then((acquired) => (lock = acquired)))),
          },
          release: {
            when: () => lock !== undefined,
            run() {
              lock?.release().catch(() => undefined);
              lock = undefined;
            },
          },
        },
      };
    });
    const durable = isPersistent ? (["token"] as const) : [];
    const model = cluster({
      roles: { redis: { ...server, durable, count: params.servers }, client: { ...client, count: 2 } },
      faults: { restarts: { budget: params.restarts, nodes: ["redis"] } },
    }).properties({
      "one-holder": always(({ nodes }) => count(nodes.client, ({ state }) => state.holds) <= 1),
      "the-lock-is-taken": sometimes(({ nodes }) => some(nodes.client, ({ state }) => state.holds)),
    });
    // A call that a crash swallows is never answered, and giving it up is the job of the Redis client.
    return params.restarts > 0 ? model : model.properties({ "acquire-settles": settles("client", "acquiring") });
  },
});
