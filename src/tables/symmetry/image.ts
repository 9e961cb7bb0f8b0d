import type { MemberSlots, Slot } from "../../model/slots.js";
import type { Read } from "../../model/reads.js";
import type { Transform } from "../../model/transform.js";
import type { Label } from "../learn/labels.js";
import type { Assignment, Assignments } from "./assignments.js";
import type { Swap } from "./permutation.js";

/** The most images of one state on which a rule is run. */
const MAX_IMAGES = 20_000;

/** Asks for the search to start again without symmetry. */
export class OrbitTooLarge extends Error {}

/** One run of a rule, along one sequence of choices. */
export interface Run {
  readonly reads: readonly Read[];
  readonly listed: readonly MemberSlots[];
  readonly label: Label | undefined;
  readonly writes: readonly (Assignment | { readonly slot: Slot; readonly change: Transform })[];
}

/** What all the images of one rule and state have in common. */
interface Origin {
  readonly assignments: Assignments;
  readonly at: (slot: Slot) => Assignment;
  readonly run: (image: Image) => readonly Run[];
  images: number;
}

/** A rule and a state, as some swaps have left them. Only the slots that are read are ever renamed. */
export class Image {
  private readonly state: Assignment[] = [];
  private readonly next: Image[] = [];
  private known: readonly Run[] | undefined;

  private constructor(
    private readonly origin: Origin,
    readonly rule: number,
    private readonly source?: { readonly image: Image; readonly swap: Swap },
  ) {}

  static origin(rule: number, assignments: Assignments, at: Origin["at"], run: Origin["run"]): Image {
    return new Image({ assignments, at, run, images: 0 }, rule);
  }

  get isOrigin(): boolean {
    return !this.source;
  }

  get runs(): readonly Run[] {
    return (this.known ??= this.origin.run(this));
  }

  /** The swaps that lead here from the origin. */
  get swaps(): Swap[] {
    return this.source ? [...this.source.image.swaps, this.source.swap] : [];
  }

  at(slot: Slot): Assignment {
    const { origin, source } = this;
    if (!source) return origin.at(slot);
    return (this.state[slot.index] ??= origin.assignments.image(source.image.at(source.swap.slot(slot)), source.swap));
  }

  under(swap: Swap): Image {
    if (!this.next[swap.index] && ++this.origin.images > MAX_IMAGES) throw new OrbitTooLarge();
    return (this.next[swap.index] ??= new Image(this.origin, swap.rule(this.rule), { image: this, swap }));
  }
}
