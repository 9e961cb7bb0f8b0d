import { spawn } from "node:child_process";
import { openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../measure.js";
import { FOLDER, onDisk } from "../on-disk.js";
import { heading, mebibytes, row, time, whole } from "../table.js";

const WORK = { line: "check two-phase-commit --set managers=11 --no-symmetry", states: 366_993_408 };

/** One round. A level's successors are on disk until they are merged, so the folder is measured every second. */
export default function diskLong() {
  heading("Two-phase commit under 1 GiB", "States", "Time", "Peak memory", "On disk, a state", "At the peak");
  const sizes = join(scratch, "sizes");
  const sampler = spawn("sh", ["-c", 'while sleep 1; do du -sk "$0"; done', FOLDER], {
    stdio: ["ignore", openSync(sizes, "w"), "ignore"],
  });
  try {
    const kept = onDisk(WORK, "--max-memory 1024");
    const peak = 1024 * Math.max(...readFileSync(sizes, "utf8").match(/^\d+/gm));
    const each = (bytes) => `${(bytes / WORK.states).toFixed(1)} B`;
    row(whole(WORK.states), time(kept), mebibytes(kept), each(kept.run.checkpoint.bytes), each(peak));
  } finally {
    sampler.kill();
  }
}
