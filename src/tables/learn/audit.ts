/**
 * Runs a small, steady share of table hits again, on plain values and with plain loops. This is the net under `pure`,
 * and under any way of depending on more than was read that nothing else has caught.
 */
import { type Branch, describeBranch, unmatched } from "../../model/branches.js";
import { SpecError } from "../../model/spec-error.js";
import type { SlotEffect } from "../../model/transaction.js";
import type { Slot } from "../../model/slots.js";
import { Expander, NO_SLEEP_SETS } from "../compile/expander.js";
import { idAt, type Layout, pack, unpack } from "../layout.js";
import { LABEL } from "../nodes.js";
import { LEAF } from "../records.js";
import type { Tables } from "../tables.js";

/** Every state is audited until about this many runs are spent. The gaps then widen to the steady one. */
const EARLY_RUNS = 200;
const STEADY_GAP = 2 ** 18;

/** When next to audit the trees at some roots. */
interface Schedule {
  statesToGo: number;
  runs: number;
}

export class Audit {
  /** The state being audited, by slot. */
  ids: Int32Array | undefined;
  private readonly expander: Expander;
  private readonly schedules = new WeakMap<readonly number[], Schedule>();
  private readonly due: { roots: readonly number[]; ids: Int32Array }[] = [];

  constructor(private readonly tables: Tables) {
    this.expander = new Expander(tables.shared, "none", Infinity);
  }

  /** Picks among some states that these trees are being walked for. */
  sample(roots: readonly number[], layout: Layout, states: Int32Array, from: number, to: number): void {
    let schedule = this.schedules.get(roots);
    if (!schedule) this.schedules.set(roots, (schedule = { statesToGo: 0, runs: 0 }));
    if (roots.length === 0) schedule.statesToGo = to - from + STEADY_GAP;
    let next = from + schedule.statesToGo;
    while (next < to) {
      const ids = new Int32Array(layout.fields.length);
      unpack(layout, states, next * layout.words, ids);
      this.due.push({ roots, ids });
      schedule.runs += roots.length;
      next += 1 + Math.min(STEADY_GAP, Math.floor(roots.length * (schedule.runs / EARLY_RUNS) ** 4));
    }
    schedule.statesToGo = next - to;
  }

  get isDue(): boolean {
    return this.due.length > 0;
  }

  /** For a caller that meets one state at a time: how many it may pass over before it offers another. */
  skipIdle(rootLists: readonly (readonly number[])[]): number {
    const schedules = rootLists.flatMap((roots) => this.schedules.get(roots) ?? []);
    const idle = Math.min(...schedules.map(({ statesToGo }) => statesToGo));
    for (const schedule of schedules) schedule.statesToGo -= idle;
    return idle;
  }

  /** Audits one of the states picked, and returns false if there is none. Throws a `SpecError` on a difference. */
  runNext(): boolean {
    const { roots, ids } = this.due.shift() ?? {};
    if (!roots || !ids) return false;
    this.examine(roots, ids);
    return true;
  }

  examine(roots: readonly number[], ids: Int32Array): void {
    this.ids = ids;
    for (const root of roots) this.compare(root, ids);
    this.ids = undefined;
  }

  private compare(root: number, ids: Int32Array): void {
    const { prober, rules, forest } = this.tables;
    const learned = this.fromTables(root, ids);
    if (!learned) return;
    const rule = rules[root - forest.firstRoot];
    const valueOf = this.tables.valuesIn(ids);
    const actual = prober.runPlainly(rule, valueOf);
    const difference = unmatched(learned, actual.list, valueOf);
    if (!difference) return;
    const [then, now] = difference.map((branch) => describeBranch(branch, valueOf, (mark) => prober.wordFor(mark)));
    throw new SpecError(
      `${rule.title} depends on something besides the state that it reads. Here it ${now}, but where it read the same ` +
        `it ${then}. Look for pure(...) around a predicate with a side effect, or for a variable outside the state.`,
      { code: actual.list[0].code, cause: difference[1]?.error },
    );
  }

  /** Undefined unless the tables hold the whole answer. */
  private fromTables(root: number, ids: Int32Array): Branch[] | undefined {
    const { expander, tables } = this;
    const { layout, labels, domains, system } = tables;
    const { walker } = expander;
    walker.successors.clear();
    walker.misses.clear();
    expander.adopt(tables.shared);
    const state = new Int32Array(layout.words);
    pack(layout, ids, state, 0);
    expander.run([root], state, NO_SLEEP_SETS, 0, 1);
    if (walker.misses.end > 0) return undefined;
    const { data, stride, count } = walker.successors;
    return Array.from({ length: count }, (_, edge): Branch => {
      const effects = new Map<Slot, SlotEffect>();
      for (const index of layout.live) {
        const [slot, id] = [system.slots.list[index], idAt(data, edge * stride, layout.fields[index])];
        if (id !== (ids[index] ?? 0)) effects.set(slot, { value: domains.valuesOf(slot)[id] });
      }
      const { action, cutBy, marks } = labels.list[walker.code[data[edge * stride + layout.words + LEAF] + LABEL]];
      return { action, cutBy, marks, effects, copies: 1, reads: [], forks: [], listed: [], code: undefined };
    });
  }
}
