/** Peterson's lock for two processes. A process need not ask for it, but once it has, it keeps taking steps. */
import { always, count, defineSpec, leadsTo, machine, noDeadlock } from "everyrun";

const PROCESSES = ["p", "q"] as const;
type Process = (typeof PROCESSES)[number];

interface State {
  at: Record<Process, "idle" | "yielding" | "waiting" | "inside">;
  wants: Record<Process, boolean>;
  turn: Process;
}

const otherOf = (me: Process): Process => (me === "p" ? "q" : "p");

export default defineSpec({
  name: "peterson",
  description: "Peterson's lock, with fairness for each process",
  engines: { peterson: { heedsTurn: true }, "flags-only": { heedsTurn: false } },
  engineDescriptions: {
    peterson: "When both want the lock, the one whose turn it is enters",
    "flags-only": "A process waits for as long as the other wants the lock",
  },
  scenarios: { "two-processes": { expect: { "flags-only": ["no-deadlock", "no-starvation"] } } },
  model: ({ engine }) =>
    machine<State>({ init: { at: { p: "idle", q: "idle" }, wants: { p: false, q: false }, turn: "p" } })
      .action("ask", {
        each: PROCESSES,
        when: ({ at }, me) => at[me] === "idle",
        run({ at, wants }, me) {
          wants[me] = true;
          at[me] = "yielding";
        },
      })
      .action("yield", {
        each: PROCESSES,
        when: ({ at }, me) => at[me] === "yielding",
        run(state, me) {
          state.turn = otherOf(me);
          state.at[me] = "waiting";
        },
      })
      .action("enter", {
        each: PROCESSES,
        when: ({ at, wants, turn }, me) =>
          at[me] === "waiting" && (!wants[otherOf(me)] || (engine.heedsTurn && turn === me)),
        run: ({ at }, me) => void (at[me] = "inside"),
      })
      .action("leave", {
        each: PROCESSES,
        when: ({ at }, me) => at[me] === "inside",
        run({ at, wants }, me) {
          wants[me] = false;
          at[me] = "idle";
        },
      })
      .fairness({ "each process": { fair: "weak", actions: ["yield", "enter", "leave"], per: "item" } })
      .properties({
        mutex: always(({ at }) => count(PROCESSES, (process) => at[process] === "inside") <= 1),
        "no-deadlock": noDeadlock(),
        "no-starvation": leadsTo.step(
          ({ name, subject }, me) => name === "ask" && subject === me,
          ({ name, subject }, me) => name === "enter" && subject === me,
          { each: PROCESSES, description: "A process that asks for the lock gets it" },
        ),
      }),
});
