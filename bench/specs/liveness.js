/** Large models with a safety property, a liveness property and one of quiescence each. */
import { always, alwaysEventually, atQuiescence, count, defineSpec, eventually, every, machine, some } from "everyrun";
import leaderElection from "../../dist/specs/leader-election/index.js";

/** No run comes back to a state. */
const election = () =>
  leaderElection.model({ params: { ...leaderElection.params, terms: 5 } }).properties({
    safety: always(({ nodes }) => count(nodes.node, ({ state }) => state.role === "leader" && state.term === 5) <= 1),
    liveness: eventually(({ nodes }) => some(nodes.node, ({ state }) => state.role === "leader" || state.term === 5)),
    quiescence: atQuiescence(({ nodes }) => every(nodes.node, ({ state }) => state.term > 0)),
  });

/** All states are one component. */
const WHEELS = [0, 1, 2, 3, 4, 5];
const NOTCHES = 14;
const wheels = () =>
  machine({ init: { wheels: WHEELS.map(() => 0) } })
    .action("turn", {
      each: WHEELS,
      fair: "weak",
      run: (state, wheel) => void (state.wheels[wheel] = (state.wheels[wheel] + 1) % NOTCHES),
    })
    .properties({
      safety: always((state) => every(WHEELS, (wheel) => state.wheels[wheel] < NOTCHES)),
      liveness: alwaysEventually((state) => state.wheels[0] === 0),
      quiescence: atQuiescence((state) => every(WHEELS, (wheel) => state.wheels[wheel] >= 0)),
    });

export default defineSpec({ name: "liveness", engines: { election, wheels }, model: ({ engine }) => engine() });
