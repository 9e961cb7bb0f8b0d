import { everyrun, expectEqual, inTurn } from "../measure.js";
import { heading, row, time, whole } from "../table.js";

const WORKS = [
  ["--engine fixed", 0],
  ["--set promise=10000000 --set trust=9700000", 0],
  ["--set trust=9803", 1],
  ["--set trust=10000", 1],
  ["--engine late", 1],
  ["--set trust=9999 --set driftPercent=0", 0],
  ["--set trust=10000 --set driftPercent=0", 1],
  ["--scenario pause --engine unfenced", 1],
  ["--scenario pause --engine fixed", 0],
];
const MOST_SECONDS = 120;

export default function lease(rounds) {
  heading("A majority lease, with no option", "Work", "Verdict", "States", "Time");
  const states = WORKS.map(([work, exit]) => {
    const check = () => everyrun(`check lease ${work} --timeout ${MOST_SECONDS}`, { exits: [exit] });
    const [result] = inTurn([check], rounds);
    row(work, exit === 0 ? "holds" : "violated", whole(result.run.states), time(result));
    return result.run.states;
  });
  expectEqual("The states with every length multiplied by 1,000", states[1], states[0]);
}
