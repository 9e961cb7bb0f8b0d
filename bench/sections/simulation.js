import { everyrun, expectEqual } from "../measure.js";
import { heading, row, time, whole } from "../table.js";

const SEEDS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];

export default function simulation() {
  heading("Simulation of leader-election, 5 nodes and 3 terms", "Workers", "Steps", "Time", "Steps a second");
  for (const workers of [1, 2]) {
    const measured = everyrun(
      `simulate leader-election --set nodes=5 --set terms=3 --seed 1 --timeout 10 --workers ${workers}`,
    );
    row(workers, whole(measured.run.transitions), time(measured), whole(measured.run.transitions / measured.seconds));
  }

  heading(
    "Finding Valkey's needless reset with 9 primaries, 10 seeds",
    "Scenario",
    "Fastest",
    "Slowest",
    "Steps after shrinking",
  );
  for (const scenario of ["ack-then-fail", "nack-then-fail", "stale-nack"]) {
    const simulate = `simulate valkey-election --engine buggy --scenario ${scenario} --set primaries=9`;
    const finds = SEEDS.map((seed) =>
      everyrun(`${simulate} --property no-needless-reset --timeout 60 --seed ${seed}`, { exits: [0, 1] }),
    );
    for (const { run } of finds) expectEqual(scenario, run.verdict, "violated");
    const lengths = finds.map(({ run }) => run.properties[0].trace.steps);
    finds.sort((left, right) => left.seconds - right.seconds);
    row(scenario, time(finds[0]), time(finds.at(-1)), `${Math.min(...lengths)} to ${Math.max(...lengths)}`);
  }
}
