/**
 * Local code seldom touches every field of its node: a stale message is refused on the term alone. So what it did in one
 * state is a precedent for each state that has the same keys, and the same values in the fields that it touched.
 */
import { emptyLike, setOwn } from "../../../values/plain.js";
import { type Fields, RecordStandIn } from "../../stand-in.js";
import type { LocalState, LocalStates, Reaction } from "./catalogue.js";

/** A node's state that notes which of its fields are read or written. */
export class TouchedFields extends RecordStandIn {
  constructor(
    state: Fields,
    private readonly touched: Set<string>,
  ) {
    super(state, { isWritable: !Object.isFrozen(state) });
  }

  protected override property(key: string | symbol): unknown {
    return super.property(this.touch(key));
  }

  override set(target: object, key: string | symbol, value: unknown, receiver: object): boolean {
    return super.set(target, this.touch(key), value, receiver);
  }

  override deleteProperty(target: object, key: string | symbol): boolean {
    return super.deleteProperty(target, this.touch(key));
  }

  private touch(key: string | symbol): string | symbol {
    if (typeof key === "string") this.touched.add(key);
    return key;
  }
}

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
