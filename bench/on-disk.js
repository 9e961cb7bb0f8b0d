import { rmSync } from "node:fs";
import { join } from "node:path";
import { everyrun, expectEqual, scratch } from "./measure.js";

export const FOLDER = join(scratch, "checkpoint");
export const RAFT = {
  line: "check raft-commit --set terms=4 --set writes=2 --set capacity=1 --strategy bfs --no-symmetry",
  states: 26_157_343,
};

/** A search from nothing, which must find exactly the states of its work. */
export function onDisk({ line, states }, options) {
  const measured = everyrun(`${line} --checkpoint ${FOLDER} ${options}`);
  rmSync(FOLDER, { recursive: true });
  expectEqual(line, measured.run.states, states);
  return measured;
}
