import { everyrun } from "../measure.js";
import { heading, mebibytes, row, time } from "../table.js";

const SPECS = ["valkey-election", "redis-subreplica", "nats-catchup"];

function broken({ properties }) {
  const violated = properties.filter(({ trace }) => trace);
  return violated.map(({ name, trace }) => `${name} (${trace.steps})`).join(", ") || "holds";
}

/** The quick gate, and then each scenario of the three real systems that it leaves out. */
export default function systems() {
  heading("The three systems", "Scenario", "Engine", "Broken (steps)", "States", "Strategy", "Time", "Peak memory");
  const gate = everyrun("verify");
  row("`npm start`", "", "", "", "", time(gate), mebibytes(gate));
  let seconds = 0;
  for (const { spec, scenario } of JSON.parse(gate.stdout).skipped.filter(({ spec }) => SPECS.includes(spec))) {
    const measured = everyrun(`verify ${spec} --scenario ${scenario}`);
    seconds += measured.seconds;
    for (const run of measured.runs) {
      const states = BigInt(run.exactStates).toLocaleString("en-US");
      row(`${spec} ${scenario}`, run.engine, broken(run), states, run.strategy, time(run), mebibytes(measured));
    }
  }
  row("The slow scenarios together", "", "", "", "", time({ seconds }), "");
}
