import { everyrun, expectEqual } from "../measure.js";
import { heading, mebibytes, row, time } from "../table.js";

/** Each with its count of states if it holds, or else the property that it breaks. */
const WORKS = [
  ["wallet", 102_325n],
  ["wallet --set clients=3", 137_457_910n],
  ["wallet --set clients=4", 321_143_661_217n],
  ["wallet --engine no-version-check", "no-lost-update"],
  ["wallet --engine no-keys", "applied-once"],
  ["wallet --engine last-two-keys --scenario three-clients", "applied-once"],
  ["redlock --scenario three-servers", 6_197_668n],
  ["redlock --scenario two-servers", "acquire-settles"],
  ["redlock --scenario restart --engine in-memory", "one-holder"],
  ["yjs --engine by-origin", 123n],
  ["yjs --engine by-flag", "converges"],
];

export default function live() {
  heading("Live code, with no option", "Work", "Result", "States", "Strategy", "Time", "Memory");
  for (const [work, expected] of WORKS) {
    const result = everyrun(`check examples/${work}`, { exits: [typeof expected === "bigint" ? 0 : 1] });
    const { exactStates, properties, strategy } = result.run;
    const broken = properties.find(({ verdict }) => verdict === "violated")?.name;
    expectEqual(work, broken ?? BigInt(exactStates), expected);
    const states = BigInt(exactStates).toLocaleString("en-US");
    row(work, broken ? `breaks ${broken}` : "holds", states, strategy, time(result), mebibytes(result));
  }
}
