import type { MemberSlots, Slot } from "../../model/slots.js";
import type { Transform } from "../../model/transform.js";
import { snapshot } from "../../values/snapshot.js";
import { Interner } from "../learn/domains.js";
import type { Label } from "../learn/labels.js";
import type { Assignment, Assignments } from "./assignments.js";
import type { Image, Run } from "./image.js";
import type { Swap } from "./permutation.js";
import { type Term, Terms } from "./terms.js";

/** A slot as it is read or changed: whole, or through a transform. There is one object for each. */
export interface Use {
  readonly slot: Slot;
  readonly transform: Transform | undefined;
  readonly term: Term;
  readonly images: Use[];
  /** What reading it shows, for each value of the slot and for each distinct result. */
  readonly facts: Map<Assignment, Term>;
  readonly results: Interner;
  readonly factByResult: Term[];
}

/** The atoms in which runs are described: rules, labels, what a read showed and what a write did. */
export class Vocabulary {
  readonly terms: Terms;
  private readonly constants = new Map<string | number, Term>();
  private readonly labels = new Map<Label | undefined, Term>();
  private readonly rules: Term[] = [];
  private readonly assigned: Term[] = [];
  private readonly uses: Map<string | undefined, Use>[] = [];
  private readonly options: { results: Interner; facts: Term[] }[] = [];
  private readonly listings = new Map<MemberSlots, Term[]>();

  constructor(
    private readonly assignments: Assignments,
    nodes: number,
  ) {
    this.terms = new Terms(nodes);
  }

  constant(name: string | number): Term {
    let term = this.constants.get(name);
    if (!term) this.constants.set(name, (term = this.terms.atom()));
    return term;
  }

  rule(rule: number): Term {
    return (this.rules[rule] ??= this.terms.atom((swap) => this.rule(swap.rule(rule))));
  }

  /** Which of several bounds cuts a step first may depend on the order of the nodes. */
  label(label: Label | undefined): Term {
    let term = this.labels.get(label);
    if (!term) {
      const text = label ? JSON.stringify([label.action, label.cutBy !== undefined, !!label.error, label.marks]) : "";
      this.labels.set(label, (term = this.constant(text)));
    }
    return term;
  }

  assignment(assignment: Assignment): Term {
    while (this.assigned.length <= assignment.index) this.assigned.push(0);
    return (this.assigned[assignment.index] ||= this.terms.atom((swap) =>
      this.assignment(this.assignments.image(assignment, swap)),
    ));
  }

  /** That a set was listed while it had this many possible members. */
  listing(set: MemberSlots, size = set.members.size): Term {
    let bySize = this.listings.get(set);
    if (!bySize) this.listings.set(set, (bySize = []));
    return (bySize[size] ??= this.terms.atom((swap) => this.listing(swap.set(set), size)));
  }

  /** Views that enumerate go by the order of names, so as a use each stands for the whole slot. */
  use(slot: Slot, transform?: Transform): Use {
    return this.exactUse(slot, transform?.enumerates ? undefined : transform);
  }

  imageOf(use: Use, swap: Swap): Use {
    return (use.images[swap.index] ??= this.exactUse(swap.slot(use.slot), use.transform?.renamed(swap.rename)));
  }

  /** What a read shows in a state. Values that it cannot tell apart give one fact. */
  fact(slot: Slot, view: Transform | undefined, state: Image): Term {
    return view ? this.factOf(this.exactUse(slot, view), state.at(slot)) : this.assignment(state.at(slot));
  }

  /** What a run does to every state that takes its path. */
  effect({ label, writes }: Run): Term {
    const parts = writes.map((write) =>
      "change" in write ? this.exactUse(write.slot, write.change).term : this.assignment(write),
    );
    return this.terms.of(this.label(label), parts);
  }

  /** What a run does to this very state. */
  result({ label, writes }: Run, state: Image): Term {
    const changes = writes
      .map((write) =>
        "change" in write
          ? this.assignments.ofCopy(write.slot, write.change.apply(state.at(write.slot).value as never))
          : write,
      )
      .filter((written) => written !== state.at(written.slot));
    return this.terms.of(
      this.label(label),
      changes.map((change) => this.assignment(change)),
    );
  }

  private exactUse(slot: Slot, transform: Transform | undefined): Use {
    const uses = (this.uses[slot.index] ??= new Map());
    const known = uses.get(transform?.key);
    if (known) return known;
    const term = this.terms.atom((swap) => this.imageOf(use, swap).term);
    const use: Use = { slot, transform, term, images: [], facts: new Map(), results: new Interner(), factByResult: [] };
    uses.set(transform?.key, use);
    return use;
  }

  private factOf(use: Use, assignment: Assignment): Term {
    let fact = use.facts.get(assignment);
    if (fact) return fact;
    const result = use.transform?.apply(assignment.value as never);
    fact = use.transform?.enumerates
      ? this.option(use.slot, result)
      : (use.factByResult[use.results.idOf(result)] ??= this.terms.atom((swap) =>
          this.factOf(this.imageOf(use, swap), this.assignments.image(assignment, swap)),
        ));
    use.facts.set(assignment, fact);
    return fact;
  }

  /** That a slot offers this option, wherever in its order. */
  private option(slot: Slot, option: unknown): Term {
    const { results, facts } = (this.options[slot.index] ??= { results: new Interner(), facts: [] });
    return (facts[results.idOf(option)] ??= this.terms.atom((swap) =>
      this.option(swap.slot(slot), snapshot(option, swap.rename, slot.place.keys)),
    ));
  }
}
