/**
 * Local code seldom touches every field of its node: a stale message is refused on the term alone. So what it did in one
 * state is a precedent for each state that has the same keys, and the same values in the fields that it touched.
 */
import { emptyLike, setOwn } from "../../../values/plain.js";
import type { LocalState, LocalStates, Reaction } from "./catalogue.js";

interface Precedent {
  readonly state: LocalState;
  readonly reaction: Reaction;
  readonly touched: ReadonlySet<string>;
}

/** Branches on one of a state's `parts`. */
interface Split {
  readonly part: number;
  readonly next: Map<number, Split | Precedent>;
}

const KEYS = 0;

/** The precedents of one piece of code on one occasion, as a decision tree. */
export class Precedents {
  private readonly root: Split = { part: KEYS, next: new Map() };

  reactionIn(state: LocalState, states: LocalStates): Reaction | undefined {
    let node: Split | Precedent | undefined = this.root;
    while (node && "part" in node) node = node.next.get(state.parts[node.part]);
    if (!node) return undefined;
    const { state: first, reaction, touched } = node;
    const carriedOver = (result: LocalState): LocalState => {
      if (result === first) return state;
      const value = emptyLike(result.value);
      for (const key in result.value) setOwn(value, key, (touched.has(key) ? result : state).value[key]);
      return states.of(state.node, Object.freeze(value));
    };
    return { outline: reaction.outline, results: reaction.results.map(carriedOver) };
  }

  /** For a state that has no precedent. */
  add(state: LocalState, reaction: Reaction, touched: ReadonlySet<string>): void {
    const keys = Object.keys(state.value);
    const untested = new Set(Array.from(touched, (key) => keys.indexOf(key) + 1));
    if (untested.size - Number(untested.has(KEYS)) === keys.length) return;
    let split = this.root;
    for (;;) {
      untested.delete(split.part);
      const next = split.next.get(state.parts[split.part]);
      if (!next || !("part" in next)) break;
      split = next;
    }
    for (const part of untested) split.next.set(state.parts[split.part], (split = { part, next: new Map() }));
    split.next.set(state.parts[split.part], { state, reaction, touched });
  }
}
