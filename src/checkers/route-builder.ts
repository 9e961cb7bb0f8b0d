import { initialStates, type Move, type Route, type State, type Successor, successors } from "../model/concrete.js";
import type { System } from "../model/system.js";
import { type ReExpander, Unexplored } from "../tables/index.js";

/** No real step matches what the tables say. */
export class LostWay extends Error {}

/** A way that cannot be found again: the search was left unfinished, or the spec does not repeat itself. */
export function isDeadEnd(error: unknown): boolean {
  return error instanceof LostWay || error instanceof Unexplored;
}

/**
 * Builds a route on the user's own handlers. At each state it takes the first step, in the order of rules and choices,
 * that its caller accepts. So a route depends on neither ids nor threads, and names real nodes under symmetry.
 */
export class RouteBuilder {
  state: State = [];
  private start: readonly number[] | undefined;
  private readonly moves: Move[] = [];

  constructor(
    private readonly system: System,
    private readonly reExpander: Pick<ReExpander, "packed">,
  ) {}

  get route(): Route {
    return { start: this.start ?? [], moves: [...this.moves] };
  }

  /** Takes a step to a state that `accepts` likes in packed form. The first call picks the initial state. */
  advance(accepts: (packed: Int32Array, move: Move, marks: readonly number[]) => boolean): void {
    const taken = this.takeFirst(
      ({ step, state, move, transaction }) =>
        step !== undefined && accepts(this.reExpander.packed(state), move, transaction.marks),
    );
    if (!taken) throw new LostWay("The handlers do not repeat a step that the search made.");
  }

  takeFirst(accepts: (successor: Successor) => boolean): Successor | undefined {
    const { system } = this;
    for (const taken of this.start ? successors(system, this.state) : initialStates(system)) {
      if (!accepts(taken)) continue;
      if (this.start) this.moves.push(taken.move);
      this.start ??= taken.move.choices;
      this.state = taken.state;
      return taken;
    }
    return undefined;
  }
}
