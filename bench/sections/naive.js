import { everyrun, expectEqual, inTurn, timed } from "../measure.js";
import { heading, mebibytes, row, time, times, whole } from "../table.js";

const WORKS = [
  ["counter", 10_000_000],
  ["loop-over-everything", 8],
];

export default function besideNaive() {
  heading("Models that defeat the tables", "Model", "States", "Naive explorer", "everyrun", "Ratio");
  for (const [engine, size] of WORKS) {
    const [naive, ours] = inTurn(
      [
        () => timed(process.execPath, ["--max-old-space-size=16000", "bench/naive.js", engine, String(size)]),
        () => everyrun(`check bench/specs/hard-on-tables.js --engine ${engine} --set size=${size} --workers 1`),
      ],
      1,
    );
    expectEqual(engine, ours.run.states, Number(naive.stdout));
    const both = [naive, ours].map((one) => `${time(one)}, ${mebibytes(one)}`);
    row(engine, whole(ours.run.states), ...both, times(naive.seconds / ours.seconds));
  }
}
