/** Small models with live nodes. They are one spec, so that one thread serves them all. */
import { AsyncLocalStorage } from "node:async_hooks";
import { execFile } from "node:child_process";
import { createHash, generateKeyPair, pbkdf2, randomUUID, webcrypto } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline/promises";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { gunzipSync, gzip, gzipSync } from "node:zlib";
import {
  always,
  atQuiescence,
  cluster,
  defineSpec,
  eventually,
  live,
  protocol,
  service,
  settles,
  sometimes,
} from "everyrun";
import { Holder, Remembering, Static, Tally } from "./module-state.js";

class Refused extends Error {}

const db = service({
  init: () => ({ n: 0 }),
  methods: {
    get: (me) => me.n,
    add: (me) => ++me.n,
    echo: (_, value) => value,
    refuse() {
      throw new Refused("no");
    },
  },
});

/** One node runs `work`, which logs. Its logs at rest must be just these. */
const logs =
  (expected, work, { options = {}, roles = {}, ...rest } = {}) =>
  () => {
    const node = live((context) => {
      const log = [];
      const done = context.track((async () => work((text) => void log.push(text), context.remote("db"), context))());
      return { view: () => ({ log: log.join(" "), done }) };
    }, options);
    const logOf = ({ nodes }) => nodes.node[0].state.log;
    return cluster({ roles: { db, node, ...roles }, network: { order: "unordered" }, ...rest }).properties({
      "no-other": atQuiescence((world) => expected.includes(logOf(world)), { explain: logOf }),
      ...Object.fromEntries(expected.map((text, at) => [`log-${at}`, sometimes((world) => logOf(world) === text)])),
    });
  };

const alone =
  (setUp, options?, properties = { fine: always(() => true) }) =>
  () =>
    cluster({ roles: { db, node: live(setUp, options) }, network: { fair: "weak" } }).properties(properties);

const pinging =
  (fingerprint) =>
  ({ remote }) => {
    let beats = 0;
    void (async () => {
      for (;;) {
        await remote("db").get();
        beats++;
        await sleep(100);
      }
    })();
    return { view: () => ({ isOdd: beats % 2 === 1 }), fingerprint };
  };

export const HOLDING = {
  "a timer that is set later, for no shorter a time, never overtakes": logs(["a b c"], (log, db) => {
    setTimeout(log, 10, "a");
    setTimeout(log, 10, "b");
    return db.get().then(() => setTimeout(log, 10, "c"));
  }),
  "a shorter timer that a later step sets may overtake, or not": logs(["a b", "b a"], (log, db) => {
    setTimeout(log, 100, "a");
    return db.get().then(() => setTimeout(log, 10, "b"));
  }),
  "timers that one step sets fire by their lengths": logs(["b a"], (log) => {
    setTimeout(log, 100, "a");
    setTimeout(log, 10, "b");
  }),
  "two waits that add up to more than a timer end after it": logs(["a b"], async (log) => {
    setTimeout(log, 100, "a");
    await sleep(60);
    await sleep(60);
    log("b");
  }),
  "a reply may come before or after AbortSignal.timeout": logs(["0", "TimeoutError"], async (log, db) => {
    const signal = AbortSignal.timeout(500);
    log(await Promise.race([db.get(), once(signal, "abort").then(() => signal.reason.name)]));
  }),
  "an interval fires until it is cleared": logs(["1 2"], (log) => {
    let count = 0;
    const timer = setInterval(() => (log(++count), count === 2 && clearInterval(timer)), 5);
  }),
  "the clock follows the timers, and each time in elapsed is tried": logs(
    ["100", "5100"],
    async (log) => {
      const before = Date.now();
      await sleep(100);
      log(Date.now() - before);
    },
    { options: { elapsed: [0, 5000] } },
  ),
  "ticks, events, streams and AsyncLocalStorage work": logs(["tick event x y kept"], (log, db) => {
    const [storage, emitter] = [new AsyncLocalStorage(), new EventEmitter()];
    return storage.run("kept", async () => {
      process.nextTick(() => (log("tick"), emitter.emit("go", "event")));
      log((await once(emitter, "go"))[0]);
      for await (const chunk of Readable.from(["x", "y"])) log(chunk);
      await db.get();
      await sleep(1);
      log(storage.getStore());
    });
  }),
  "synchronous compression and hashing work": logs(["text 32"], (log) =>
    log(`${gunzipSync(gzipSync("text"))} ${createHash("sha256").update("text").digest().length}`),
  ),
  "a stand-in for fetch can answer with a Response": logs(["0"], async (log, db) =>
    log(await Response.json(await db.get()).json()),
  ),
  "a write to the terminal calls back": logs(["written"], (log) => process.stdout.write("", () => log("written"))),
  "calls are reordered": logs(["1 2", "2 1"], async (log, db) =>
    (await Promise.all([db.add(), db.add()])).forEach(log),
  ),
  "a call is lost": logs(["", "1"], async (log, db) => log(await db.add()), { faults: { losses: 1 } }),
  "a call fails before or after it takes effect": logs(
    ["1", "ECONNRESET 0", "ECONNRESET 1"],
    (log, db) => db.add().then(log, async ({ code }) => (log(code), log(await db.get()))),
    { options: { failedCalls: 1 } },
  ),
  "a call that fails on one connection may never take effect": logs(
    ["1", "ECONNRESET 0", "ECONNRESET 1"],
    (log, db) => db.add().then(log, async ({ code }) => (log(code), log(await db.get()))),
    { options: { failedCalls: 1 }, network: { order: "fifo" } },
  ),
  "a call that fails in a timed cluster may never take effect": logs(
    ["1", "ECONNRESET 0", "ECONNRESET 1"],
    (log, db) => db.add().then(log, async ({ code }) => (log(code), log(await db.get()))),
    { options: { failedCalls: 1 }, network: { maxDelay: 5 } },
  ),
  "a call is repeated": logs(["1", "2"], async (log, db) => log(await db.add()), {
    network: { order: "duplicating" },
    roles: { db: service({ init: () => ({ n: 0 }), methods: { add: (me) => (me.n = Math.min(2, me.n + 1)) } }) },
  }),
  "one of Node's modules can be imported late": logs(["function"], async (log) =>
    log(typeof (await import("node:path")).join),
  ),
  "an error keeps its class": logs(
    ["true no"],
    (log, db) => db.refuse().catch((error) => log(`${error instanceof Refused} ${error.message}`)),
    {
      options: { errors: [Refused] },
    },
  ),
  "a live node serves another": logs(["0 0"], async (log, _, { remote }) => log(await remote("proxy").twice()), {
    roles: {
      proxy: live(({ remote }) => ({
        serve: { twice: async () => `${await remote("db").get()} ${await remote("db").get()}` },
      })),
    },
  }),
  "a reply to a call from before a restart answers no new call": logs(
    ["0 0", "1 1"],
    async (log, db, { restarts }) => log(`${restarts} ${await db.echo(restarts)}`),
    { faults: { restarts: { budget: 1, nodes: ["node"] } } },
  ),
  "only the disk survives a restart": logs(["1", "2"], (log, _, { disk }) => log(++disk.starts), {
    options: { disk: { starts: 0 } },
    faults: { restarts: { budget: 1, nodes: ["node"] } },
  }),
  "live and plain roles exchange messages": () => {
    const echo = protocol().role({
      init: () => ({}),
      on: { PING: (_, __, { from, send }) => send(from, { type: "PONG" }) },
    });
    const node = live(({ send, track }) => {
      const emitter = new EventEmitter();
      const pong = track(once(emitter, "pong"));
      send("echo", { type: "PING" });
      return { view: () => ({ pong }), on: { PONG: () => emitter.emit("pong") } };
    });
    return cluster({ roles: { echo, node } }).properties({ answered: settles("node", "pong") });
  },
  "nodes draw different random ids": () =>
    cluster({
      roles: { node: { ...live(() => ((id) => ({ view: () => ({ id }) }))(randomUUID() + Math.random())), count: 2 } },
    }).properties({ differ: always(({ nodes: { node } }) => node[0].state.id !== node[1].state.id) }),
  "a role may be symmetric": () =>
    cluster({
      roles: { db, node: { ...live(({ self, remote }) => void remote("db").echo(self)), count: 3, symmetric: true } },
    }).properties({ fine: always(() => true) }),
  "a module's constants and a log that only grows are no state": logs(["2"], (log) => log(new Tally().twice(1))),
  "maxInputs ends a ping loop": alone(pinging(undefined), { maxInputs: 4 }),
  "a fingerprint closes a ping loop, so liveness can be judged": alone(
    pinging(() => 0),
    {},
    {
      beats: eventually(({ nodes }) => nodes.node[0].state.isOdd),
    },
  ),
};

const VIOLATED = {
  "a write whose failure is ignored": () => {
    const node = live(({ self, remote }) => void remote("db").add(self).catch(String), { failedCalls: 1 });
    return cluster({
      roles: { db, node: { ...node, count: 2, symmetric: true } },
      network: { order: "unordered" },
    }).properties({ written: atQuiescence(({ nodes }) => nodes.db[0].state.n === 2) });
  },
  "an unhandled rejection": alone(({ remote }) => {
    void remote("db")
      .get()
      .then(() => Promise.reject(new Error("oops")));
  }),
  "a promise that never settles": alone(
    ({ track }) => ((work) => ({ view: () => ({ work }) }))(track(sleep(500).then(() => new Promise(() => {})))),
    {},
    { settles: settles("node", "work") },
  ),
  "bytes, dates and errors": logs(["none"], async (log, db) => {
    const [bytes, buffer, date, error] = await db.echo([
      Uint8Array.of(1),
      Buffer.from("b"),
      new Date(5),
      new RangeError("e"),
    ]);
    log([bytes.constructor.name, bytes[0], buffer.toString(), date.getTime(), error instanceof RangeError].join());
  }),
};

let starts = 0;
let isArmed = false;
const cache = new Map();
const shared = new EventEmitter();

/** Each with what its error must say. */
export const REFUSED = {
  "reading a file, even inside a try": [
    /real input or output, with fs.promises.readFile/,
    logs([""], () => readFile("package.json").catch(() => {})),
  ],
  fetch: [/real input or output, with fetch/, logs([""], () => fetch("data:,"))],
  "a child process, before it starts": [
    /with a child process's spawn/,
    logs([""], () => promisify(execFile)(process.execPath, ["--version"])),
  ],
  ...(process.getBuiltinModule("node:sqlite") && {
    "a database in the process": [
      /with DatabaseSync's exec/,
      logs([""], () => new (process.getBuiltinModule("node:sqlite").DatabaseSync)(":memory:").exec("select 1")),
    ],
  }),
  "reading the terminal": [/with process.stdin/, logs([""], () => createInterface(process.stdin).question("?"))],
  "making keys on the thread pool": [
    /\(crypto.generateKeyPair\)/,
    logs([""], () => promisify(generateKeyPair)("ed25519")),
  ],
  "compiling a stream of WebAssembly": [
    /with WebAssembly.compileStreaming/,
    logs([""], () => WebAssembly.compileStreaming(new Response(""))),
  ],
  "a nested method of a stand-in, even inside a try": [
    /calls db.users.find\(\), but a stand-in has only methods/,
    logs([""], (_, db) => (async () => db.users.find())().catch(() => {})),
  ],
  "compressing on the thread pool": [
    /real work outside JavaScript \(zlib\)/,
    logs([""], () => promisify(gzip)("text")),
  ],
  "loading one of the user's files late": [/loads a module with import\(\)/, logs([""], () => import("./naive.js"))],
  "a counter in a module": [/two different things|"starts" is outside/, logs(["0"], (log) => log(starts++))],
  "a flag in a module that every replay sets alike": [
    /"isArmed" is outside live/,
    alone(() => {
      let isEarly = false;
      const actions = {
        arm: { budget: 1, run: () => (isArmed = true) },
        fire: { budget: 1, run: () => (isEarly = !isArmed) },
      };
      return { view: () => ({ isEarly }), actions };
    }),
  ],
  "a variable that a class sets in its own module": [
    /"last" is outside live/,
    logs(["1"], (log) => log(new Remembering().keep(1))),
  ],
  "a static field": [/is outside live/, logs(["1"], (log) => log(new Static().keep(1)))],
  "an object that the model hands to every start": [
    /is outside live/,
    () => {
      const row = { n: 0 };
      return logs(["1"], (log) => log(new Holder(row).keep(1)))();
    },
  ],
  "random ids in a symmetric role": [
    /symmetric/,
    () =>
      cluster({
        roles: {
          db,
          node: { ...live(({ remote }) => void remote("db").echo(randomUUID())), count: 2, symmetric: true },
        },
      }).properties({ fine: always(() => true) }),
  ],
  "a live node that favours one of a symmetric role": [
    /symmetric/,
    () => {
      const judge = live(() => {
        let isPleased = false;
        return { view: () => ({ isPleased }), serve: { greet: (who) => void (isPleased ||= who.endsWith("2")) } };
      });
      const node = { ...live(({ self, remote }) => void remote("judge").greet(self)), count: 3, symmetric: true };
      return cluster({ roles: { judge, node } }).properties({ fine: always(() => true) });
    },
  ],
  "a variable that a service changes and reads": [
    /"starts" is outside the state/,
    logs(["0"], async (log, db) => log(await db.get()), {
      roles: { db: service({ init: () => ({}), methods: { get: () => starts++ } }) },
    }),
  ],
  "a cache in a module": [
    /"cache" is outside live/,
    logs(["0"], async (log, db) => {
      if (!cache.has("n")) cache.set("n", await db.get());
      log(cache.get("n"));
    }),
  ],
  "state inside an object of a package": [
    /two different things with the same inputs/,
    logs(["1"], (log) => log(shared.on("x", () => {}).listenerCount("x"))),
  ],
  "a decision by the clock, with no word on time": [
    /depends on the clock/,
    logs(["false"], async (log, db) => {
      const deadline = Date.now() + 1000;
      await db.get();
      log(Date.now() > deadline);
    }),
  ],
  "a ping loop with no bound": [/has taken 200 inputs/, alone(() => void setInterval(() => {}, 1))],
  "a fingerprint that forgets the order of inputs": [
    /merges two nodes that behave differently[^]*After the start; a; b: .*first: a[^]*After the start; b; a: .*first: b/,
    alone(() => {
      const order = [];
      let first = null;
      const push = (name) => ({ when: () => !order.includes(name), run: () => order.push(name) });
      const tell = { when: () => order.length === 2, run: () => ([first] = order) };
      return {
        view: () => ({ first }),
        actions: { a: push("a"), b: push("b"), tell },
        fingerprint: () => order.toSorted(),
      };
    }),
  ],
  "a fingerprint that hides a count which shows much later": [
    /merges two nodes that behave differently/,
    alone(() => {
      let count = 0;
      setInterval(() => count++, 1);
      return { view: () => ({ isTired: count > 20 }), fingerprint: () => 0 };
    }),
  ],
  "a method that the service lacks": [/db.gett\(\), which db does not have/, logs([""], (_, db) => db.gett())],
  "an error of a class that was not named": [/errors: \[Refused\]/, logs([""], (_, db) => db.refuse().catch(() => {}))],
  "an async set-up": [/it is async/, alone(async () => {})],
  "work on Node's thread pool": [
    /waits for real work outside JavaScript/,
    logs([""], () => promisify(pbkdf2)("a", "b", 1, 8, "sha256")),
  ],
  "web crypto": [
    /waits for real work outside JavaScript/,
    logs([""], () => webcrypto.subtle.digest("SHA-256", Uint8Array.of(1))),
  ],
};

const STUCK = alone(({ remote }) => {
  void remote("db")
    .get()
    .then(async () => {
      for (;;) await null;
    });
});

export default defineSpec({
  name: "live-cases",
  params: { name: "" },
  model: ({ params: { name } }) => (HOLDING[name] ?? VIOLATED[name] ?? REFUSED[name]?.[1] ?? STUCK)(),
});
