import type { Branch } from "../../model/branches.js";
import type { TestRead } from "../../model/reads.js";
import type { MemberSlots, Slot } from "../../model/slots.js";
import type { Transform } from "../../model/transform.js";
import type { Label } from "./labels.js";

/** What one run of a rule did to one slot of the state that it ran on. */
export interface Write {
  readonly slot: Slot;
  readonly id: number;
  /** Present when the new id is a function of the old one, and not a constant. */
  readonly change?: Transform;
}

/** A branch of a rule, in ids: a way from the root of the rule's tree to a leaf. */
export interface Path extends Pick<Branch, "reads" | "forks" | "code" | "copies"> {
  /** The flat sets whose members it listed. */
  listed: readonly MemberSlots[];
  readonly label: Label | undefined;
  readonly writes: readonly Write[];
  /**
   * What the rule reads besides, in other orders or under permutations. The leaf is known to be free of order, and
   * symmetric, only where these agree too.
   */
  extraReads?: readonly TestRead[];
}
