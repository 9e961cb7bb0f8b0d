import { everyrun } from "../measure.js";
import { heading, mebibytes, row, time, whole } from "../table.js";

export default function fivePrimaries() {
  heading("Valkey with five primaries", "Classes", "Transitions", "Verdict", "Time", "Peak memory");
  const measured = everyrun("verify valkey-election --scenario five-primaries");
  const { states, transitions, verdict } = measured.run;
  row(whole(states), whole(transitions), verdict, time(measured), mebibytes(measured));
}
