import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { everyrun, expectEqual, inTurn, ROOT, scratch, timed } from "../measure.js";
import { heading, perState, row, time, times, whole } from "../table.js";

const raft = (terms, writes, capacity, hashBits, states) => ({
  spec: "raft-commit",
  set: `terms=${terms} writes=${writes} capacity=${capacity}`,
  defines: [`-DTERMS=${terms}`, `-DWRITES=${writes}`, `-DCAP=${capacity}`],
  hashBits,
  states,
});

const RAFT = [
  raft(2, 2, 1, 21, 1_065_297),
  raft(3, 2, 1, 23, 6_573_648),
  raft(4, 2, 1, 25, 26_157_343),
  raft(2, 1, 2, 25, 32_990_347),
];
const TEXTBOOK = [
  { spec: "two-phase-commit", set: "managers=9", defines: ["-DN=9"], hashBits: 24, states: 10_340_352, depth: 28 },
  {
    spec: "leader-election",
    set: "nodes=5 terms=1",
    defines: ["-DN=5", "-DT=1"],
    hashBits: 22,
    states: 2_810_727,
    depth: 25,
  },
  {
    spec: "leader-election",
    set: "nodes=3 terms=5",
    defines: ["-DN=3", "-DT=5"],
    hashBits: 24,
    states: 14_650_282,
    depth: 35,
  },
];
const COMPILE = "-O3 -march=native -w -DSAFETY -DNOREDUCE -DNOFAIR -DNOBOUNDCHECK -DNOCOMP -o pan pan.c".split(" ");

/** Each has its own mean, since the textbook models would flatter one that they shared. */
export default function besideSpin(rounds) {
  race("Beside SPIN: Raft", RAFT, rounds);
  race("Beside SPIN: textbook models", TEXTBOOK, rounds);
}

/** SPIN's time is that of its compiled verifier alone; everyrun's is the whole command. */
function race(title, works, rounds) {
  heading(title, "Work", "States", "SPIN", "1 worker", "2 workers", "No option", "Bytes a state: SPIN, 1, 2");
  const ratios = works.map(({ spec, set, defines, hashBits, states, depth }) => {
    execFileSync("spin", [...defines, "-a", join(ROOT, "bench/spin", `${spec}.pml`)], { cwd: scratch });
    execFileSync("gcc", COMPILE, { cwd: scratch });
    const check = `check ${spec} ${set.replace(/\S+/g, "--set $&")}`;
    const stateForState = (workers) => () => everyrun(`${check} --strategy bfs --no-symmetry --workers ${workers}`);
    const pan = () => timed("./pan", ["-n", "-m1000", `-w${hashBits}`], { cwd: scratch });
    const [spin, ...ours] = inTurn([pan, stateForState(1), stateForState(2), () => everyrun(check)], rounds);
    expectEqual("SPIN's states", Number(/(\d+) states, stored/.exec(spin.stdout)[1]), states);
    for (const { run } of ours.slice(0, 2)) {
      expectEqual("states and depth", `${run.states} ${run.depth}`, `${states} ${depth ?? ours[0].run.depth}`);
    }
    const speeds = ours.map((one) => `${time(one)}, **${times(spin.seconds / one.seconds)}**`);
    row(
      `${spec} ${set}`,
      whole(states),
      time(spin),
      ...speeds,
      [spin, ...ours.slice(0, 2)].map((one) => perState(one, states)).join(", "),
    );
    return ours.map((one) => spin.seconds / one.seconds);
  });
  const mean = (column) => ratios.reduce((product, pair) => product * pair[column], 1) ** (1 / ratios.length);
  row("Geometric mean", "", "", ...[0, 1, 2].map((column) => `**${times(mean(column))}**`), "");
}
