import { everyrun, expectEqual, inTurn } from "../measure.js";
import { onDisk, RAFT } from "../on-disk.js";
import { heading, mebibytes, perState, row, time, times } from "../table.js";

export default function disk(rounds) {
  heading("Raft at 26 million states", "Threads", "In memory", "On disk", "Ratio", "Peak memory", "On disk, a state");
  for (const workers of [1, 2]) {
    const threads = `--workers ${workers}`;
    const [inMemory, kept] = inTurn([() => everyrun(`${RAFT.line} ${threads}`), () => onDisk(RAFT, threads)], rounds);
    expectEqual("transitions", kept.run.transitions, inMemory.run.transitions);
    const memory = `${mebibytes(inMemory)}, ${mebibytes(kept)}`;
    const ratio = times(kept.seconds / inMemory.seconds);
    row(workers, time(inMemory), time(kept), ratio, memory, perState(kept.run.checkpoint, RAFT.states));
  }
}
