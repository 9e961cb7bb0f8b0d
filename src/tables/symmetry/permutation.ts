/** Swaps of neighbouring nodes generate every permutation, so they are the only ones that are ever applied. */
import { describePath, type MemberSlots, type Slot } from "../../model/slots.js";
import { SpecError } from "../../model/spec-error.js";
import type { Rule, System } from "../../model/system.js";
import { isBuiltIn, unboxed } from "../../values/built-in.js";
import { encode } from "../../values/encode.js";
import { isObject } from "../../values/plain.js";
import { exchanging, type Rename, snapshot } from "../../values/snapshot.js";
import { nameClashAmong } from "./name-clash.js";

/** The spec treats nodes differently that it declares interchangeable. */
export class Asymmetry extends SpecError {
  constructor(difference: string, swaps: readonly Swap[]) {
    const remedy =
      swaps.map((swap) => swap.nameClash()).find(Boolean) ??
      'Do not order symmetric nodes or single one out, or else remove "symmetric".';
    super(`The spec is not symmetric: with ${describePermutation(swaps)}, ${difference}. ${remedy}`);
  }
}

function describePermutation(swaps: readonly Swap[]): string {
  const moved = [...new Set(swaps.toSorted((left, right) => left.index - right.index).flatMap((swap) => swap.pair))]
    .map((node) => [node, swaps.reduce((name, swap) => swap.rename(name), node)])
    .filter(([from, to]) => from !== to);
  if (moved.length === 2) return `${moved[0][0]} and ${moved[0][1]} swapped`;
  return moved.map(([from, to]) => `${from} renamed ${to}`).join(", ");
}

/** Exchanges two neighbours in a symmetric group. It is its own inverse. */
export class Swap {
  readonly rename: Rename;
  private readonly slots: Slot[] = [];
  private readonly ruleImages: readonly number[];

  /** `index` is the place of the pair's first node among the nodes of all groups. */
  constructor(
    readonly index: number,
    readonly pair: readonly [string, string],
    private readonly system: System,
    private readonly rules: readonly Rule[],
    ruleByKey: ReadonlyMap<string, number>,
  ) {
    this.rename = exchanging(...pair);
    this.ruleImages = rules.map(({ key }) => ruleByKey.get(encode(snapshot(key, this.rename))) ?? -1);
  }

  slot(slot: Slot): Slot {
    return (this.slots[slot.index] ??=
      this.system.slots.renamed(slot, this.rename) ?? this.lack(describePath(slot.path)));
  }

  set(set: MemberSlots): MemberSlots {
    return this.system.slots.setAt(snapshot(set.path, this.rename)) ?? this.lack(describePath(set.path));
  }

  rule(rule: number): number {
    return this.ruleImages[rule] < 0 ? this.lack(this.rules[rule].title) : this.ruleImages[rule];
  }

  nameClash(): string | undefined {
    return nameClashAmong(this.pair, this.system);
  }

  private lack(what: string): never {
    throw new Asymmetry(`${what} has no counterpart`, [this]);
  }
}

export function swapsOf(system: System, rules: readonly Rule[]): Swap[] {
  const ruleByKey = new Map(rules.map((rule, index) => [encode(rule.key), index]));
  const nodes = system.symmetric.flat();
  return system.symmetric.flatMap((group) =>
    group.slice(1).map((next, at) => new Swap(nodes.indexOf(group[at]), [group[at], next], system, rules, ruleByKey)),
  );
}

/** Those of the nodes that plain data mentions, as values, members or keys. */
export function nodesIn(nodes: readonly string[], value: unknown): Set<string> {
  const mentioned = new Set<string>();
  const visit = (part: unknown): void => {
    if (typeof part === "string" && nodes.includes(part)) mentioned.add(part);
    if (!isObject(part)) return;
    if (isBuiltIn(part)) return part instanceof Error ? visit(unboxed(part)[1]) : undefined;
    for (const inner of Symbol.iterator in part ? (part as Iterable<unknown>) : Object.entries(part)) visit(inner);
  };
  visit(value);
  return mentioned;
}
