import { everyrun, expectEqual, inTurn } from "../measure.js";
import { heading, mebibytes, row, time, whole } from "../table.js";

const WORKS = [
  ["paxos --scenario three-ballots", 185_369],
  ["lamport-mutex --scenario clocks-to-6", 724_274],
  ["leader-election --set terms=4", 1_411_141],
  ["two-phase-commit --set managers=8", 1_745_408],
  ["two-phase-commit --set managers=9", 10_340_352],
  ["two-phase-commit --set managers=10", 61_515_776],
];

export default function scale(rounds) {
  heading("Scale, without symmetry", "Work", "States", "1 worker", "States a second", "2 workers", "Peak memory");
  for (const [work, states] of WORKS) {
    const contenders = [1, 2].map(
      (workers) => () => everyrun(`check ${work} --strategy bfs --no-symmetry --workers ${workers}`),
    );
    const [one, two] = inTurn(contenders, rounds);
    for (const { run } of [one, two]) expectEqual(work, run.states, states);
    row(work, whole(states), time(one), whole(states / one.seconds), time(two), mebibytes(two));
  }
}
