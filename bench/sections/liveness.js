import { everyrun, inTurn } from "../measure.js";
import { heading, perState, row, time, times, whole } from "../table.js";

export default function liveness(rounds) {
  heading("Liveness and quiescence beside safety, one worker", "Model", "States", "Safety", "Liveness", "Quiescence");
  for (const engine of ["election", "wheels"]) {
    const check = `check bench/specs/liveness.js --engine ${engine} --no-symmetry --workers 1 --property`;
    const contenders = ["safety", "liveness", "quiescence"].map((name) => () => everyrun(`${check} ${name}`));
    const [safety, ...others] = inTurn(contenders, rounds);
    const { states } = safety.run;
    const costs = others.map((one) => `${time(one)}, ${times(one.seconds / safety.seconds)}, ${perState(one, states)}`);
    row(engine, whole(states), time(safety), ...costs);
  }
}
