import { always, defineSpec, some, sometimes } from "everyrun";
import { managerIds, type Phase, type State, twoPhaseCommit } from "./protocol.js";

export default defineSpec({
  name: "two-phase-commit",
  description: "Lamport's two-phase commit",
  params: { managers: 5 },
  ranges: { managers: { min: 1, max: 64 } },
  model({ params }) {
    const managers = managerIds(params.managers);
    const someoneIs = (state: State, phase: Phase): boolean => some(managers, (id) => state.managers[id] === phase);
    return twoPhaseCommit(managers).properties({
      consistent: always((state) => !(someoneIs(state, "committed") && someoneIs(state, "aborted"))),
      "can-commit": sometimes((state) => someoneIs(state, "committed")),
    });
  },
});
