/** Lamport's TCommit: what any commit protocol must look like to its resource managers. It has no coordinator. */
import { every, type Machine, machine } from "everyrun";
import type { State } from "../two-phase-commit/protocol.js";

type Managers = Pick<State, "managers">;

export function plainCommit(managers: readonly string[]): Machine<Managers, unknown> {
  return machine<Managers>({
    init: { managers: Object.fromEntries(managers.map((id) => [id, "working"])) },
  })
    .action("prepare", {
      each: managers,
      when: (state, id) => state.managers[id] === "working",
      run: (state, id) => void (state.managers[id] = "prepared"),
    })
    .action("commit", {
      each: managers,
      when: (state, id) =>
        state.managers[id] === "prepared" &&
        every(managers, (other) => state.managers[other] === "prepared" || state.managers[other] === "committed"),
      run: (state, id) => void (state.managers[id] = "committed"),
    })
    .action("abort", {
      each: managers,
      when: (state, id) =>
        state.managers[id] !== "aborted" && every(managers, (other) => state.managers[other] !== "committed"),
      run: (state, id) => void (state.managers[id] = "aborted"),
    });
}
