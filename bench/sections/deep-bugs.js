/** Time to the first violation, in models with no bound on the whole network. Each run is made once. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { everyrun, expectEqual, ROOT, scratch, timed } from "../measure.js";
import { heading, row, time } from "../table.js";

/** For the default strategy, and for each of those that it is compared with. */
const LIMIT = 60;
const RIVAL_LIMIT = 10;
const SEEDS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];

const set = (params) => params.replace(/\S+/g, "--set $&");
const NATURAL = "raft-commit --scenario natural";
const BUGS = [
  { name: "Raft, Figure 8, with a loss and a restart", run: NATURAL },
  { name: "The same, with 8 terms, 4 writes and capacity 3", run: `${NATURAL} ${set("terms=8 writes=4 capacity=3")}` },
  {
    name: "Raft on FIFO links, with no fault",
    run: `${NATURAL} ${set("network=fifo losses=0 restarts=0")}`,
    twin: ["-DBUGGY", "-DTERMS=4", "-DWRITES=2", "-DCAP=2", "-a", join(ROOT, "bench/spin/raft-commit.pml")],
  },
  { name: "ABD, 5 replicas", run: `abd-register ${set("replicas=5 dropsLate=false")}` },
  { name: "ABD, 4 clients and a crash", run: `abd-register ${set("writers=2 readers=2 crashes=1 dropsLate=false")}` },
  { name: "Paxos, an acceptor that does not raise its promise", run: "bench/specs/paxos-promise.js" },
  { name: "Kafka, truncation to the high watermark", run: "bench/specs/kafka-truncation.js" },
  { name: "Viewstamped Replication, the longest log, 5 replicas", run: "bench/specs/viewstamped.js" },
  { name: "The same, 3 replicas", run: `bench/specs/viewstamped.js ${set("replicas=3")}` },
];
/** Small enough for breadth-first search to give the shortest trace. */
const SHALLOW = [
  "raft-commit --scenario figure-8",
  "abd-register",
  `bench/specs/kafka-truncation.js ${set("brokers=3 elections=3 writes=1 losses=0")}`,
  "valkey-election --scenario ack-then-fail --property no-needless-reset",
  "valkey-election --scenario stale-nack --property no-needless-reset",
  "redis-subreplica",
  "nats-catchup",
];

const hunt = (words, limit) => everyrun(`${words} --engine buggy --timeout ${limit}`, { exits: [0, 1, 3] });
const brokenIn = ({ run }) => run.properties.find(({ trace }) => trace);
const cell = (measured) => (brokenIn(measured) ? `${time(measured)}, ${brokenIn(measured).trace.steps} steps` : "–");

export default function deepBugs() {
  const dash = `a dash is more than ${LIMIT} s for auto, and ${RIVAL_LIMIT} s for the others`;
  heading(`Deep bugs (${dash})`, "Bug", "auto", "bfs", "simulate", "SPIN, depth first");
  for (const { name, run, twin } of BUGS) {
    const rivals = [`check ${run} --strategy bfs`, `simulate ${run} --seed 1`].map((words) => hunt(words, RIVAL_LIMIT));
    row(name, cell(hunt(`check ${run}`, LIMIT)), ...rivals.map(cell), twin ? bySpin(twin) : "no twin");
  }

  heading("Shrunk traces beside the shortest", "Run", "Shortest", "Guided");
  for (const run of SHALLOW) {
    const shortest = brokenIn(hunt(`check ${run} --strategy bfs`, LIMIT));
    const guided = brokenIn(hunt(`check ${run} --strategy guided --property ${shortest.name}`, LIMIT));
    row(run, shortest.trace.steps, guided?.trace.steps ?? "–");
  }

  heading("Default simulate on raft-commit figure-8, 10 seeds", "Found within 20 s", "Fastest", "Slowest");
  const finds = SEEDS.map((seed) =>
    everyrun(`simulate raft-commit --scenario figure-8 --engine buggy --seed ${seed}`, { exits: [0, 1] }),
  ).sort((left, right) => left.seconds - right.seconds);
  row(finds.filter((one) => brokenIn(one) && one.seconds <= 20).length, time(finds[0]), time(finds.at(-1)));
}

/** The verifier alone, with its partial-order reduction, and with room for a deep stack. */
function bySpin(twin) {
  execFileSync("spin", twin, { cwd: scratch });
  execFileSync("gcc", "-O3 -march=native -w -DSAFETY -o pan pan.c".split(" "), { cwd: scratch });
  const measured = timed("timeout", [RIVAL_LIMIT, "./pan", "-n", "-m1000000"], { cwd: scratch, exits: [0, 124] });
  if (measured.seconds >= RIVAL_LIMIT) return "–";
  expectEqual("SPIN finds the bug", /assertion violated/.test(measured.stdout), true);
  return time(measured);
}
