import type { Task } from "../runtime/task.js";
import type { Expander } from "./compile/expander.js";
import { packsAlike } from "./layout.js";
import { Audit } from "./learn/audit.js";
import type { Learner } from "./learn/learner.js";
import type { Tables } from "./tables.js";

/** What a holder of packed states does around a new layout that packs them differently. It calls `layOut` once. */
export type Repack = (layOut: () => void) => Task;

/** The loop behind every way of expanding: miss, learn, and lay the states out again when an id outgrows its bits. */
export class MissResolver {
  readonly audit: Audit;

  constructor(
    readonly tables: Tables,
    readonly learner: Learner,
  ) {
    this.audit = new Audit(tables);
  }

  /** Finishes every walk of the expander that ran off the tables, and returns how many that took. */
  *resolve(expander: Expander, repack?: Repack): Task<number> {
    const { misses, successors } = expander.walker;
    let resolved = 0;
    for (; misses.end > 0; resolved++) {
      if (resolved > 0) yield;
      // Another search of the same system may have met a new member of a set.
      while (this.tables.domains.outgrowsLayout) yield* this.makeRoom(expander, repack);
      if (this.tables.symmetry?.resolveMiss(misses, successors, this.tables.layout)) expander.adopt(this.tables.shared);
      else this.learner.resolveOne(expander);
      if (this.tables.domains.outgrowsLayout) yield* this.makeRoom(expander, repack);
    }
    return resolved;
  }

  /** Audits the states that were picked. The user's code may meet new members of sets there. */
  *runAudit(expander: Expander, repack?: Repack): Task {
    if (!this.audit.isDue) return;
    while (this.audit.runNext()) yield;
    this.tables.forest.forgetOutdated();
    yield* this.makeRoom(expander, repack);
  }

  /** Gives every id room. The expander repacks what it holds itself. */
  *makeRoom(expander: Expander, repack?: Repack): Task {
    const { tables } = this;
    const layOut = (): void => {
      if (tables.domains.outgrowsLayout) tables.relayOut();
      expander.adopt(tables.shared);
    };
    if (repack && tables.domains.outgrowsLayout && !packsAlike(tables.layout, tables.nextLayout()))
      yield* repack(layOut);
    else layOut();
  }
}
