import { describePath, type Slot } from "../../model/slots.js";
import { SpecError } from "../../model/spec-error.js";
import type { Rule, System } from "../../model/system.js";
import type { Transform } from "../../model/transform.js";
import { encode } from "../../values/encode.js";
import { type Rename, snapshot } from "../../values/snapshot.js";
import type { Domains } from "../learn/domains.js";

/** The spec treats nodes differently that it declares interchangeable. */
export class Asymmetry extends SpecError {
  constructor(difference: string, permutation: Permutation) {
    super(
      `The spec is not symmetric: with ${permutation.description}, ${difference}. Do not order symmetric nodes or ` +
        'single one out, or else remove "symmetric".',
    );
  }
}

/** What a permutation acts on. */
export interface Mirrored {
  readonly system: System;
  readonly rules: readonly Rule[];
  readonly ruleByKey: ReadonlyMap<string, number>;
  readonly domains: Domains;
}

/** A renaming of symmetric nodes, with what it does to slots, ids, rules and transforms. */
export class Permutation {
  readonly rename: Rename = (text) => this.names.get(text) ?? text;
  private readonly slots: Slot[] = [];
  private readonly ids: number[][] = [];
  private readonly rules: number[] = [];
  private readonly transforms = new Map<string, Transform>();
  private undone: Permutation | undefined;

  constructor(
    private readonly mirrored: Mirrored,
    private readonly names: ReadonlyMap<string, string>,
    /** Two renamings that make this one. Their tables give its images far sooner than renaming values would. */
    private readonly factors?: readonly [first: Permutation, second: Permutation],
  ) {}

  followedBy(second: Permutation): Permutation {
    const moved = [...this.names.keys(), ...second.names.keys()];
    return new Permutation(this.mirrored, new Map(moved.map((name) => [name, second.rename(this.rename(name))])), [
      this,
      second,
    ]);
  }

  get inverse(): Permutation {
    return (this.undone ??= new Permutation(this.mirrored, new Map([...this.names].map(([from, to]) => [to, from]))));
  }

  get description(): string {
    const moved = [...this.names].filter(([from, to]) => from !== to);
    if (moved.length === 2) return `${moved[0][0]} and ${moved[0][1]} swapped`;
    return moved.map(([from, to]) => `${from} renamed ${to}`).join(", ");
  }

  slot(slot: Slot): Slot {
    if (this.slots[slot.index]) return this.slots[slot.index];
    const { factors } = this;
    const image = factors
      ? factors[1].slot(factors[0].slot(slot))
      : this.mirrored.system.slots.mirror(slot, this.rename);
    if (!image) throw new Asymmetry(`${describePath(slot.path)} has no counterpart`, this);
    return (this.slots[slot.index] = image);
  }

  /** The id, in the slot's image, of the renamed value. */
  id(slot: Slot, id: number): number {
    if (this.names.size === 0) return id;
    const { domains } = this.mirrored;
    const ids = (this.ids[slot.index] ??= []);
    if (this.factors) return (ids[id] ??= this.factors[1].id(this.factors[0].slot(slot), this.factors[0].id(slot, id)));
    return (ids[id] ??= domains.idOf(this.slot(slot), snapshot(domains.valuesOf(slot)[id], this.rename)));
  }

  state(ids: Int32Array): Int32Array {
    const slots = this.mirrored.system.slots.list;
    const image = new Int32Array(slots.length);
    for (const slot of slots) image[this.slot(slot).index] = this.id(slot, ids[slot.index] ?? 0);
    return image;
  }

  rule(rule: number): number {
    const { rules, ruleByKey } = this.mirrored;
    const image = this.rules[rule] ?? ruleByKey.get(encode(snapshot(rules[rule].key, this.rename)));
    if (image === undefined) throw new Asymmetry(`${rules[rule].title} has no counterpart`, this);
    return (this.rules[rule] = image);
  }

  transform(transform: Transform): Transform {
    if (!this.transforms.has(transform.key)) this.transforms.set(transform.key, transform.renamed(this.rename));
    return this.transforms.get(transform.key) as Transform;
  }
}
