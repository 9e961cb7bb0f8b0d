/** Lamport's TwoPhase: a coordinator, resource managers, and messages that are never removed. */
import { every, type Machine, machine } from "everyrun";

export type Phase = "working" | "prepared" | "committed" | "aborted";

export interface State {
  managers: Record<string, Phase>;
  coordinator: "undecided" | "committed" | "aborted";
  /** The managers that the coordinator has seen prepared. */
  seen: Set<string>;
  sent: { prepared: Set<string>; commit: boolean; abort: boolean };
}

export function managerIds(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `manager${index + 1}`);
}

/** `enough` says which of the managers the coordinator must have seen prepared before it commits. */
export function twoPhaseCommit(managers: readonly string[], enough = every<string>): Machine<State, unknown> {
  return machine<State>({
    init: {
      managers: Object.fromEntries(managers.map((id) => [id, "working"])),
      coordinator: "undecided",
      seen: new Set(),
      sent: { prepared: new Set(), commit: false, abort: false },
    },
    symmetric: [managers],
  })
    .action("prepare", {
      each: managers,
      when: (state, id) => state.managers[id] === "working",
      run(state, id) {
        state.managers[id] = "prepared";
        state.sent.prepared.add(id);
      },
    })
    .action("chooseToAbort", {
      each: managers,
      when: (state, id) => state.managers[id] === "working",
      run: (state, id) => void (state.managers[id] = "aborted"),
    })
    .action("notePrepared", {
      each: managers,
      when: (state, id) => state.coordinator === "undecided" && state.sent.prepared.has(id),
      run: (state, id) => void state.seen.add(id),
    })
    .action("commit", {
      when: (state) => state.coordinator === "undecided" && enough(managers, (id) => state.seen.has(id)),
      run(state) {
        state.coordinator = "committed";
        state.sent.commit = true;
      },
    })
    .action("abort", {
      when: (state) => state.coordinator === "undecided",
      run(state) {
        state.coordinator = "aborted";
        state.sent.abort = true;
      },
    })
    .action("receiveCommit", {
      each: managers,
      when: (state) => state.sent.commit,
      run: (state, id) => void (state.managers[id] = "committed"),
    })
    .action("receiveAbort", {
      each: managers,
      when: (state) => state.sent.abort,
      run: (state, id) => void (state.managers[id] = "aborted"),
    });
}
