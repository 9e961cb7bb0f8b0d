import { everyrun, inTurn } from "../measure.js";
import { heading, row, time, times, whole } from "../table.js";

/** The scenarios in which symmetry has least to save for what its check costs. */
const WORKS = [
  "raft-commit --engine fixed --set terms=2 --set writes=1 --set capacity=1",
  "raft-commit --engine fixed --set terms=2 --set writes=2 --set capacity=1",
  "abd-register --engine fixed --scenario small",
  "paxos --scenario three-ballots",
  "valkey-election --engine fixed --scenario nack-then-fail",
  "valkey-election --engine fixed --scenario false-suspicion",
];
/** Without symmetry a search may be far longer, and need not be waited for. */
const MOST_SECONDS = 10;

export default function symmetry(rounds) {
  heading("The cost of symmetry", "Work", "Classes", "With", "Without", "Ratio");
  for (const work of WORKS) {
    const check = `check ${work} --strategy bfs --workers 1 --keep-going --timeout ${MOST_SECONDS}`;
    const contenders = [check, `${check} --no-symmetry`].map((words) => () => everyrun(words, { exits: [0, 1, 3] }));
    const [reduced, full] = inTurn(contenders, rounds);
    const over = full.run.stoppedBy ? "over " : "";
    const ratio = `${over && "under "}${times(reduced.seconds / full.seconds)}`;
    row(work, whole(reduced.run.states), time(reduced), over + time(full), ratio);
  }
}
