/** Seeded random async programs, and what they mean on whatever platform is handed to them. */
import fc from "fast-check";

const delay = fc.integer({ min: 1, max: 4 });

const sleep = fc.record({ op: fc.constant("sleep"), delay });
const call = fc.record({ op: fc.constantFrom("get", "add", "claim", "increment") });
const instant = fc.record({ op: fc.constantFrom("tick", "throw") });
const leaf = fc.oneof({ arbitrary: sleep, weight: 4 }, { arbitrary: call, weight: 4 }, instant);

const joined = (left, right) =>
  fc.oneof(
    {
      arbitrary: fc.record({
        op: fc.constantFrom("then", "all", "race", "any", "catch", "unless"),
        parts: fc.tuple(left, right),
      }),
      weight: 4,
    },
    fc.record({ op: fc.constant("timeout"), delay, parts: fc.tuple(left) }),
  );
const small = joined(leaf, leaf);
const sequence = fc.record({ op: fc.constant("then"), parts: fc.tuple(leaf, fc.oneof(sleep, small)) });
const large = joined(fc.oneof(sequence, small), fc.oneof(sequence, leaf));

/** Timers that different steps set, and that run side by side. */
const timed = fc.record({ op: fc.constant("all"), parts: fc.tuple(fc.oneof(sleep, sequence), sequence) });

const program = fc.record({
  clients: fc.oneof(fc.tuple(large), fc.tuple(timed), fc.tuple(small, fc.oneof(small, call))),
  failedCalls: fc.constantFrom(0, 0, 1),
});

export const programOf = (seed) => fc.sample(program, { seed, numRuns: 1 })[0];

export const STORE = {
  get: (me) => me.n,
  add: (me) => ++me.n,
  set: (me, n) => void (me.n = n),
  claim(me) {
    if (me.n++ > 0) throw new Error("taken");
    return 0;
  },
};

/** Logs each part as it ends, and last of all "end". */
export function start(whole, { db, setTimeout, clearTimeout }) {
  const log = [];
  const run = async (part, path) => {
    const value = await meaningOf(part, (at) => run(part.parts[at], path + at));
    log.push(`${path}=${value}`);
    return value;
  };
  const meaningOf = async ({ op, delay }, sub) => {
    if (op === "throw") throw new Error("thrown");
    if (op === "tick") return await null;
    if (op === "sleep") return new Promise((resolve) => setTimeout(() => resolve(delay), delay));
    if (op === "increment") return db.set((await db.get()) + 1);
    if (op === "then") return (await sub(0), sub(1));
    if (op === "unless") return (await sub(0)) || sub(1);
    if (op === "catch") return sub(0).catch(() => sub(1));
    if (op in STORE) return db[op]();
    if (op !== "timeout") return Promise[op]([sub(0), sub(1)]);
    let timer;
    const late = new Promise((_, reject) => (timer = setTimeout(() => reject(new Error("late")), delay)));
    return Promise.race([sub(0), late]).finally(() => clearTimeout(timer));
  };
  run(whole, "p")
    .catch((error) => log.push(error.code ?? error.message))
    .then(() => log.push("end"));
  return log;
}
