import type { MemberSlots, Slot } from "../../model/slots.js";
import type { Read } from "../../model/reads.js";
import type { Transform } from "../../model/transform.js";
import type { Label } from "../learn/labels.js";
import type { Assignment, Assignments } from "./assignments.js";
import type { Swap } from "./permutation.js";

/** One run of a rule, along one sequence of choices. */
export interface Run {
  readonly reads: readonly Read[];
  readonly listed: readonly MemberSlots[];
  readonly label: Label | undefined;
  readonly writes: readonly (Assignment | { readonly slot: Slot; readonly change: Transform })[];
}

/** What all the images of one rule and state have in common. */
export interface ImageOrigin {
  readonly assignments: Assignments;
  readonly at: (slot: Slot) => Assignment;
  readonly run: (image: Image) => readonly Run[];
}

/** A rule and a state, as some swaps have left them. Only the slots that are read are ever renamed. */
export class Image {
  private readonly state: Assignment[] = [];
  private readonly next: Image[] = [];
  private known: readonly Run[] | undefined;

  constructor(
    private readonly origin: ImageOrigin,
    readonly rule: number,
    private readonly source?: { readonly image: Image; readonly swap: Swap },
  ) {}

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
    return (this.next[swap.index] ??= new Image(this.origin, swap.rule(this.rule), { image: this, swap }));
  }
}
