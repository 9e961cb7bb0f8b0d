import { everyrun, expectEqual } from "../measure.js";
import { heading, mebibytes, row, time, times } from "../table.js";

const set = (params) => params.replace(/\S+/g, "--set $&");
const twoPhase = (n) => [`two-phase-commit ${set(`managers=${n}`)}`, 6n ** n + 4n ** n + 2n ** n];
const election = (params, states) => [`leader-election ${set(params)}`, states];
const raft = (params, states) => [`raft-commit --scenario two-terms ${set(params)}`, states];

const QUICK = [
  twoPhase(10n),
  twoPhase(30n),
  election("nodes=6 terms=1", 2_366_651_353n),
  ["abd-register --scenario two-readers --engine fixed --set dropsLate=false", 103_017_944n],
  raft("capacity=2", 32_990_347n),
  raft("terms=3 writes=2", 6_573_648n),
];
const SEVEN_NODES = election("nodes=7 terms=1", 7_902_819_334_153n);
const LONG = [
  SEVEN_NODES,
  election("nodes=4 terms=3", 1_072_094_716n),
  ["valkey-election --scenario five-primaries --engine fixed", 2_178_559_719n],
  ["valkey-election --scenario everything --engine fixed", 17_885_202_007n],
  raft("capacity=2 network=unordered", 2_568_868_475n),
];
/** From the largest that breadth-first search finishes toward the size at which the buggy engine fails. */
const TOWARD_FIGURE_8 = [
  "terms=4 writes=2",
  "terms=2 writes=1 network=unordered losses=1 restarts=1",
  "terms=3 writes=2 network=unordered losses=1 restarts=1",
  "terms=4 writes=2 network=unordered losses=1 restarts=1",
  "terms=4 writes=2 network=unordered losses=1 restarts=1 capacity=2",
];

function check(work, strategy, seconds) {
  return everyrun(`check ${work} --strategy ${strategy} --timeout ${seconds} --max-memory 16384`, { exits: [0, 3] });
}

const isFinished = ({ run }) => run.verdict === "holds";
const timeOrLimit = (result) => (isFinished(result) ? time(result) : `over ${time(result)}`);
const states = ({ run }) => BigInt(run.exactStates).toLocaleString("en-US");

/** Breadth-first search gets only as long as it could still be the faster. */
function race(title, works, racesOthers) {
  heading(title, "Work", "States", "`symbolic`", "Memory", "`bfs`", "`auto`", "`auto` over the best");
  for (const entry of works) {
    const [work, expected] = entry;
    const symbolic = check(work, "symbolic", 180);
    if (isFinished(symbolic)) expectEqual(work, symbolic.run.exactStates, String(expected));
    const cells = [work.replaceAll("--set ", ""), states(symbolic), timeOrLimit(symbolic), mebibytes(symbolic)];
    if (!racesOthers(entry)) {
      row(...cells, "", "", "");
      continue;
    }
    const bfs = check(work, "bfs", Math.ceil(symbolic.seconds));
    const auto = check(work, "auto", 180);
    const best = Math.min(symbolic.seconds, isFinished(bfs) ? bfs.seconds : Infinity);
    row(...cells, timeOrLimit(bfs), `${timeOrLimit(auto)}, by ${auto.run.strategy}`, times(auto.seconds / best));
  }
}

export default function symbolic() {
  race("Symbolic search", QUICK, () => true);
}

export function atLength() {
  race("Symbolic search: billions of states", LONG, (entry) => entry === SEVEN_NODES);
}

/** It ends at the first size that ten minutes do not finish. With many terms, symmetry saves more than the diagrams do. */
export function towardFigure8() {
  heading("How far the fixed Raft goes", "Parameters", "Classes", "Time", "Memory");
  for (const params of TOWARD_FIGURE_8) {
    const result = check(raft(params)[0], "bfs", 600);
    row(params, states(result), timeOrLimit(result), mebibytes(result));
    if (!isFinished(result)) return;
  }
}
