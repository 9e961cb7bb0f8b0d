import { snapshotAfter } from "../values/snapshot.js";
import { isObject } from "../values/plain.js";
import { type HiddenReordering, hiddenReorderings } from "./hidden-reordering.js";
import { Lender, type Reordering } from "./lender.js";
import type { Meter } from "./meter.js";
import { After, Before, isUnder, type Reader, type Rewritten } from "./readers.js";
import type { ForkRead, Read } from "./reads.js";
import { copyFor, type MemberSlots, type Slot, type SlotPath } from "./slots.js";
import { SpecError } from "./spec-error.js";
import { chain, type Transform } from "./transform.js";

/** What a run does to one slot: it sets a value, or changes the old one without looking at it. */
export type SlotEffect =
  | { readonly value: unknown; readonly change?: undefined }
  | { readonly change: Transform; readonly value?: undefined; shared?: unknown };

/** The option to take at each fork: a list, or a function of the fork's number and of how many options it has. */
export type Choices = readonly number[] | ((fork: number, options: number) => number);

export interface TransactionOptions {
  /** Keep the reads, for learning. `"flat"` treats quantifiers as plain loops. */
  readonly record?: "nested" | "flat";
  /** Hand over plain values although the reads are kept. All that is handed over then counts as read. */
  readonly isPlain?: boolean;
  /** Note the sorted containers whose order user code may see. */
  readonly watchesOrder?: boolean;
  readonly reordering?: Reordering;
  /** Take what nodes do from the table that is kept for this system. */
  readonly tablesReactionsOf?: object;
  /** How many reactions that table holds before it starts anew. */
  readonly keptReactions?: number;
  /** Gains each of the user's functions that the rule calls. */
  readonly entered?: Set<unknown>;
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
  readonly effects = new Map<Slot, SlotEffect>();
  readonly forks: ForkRead[] = [];
  /** The flat sets whose members it has listed. */
  readonly listed: MemberSlots[] = [];
  /** The conditions that this run met; see `Condition`. */
  readonly marks: number[] = [];
  readonly rewritten: Rewritten[] = [];
  readonly lender: Lender;
  readonly isRecording: boolean;
  readonly before: Reader;
  views: Map<SlotPath, unknown> | undefined;
  cutBy: string | undefined;
  hasMetFullLink = false;
  /** What the run did wrong before it was put aside. */
  refusal: SpecError | undefined;
  /** Set by a probe that leaves a check to the run on plain values. */
  needsConfirming = false;
  /** How often the predicate of a quantifier has held. */
  tally = 0;
  /** The user's function that was called last, and the last handler: where to point when something is wrong. */
  code: unknown;
  handler: unknown;
  meter: Meter | undefined;
  /** What to call `code`, unless the rule's own title will do. */
  culprit: string | undefined;
  private scope: Scope | undefined;

  constructor(
    private readonly valueOf: (slot: Slot) => unknown,
    private readonly plannedChoices: Choices = [],
    readonly options: TransactionOptions = {},
  ) {
    const { record, isPlain = false, watchesOrder = false, reordering } = options;
    this.isRecording = record !== undefined;
    this.lender = new Lender({ usesStandIns: this.isRecording && !isPlain, watchesOrder, reordering });
    this.before = new Before(this);
    if (record) this.scope = { reads: this.reads, seen: new Map(), outer: undefined };
  }

  /** A new run on the same state, along the choices that this one has made. */
  repeated(): Transaction {
    const choices = this.forks.map(({ choice }) => choice);
    return new Transaction(this.valueOf, choices, this.options);
  }

  /** Notes that one of the user's functions is about to run. */
  enter(code: unknown, culprit?: string): void {
    this.code = code;
    this.culprit = culprit;
    this.options.entered?.add(code);
    this.meter?.enter(code, culprit, code === this.handler);
  }

  /** Reads the state that the step has made. Each part that it left as it was is the very same object. */
  after(): Reader {
    return new After(this);
  }

  differsAt(path: SlotPath): boolean {
    for (const slot of this.effects.keys()) if (isUnder(slot, path)) return true;
    return false;
  }

  read<T>(slot: Slot<T>): T {
    const effect = this.effects.get(slot);
    if (!effect) return this.readOld(slot, undefined) as T;
    if (!effect.change?.isReaction) return (effect.change ? this.readOld(slot, effect.change) : effect.value) as T;
    // As after the handler's own run, each part that it left alone is the very same object.
    const old = this.readOld(slot, undefined);
    return (effect.shared ??= snapshotAfter(old, effect.change.apply(old as never), slot.place)) as T;
  }

  view<T, Result>(slot: Slot<T>, view: Transform<T, Result>): Result {
    const effect = this.effects.get(slot);
    if (!effect) return this.readOld(slot, view) as Result;
    return effect.change ? (this.readOld(slot, chain(effect.change, view)) as Result) : view.apply(effect.value as T);
  }

  membersOf(set: MemberSlots): Slot<boolean>[] {
    if (!this.listed.includes(set)) this.listed.push(set);
    return [...set.members.values()];
  }

  write<T>(slot: Slot<T>, value: T): void {
    this.setEffect(slot, { value: copyFor(slot, value) });
  }

  /** Writes a value in place of one that was read, unless the two are the same. Returns whether it did. */
  replace<T>(slot: Slot<T>, old: T, given: T): boolean {
    const value = snapshotAfter(old, given, slot.place);
    this.noteRewritten(slot, given);
    if (value !== old) this.setEffect(slot, { value });
    return value !== old;
  }

  /** `given` is what the slot was set to, before it was sorted. */
  noteRewritten(slot: Slot, given: unknown): void {
    if (isObject(given)) this.noteRewrittenBy(slot, () => given);
  }

  /** For a slot that was set to what `rewrite` makes of its old value. */
  noteRewrittenBy<T>(slot: Slot<T>, rewrite: (old: T) => unknown): void {
    if (!this.options.watchesOrder) return;
    const reorderings = (): HiddenReordering[] => {
      const old = this.before.read(slot);
      return hiddenReorderings(rewrite(old), old, slot.place);
    };
    this.rewritten.push({ path: slot.path, reorderings });
  }

  /** Changes a slot without depending on its value. Changes to one slot compose, in order. */
  update<T>(slot: Slot<T>, change: Transform<T, T>): void {
    const effect = this.effects.get(slot);
    if (!effect) this.setEffect(slot, { change });
    else if (effect.change) this.setEffect(slot, { change: chain(effect.change, change) });
    else this.setEffect(slot, { value: change.apply(effect.value as T) });
  }

  /** A number below `options`. The rule is run again for each of the others. */
  fork(options: number): number {
    if (options === 1) return 0;
    if (this.scope?.outer) throw new SpecError("choose was called inside count, some or every. Call it outside them.");
    const { plannedChoices: planned, forks } = this;
    const choice = typeof planned === "function" ? planned(forks.length, options) : (planned[forks.length] ?? 0);
    const fork: ForkRead = { kind: "fork", options, choice };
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

  readOld(slot: Slot, view: Transform | undefined): unknown {
    if (this.scope) this.record(this.scope, slot, view);
    const value = this.valueOf(slot);
    return view ? view.apply(value as never) : value;
  }

  private setEffect(slot: Slot, effect: SlotEffect): void {
    this.effects.set(slot, effect);
    this.views = undefined;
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
