import { snapshot } from "../values/snapshot.js";
import type { MemberSlots, Slot } from "./slots.js";
import { SpecError } from "./spec-error.js";
import { chain, type Transform } from "./transform.js";

/** One thing that a run's course depended on. A learned tree has a node for each. */
export type Read = TestRead | SumRead | ForkRead;

/** A slot's value, whole or through a view. */
export interface TestRead {
  readonly kind: "test";
  readonly slot: Slot;
  readonly view: Transform | undefined;
}

/** How many of some independent conditions hold, counted up to `enough`. */
export interface SumRead {
  readonly kind: "sum";
  readonly items: readonly { readonly reads: readonly Read[]; readonly holds: boolean }[];
  readonly enough: number;
}

export interface ForkRead {
  readonly kind: "fork";
  readonly options: number;
  readonly choice: number;
}

/** What a run does to one slot: it sets a value, or changes the old one without looking at it. */
export type Effect = { readonly value: unknown; readonly change?: undefined } | { readonly change: Transform };

export interface Reader {
  read<T>(slot: Slot<T>): T;
  view<T, Result>(slot: Slot<T>, view: Transform<T, Result>): Result;
  /** The slots of every member that the set is known to be able to hold. */
  membersOf(set: MemberSlots): Slot<boolean>[];
}

export interface TransactionOptions {
  /** Keep the reads, for learning. `"flat"` treats quantifiers as plain loops. */
  readonly record?: "nested" | "flat";
  /** Fill in the parts of a step that only a trace shows. */
  readonly describe?: boolean;
}

/** The reads of the run itself, or of one item of a quantifier. */
interface Scope {
  readonly reads: Read[];
  readonly seen: Map<Slot, Set<string>>;
  readonly outer: Scope | undefined;
}

const WHOLE = "";
const CUT = Object.freeze({ reason: "a declared bound cut this step" });

/** One run of a rule on one state, along one sequence of choices. Reading it shows the run's own writes. */
export class Transaction implements Reader {
  readonly reads: Read[] = [];
  readonly effects = new Map<Slot, Effect>();
  readonly forks: ForkRead[] = [];
  readonly enumerated: MemberSlots[] = [];
  /** The conditions that this run met; see `Condition`. */
  readonly marks: number[] = [];
  cutBy: string | undefined;
  /** The user's function that was called last, and the last handler: where to point when something is wrong. */
  code: unknown;
  handler: unknown;
  private scope: Scope | undefined;

  /** Reads the state as it was before the run. */
  readonly before: Reader = {
    read: (slot) => this.readOld(slot, undefined) as never,
    view: (slot, view) => this.readOld(slot, view) as never,
    membersOf: (set) => this.membersOf(set),
  };

  constructor(
    private readonly valueOf: (slot: Slot) => unknown,
    private readonly plannedChoices: readonly number[] = [],
    readonly options: TransactionOptions = {},
  ) {
    if (options.record) this.scope = { reads: this.reads, seen: new Map(), outer: undefined };
  }

  read<T>(slot: Slot<T>): T {
    const effect = this.effects.get(slot);
    if (!effect) return this.readOld(slot, undefined) as T;
    return (effect.change ? this.readOld(slot, effect.change) : effect.value) as T;
  }

  view<T, Result>(slot: Slot<T>, view: Transform<T, Result>): Result {
    const effect = this.effects.get(slot);
    if (!effect) return this.readOld(slot, view) as Result;
    return effect.change ? (this.readOld(slot, chain(effect.change, view)) as Result) : view.apply(effect.value as T);
  }

  membersOf(set: MemberSlots): Slot<boolean>[] {
    if (!this.enumerated.includes(set)) this.enumerated.push(set);
    return [...set.members.values()];
  }

  write<T>(slot: Slot<T>, value: T): void {
    this.effects.set(slot, { value: snapshot(value) });
  }

  /** Changes a slot without depending on its value. Changes to one slot compose, in order. */
  update<T>(slot: Slot<T>, change: Transform<T, T>): void {
    const effect = this.effects.get(slot);
    if (!effect) this.effects.set(slot, { change });
    else if (effect.change) this.effects.set(slot, { change: chain(effect.change, change) });
    else this.effects.set(slot, { value: change.apply(effect.value as T) });
  }

  /** A number below `options`. The rule is run again for each of the others. */
  fork(options: number): number {
    if (options === 1) return 0;
    if (this.scope?.outer) throw new SpecError("choose was called inside count, some or every. Call it outside them.");
    const fork: ForkRead = { kind: "fork", options, choice: this.plannedChoices[this.forks.length] ?? 0 };
    this.forks.push(fork);
    this.scope?.reads.push(fork);
    return fork.choice;
  }

  /** Ends the run: the step would go past the named bound. */
  cut(bound: string): never {
    this.cutBy ??= bound;
    throw CUT;
  }

  get learnsItemsApart(): boolean {
    return this.options.record === "nested";
  }

  /** Counts the items that hold, recording each item's reads apart so that their combinations need no leaves. */
  sumApart<T>(items: readonly T[], test: (item: T) => boolean, enough: number): number {
    const outer = this.scope as Scope;
    const recorded: { reads: Read[]; holds: boolean }[] = [];
    let constant = 0;
    for (const item of items) {
      const reads: Read[] = [];
      this.scope = { reads, seen: new Map(), outer };
      try {
        const holds = test(item);
        if (reads.length > 0) recorded.push({ reads, holds });
        else if (holds) constant++;
      } catch (error) {
        // The throw depends on everything read so far, and the caller may catch it.
        outer.reads.push(...recorded.flatMap((done) => done.reads), ...reads);
        throw error;
      } finally {
        this.scope = outer;
      }
    }
    if (recorded.length > 0) outer.reads.push({ kind: "sum", items: recorded, enough });
    return Math.min(enough, constant + recorded.filter((item) => item.holds).length);
  }

  private readOld(slot: Slot, view: Transform | undefined): unknown {
    if (this.scope) this.record(this.scope, slot, view);
    const value = this.valueOf(slot);
    return view ? view.apply(value as never) : value;
  }

  private record(innermost: Scope, slot: Slot, view: Transform | undefined): void {
    const key = view?.key ?? WHOLE;
    for (let scope: Scope | undefined = innermost; scope; scope = scope.outer) {
      const seen = scope.seen.get(slot);
      if (seen && (seen.has(WHOLE) || seen.has(key))) return;
    }
    innermost.seen.set(slot, (innermost.seen.get(slot) ?? new Set<string>()).add(key));
    innermost.reads.push({ kind: "test", slot, view });
  }
}
