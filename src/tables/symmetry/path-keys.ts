/** Keys that are equal when two runs of rules are the same, one of them seen through a renaming of nodes. */
import type { Slot } from "../../model/slots.js";
import type { Read, TestRead } from "../../model/transaction.js";
import type { Transform } from "../../model/transform.js";
import { outlineHash } from "../../values/outline-hash.js";
import { type Path, testsIn } from "../learn/path.js";
import type { Permutation } from "./permutation.js";
import { scramble } from "../../values/scramble.js";

export function test(slot: Slot, view: TestRead["view"]): TestRead {
  return { kind: "test", slot, view };
}

/**
 * Numbers a rule, what it read, the values that it met and what it made of them, as seen through a renaming. It has 53 bits, and
 * decides only whether a check is repeated.
 */
export function situations(
  rule: number,
  ids: Int32Array,
  paths: readonly Path[],
  salt: number,
): (under: Permutation) => number {
  const touched = paths.flatMap((path) => [...testsIn(path.reads), ...path.writes]);
  const slots = [...new Set(touched.map(({ slot }) => slot))];
  const labels = paths.map((path) => outlineHash(labelKeyOf(path), () => undefined));
  const half = (under: Permutation, seed: number): number => {
    const hashOf = (slot: Slot, id: number): number =>
      scramble(scramble(seed + under.slot(slot).index) + under.id(slot, id));
    let hash = scramble(seed ^ under.rule(rule));
    for (const slot of slots) hash += hashOf(slot, ids[slot.index] ?? 0);
    // Equal values are not enough: a leaf is reused wherever its reads agree, so the images must read alike too.
    const useOf = (slot: Slot, transform: Transform | undefined): number =>
      scramble(scramble(~seed + under.slot(slot).index) + (transform ? hashOfKey(under.transform(transform).key) : 0));
    const readsOf = (reads: readonly Read[]): number =>
      reads.reduce((sum, read) => {
        if (read.kind !== "sum") return read.kind === "test" ? sum + useOf(read.slot, read.view) : sum;
        return (
          sum + scramble(read.items.reduce((all, item) => all + scramble(readsOf(item.reads) + +item.holds), seed))
        );
      }, 0);
    paths.forEach(({ writes, reads }, at) => {
      const written = writes.reduce((sum, { slot, id, change }) => sum + (hashOf(slot, id) ^ useOf(slot, change)), 0);
      hash += scramble(labels[at] + written + readsOf(reads));
    });
    return hash >>> 0;
  };
  return (under) => half(under, 0x1234567 + (salt << 20)) + (half(under, 0x7654321 + (salt << 20)) >>> 11) * 2 ** 32;
}

const keyHashes = new Map<string, number>();

function hashOfKey(key: string): number {
  if (!keyHashes.has(key))
    keyHashes.set(
      key,
      outlineHash(key, () => undefined),
    );
  return keyHashes.get(key) as number;
}

function assignment(permutation: Permutation, slot: Slot, id: number): string {
  return `${permutation.slot(slot).index}=${permutation.id(slot, id)}`;
}

function labelKeyOf({ label }: Path): string {
  return label ? JSON.stringify([label.action, label.cutBy !== undefined, Boolean(label.error), label.marks]) : "";
}

/** What a run did to this very state. */
export function resultOf(path: Path, permutation: Permutation, ids: Int32Array): string {
  const changes = path.writes.filter(({ slot, id }) => id !== (ids[slot.index] ?? 0));
  return labelKeyOf(path) + String(changes.map(({ slot, id }) => assignment(permutation, slot, id)).sort());
}

/** What a run does to every state that takes its path. */
export function effectOf(path: Path, permutation: Permutation): string {
  const writes = path.writes.map(({ slot, id, change }) =>
    change ? testKey(test(slot, change), permutation) : assignment(permutation, slot, id),
  );
  return labelKeyOf(path) + String(writes.sort());
}

export function testKey({ slot, view }: TestRead, permutation: Permutation): string {
  return `${permutation.slot(slot).index}${view ? permutation.transform(view).key : ""}`;
}

export function readKey(read: Read, permutation: Permutation): string {
  if (read.kind !== "sum") return read.kind === "test" ? testKey(read, permutation) : "fork";
  const items = read.items.map(
    (item) => `${item.holds}(${item.reads.map((inner) => readKey(inner, permutation)).sort()})`,
  );
  return `sum${read.enough}[${items.sort()}]`;
}

export function isAmong(known: ReadonlySet<string>, read: Read, identity: Permutation): boolean {
  if (read.kind === "fork" || known.has(readKey(read, identity))) return true;
  return read.kind === "test" && (read.view?.enumerates === true || known.has(String(read.slot.index)));
}
