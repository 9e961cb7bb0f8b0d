/**
 * Only representatives are explored, so whatever is learned on one is run on its mirror images too. A leaf stands for
 * every state that agrees on what the rule read; where an image reads more than that, the path is made to read it too.
 */
import type { Slot } from "../model/slots.js";
import type { Read, TestRead } from "../model/transaction.js";
import { type Path, testsIn } from "./path.js";
import { Asymmetry, Permutation } from "./permutation.js";
import type { Symmetry } from "./symmetry.js";
import type { Tables } from "./tables.js";

/** A group up to this size is checked whole; a larger one by its swaps, its rotations and its reversals. */
const MAX_WHOLE_GROUP = 720;
const MAX_REMEMBERED = 1_000_000;

export class MirrorCheck {
  private readonly identity: Permutation;
  private readonly permutations: readonly Permutation[];
  private readonly isWholeGroup: boolean;
  /** Situations whose images were all found to do the same and read no more. */
  private readonly verified = new Set<string>();

  constructor(
    private readonly tables: Tables,
    symmetry: Symmetry,
  ) {
    const groups = tables.system.symmetric;
    const order = groups.flatMap((group) => group.map((_, at) => at + 1)).reduce((product, n) => product * n, 1);
    this.isWholeGroup = order <= MAX_WHOLE_GROUP;
    const nodes = groups.flat();
    const permutations = (this.isWholeGroup ? everyOrder(groups) : tellingOrders(groups))
      .map((images) => nodes.map((node, at) => [node, images[at]] as const).filter(([from, to]) => from !== to))
      .sort((left, right) => left.length - right.length)
      .map((moves) => new Permutation(symmetry, new Map(moves)));
    [this.identity, ...this.permutations] = permutations;
  }

  /** `paths` are all the rule's runs on the state. Throws `Asymmetry`, or fills in their `mirrorReads`. */
  verify(rule: number, ids: Int32Array, paths: readonly Path[], record: "nested" | "flat"): "needs-flat" | undefined {
    for (const path of paths) path.mirrorReads = [];
    if (paths.some((path) => path.tally?.error)) return undefined;
    const involved = [...new Set(paths.flatMap(slotsInvolved))];
    const situationUnder = (permutation: Permutation): string => {
      const values = involved.map((slot) => assignment(permutation, slot, ids[slot.index] ?? 0));
      const results = paths.map((path) => resultOf(path, permutation, ids));
      return `${record} ${permutation.rule(rule)} ${values.sort().join()} ${results.sort().join(";")}`;
    };
    const own = situationUnder(this.identity);
    if (this.isWholeGroup && this.verified.has(own)) return undefined;

    const covered = new Set([own]);
    const extra = new Map<string, TestRead>();
    for (const permutation of this.permutations) {
      const situation = situationUnder(permutation);
      if (covered.has(situation)) continue;
      const imageIds = permutation.state(ids);
      const images = this.tables.pathsOf(permutation.rule(rule), imageIds, [], { record });
      this.expectSameResults(rule, permutation, [paths, ids], [images, imageIds]);
      if (this.isCovered(paths, permutation, images)) covered.add(situation);
      else if (!this.sumsMatch(paths, permutation, images)) return "needs-flat";
      else for (const read of this.readsOf(paths, permutation, images)) extra.set(testKey(read, this.identity), read);
    }
    for (const path of paths) {
      const known = new Set(path.outcome.transaction.reads.map((read) => readKey(read, this.identity)));
      path.mirrorReads = [...extra.values()].filter((read) => !isAmong(known, read, this.identity));
    }
    if (extra.size === 0 && this.verified.size < MAX_REMEMBERED) for (const key of covered) this.verified.add(key);
    return undefined;
  }

  private expectSameResults(
    rule: number,
    permutation: Permutation,
    ...[original, image]: (readonly [paths: readonly Path[], ids: Int32Array])[]
  ): void {
    const resultsOf = ([paths, ids]: typeof original, under: Permutation): string =>
      paths
        .filter((path) => path.tally)
        .map((path) => resultOf(path, under, ids))
        .sort()
        .join(";");
    if (resultsOf(original, permutation) === resultsOf(image, this.identity)) return;
    const [title, imageTitle] = [rule, permutation.rule(rule)].map((index) => this.tables.rules[index].title);
    const difference = title === imageTitle ? "has a different result" : `does not do what ${title} did`;
    throw new Asymmetry(`${imageTitle} ${difference}`, permutation);
  }

  /** Whether the runs pair off so that each image writes the same, and reads nothing that its original did not. */
  private isCovered(paths: readonly Path[], permutation: Permutation, images: readonly Path[]): boolean {
    const unpaired = new Map<string, Path[]>();
    for (const image of images) {
      const effect = effectOf(image, this.identity);
      unpaired.set(effect, [...(unpaired.get(effect) ?? []), image]);
    }
    const pairsOff = (path: Path): boolean => {
      const known = new Set(path.outcome.transaction.reads.map((read) => readKey(read, permutation)));
      const candidates = unpaired.get(effectOf(path, permutation)) ?? [];
      const at = candidates.findIndex(({ outcome }) =>
        outcome.transaction.reads.every((read) => isAmong(known, read, this.identity)),
      );
      return at >= 0 && candidates.splice(at, 1).length > 0;
    };
    return paths.length === images.length && paths.every(pairsOff);
  }

  /** Extra reads can stand for an image's tests, but not for a sum that some original lacks. */
  private sumsMatch(paths: readonly Path[], permutation: Permutation, images: readonly Path[]): boolean {
    const sumsOf = (path: Path, under: Permutation): string[] =>
      path.outcome.transaction.reads.filter((read) => read.kind === "sum").map((read) => readKey(read, under));
    const needed = images.flatMap((image) => sumsOf(image, this.identity));
    return paths.every((path) => needed.every((sum) => sumsOf(path, permutation).includes(sum)));
  }

  /** All that decides what the images did, in the original's terms. Written slots count unless the writes match. */
  private readsOf(paths: readonly Path[], permutation: Permutation, images: readonly Path[]): TestRead[] {
    const { inverse } = permutation;
    const tests = images
      .flatMap((image) => image.outcome.transaction.reads.filter((read) => read.kind === "test"))
      .map(({ slot, view }) =>
        test(inverse.slot(slot), view && !view.enumerates ? inverse.transform(view) : undefined),
      );
    const effects = (runs: readonly Path[], under: Permutation): string =>
      String(runs.map((run) => effectOf(run, under)).sort());
    if (effects(paths, permutation) === effects(images, this.identity)) return tests;
    const written = (runs: readonly Path[]): Slot[] => runs.flatMap((run) => run.writes.map((write) => write.slot));
    const slots = [...written(paths), ...written(images).map((slot) => inverse.slot(slot))];
    return [...tests, ...slots.map((slot) => test(slot, undefined))];
  }
}

function test(slot: Slot, view: TestRead["view"]): TestRead {
  return { kind: "test", slot, view };
}

function slotsInvolved(path: Path): Slot[] {
  return [...testsIn(path.outcome.transaction.reads), ...path.writes].map(({ slot }) => slot);
}

function assignment(permutation: Permutation, slot: Slot, id: number): string {
  return `${permutation.slot(slot).index}=${permutation.id(slot, id)}`;
}

function labelOf({ tally }: Path): string {
  return tally ? JSON.stringify([tally.action, tally.cutBy !== undefined, Boolean(tally.error), tally.marks]) : "";
}

/** What a run did to this very state. */
function resultOf(path: Path, permutation: Permutation, ids: Int32Array): string {
  const changes = path.writes.filter(({ slot, id }) => id !== (ids[slot.index] ?? 0));
  return labelOf(path) + String(changes.map(({ slot, id }) => assignment(permutation, slot, id)).sort());
}

/** What a run does to every state that takes its path. */
function effectOf(path: Path, permutation: Permutation): string {
  const writes = path.writes.map(({ slot, id, change }) =>
    change ? testKey(test(slot, change), permutation) : assignment(permutation, slot, id),
  );
  return labelOf(path) + String(writes.sort());
}

function testKey({ slot, view }: TestRead, permutation: Permutation): string {
  return `${permutation.slot(slot).index}${view ? permutation.transform(view).key : ""}`;
}

function readKey(read: Read, permutation: Permutation): string {
  if (read.kind !== "sum") return read.kind === "test" ? testKey(read, permutation) : "fork";
  const items = read.items.map(
    (item) => `${item.holds}(${item.reads.map((inner) => readKey(inner, permutation)).sort()})`,
  );
  return `sum${read.enough}[${items.sort()}]`;
}

function isAmong(known: ReadonlySet<string>, read: Read, identity: Permutation): boolean {
  if (read.kind === "fork" || known.has(readKey(read, identity))) return true;
  return read.kind === "test" && (read.view?.enumerates === true || known.has(String(read.slot.index)));
}

type Groups = readonly (readonly string[])[];

function everyOrder(groups: Groups): string[][] {
  const ordersOf = (nodes: readonly string[]): string[][] =>
    nodes.length === 0
      ? [[]]
      : nodes.flatMap((first, at) => ordersOf(nodes.toSpliced(at, 1)).map((rest) => [first, ...rest]));
  return groups.reduce<string[][]>(
    (orders, group) => orders.flatMap((order) => ordersOf(group).map((more) => [...order, ...more])),
    [[]],
  );
}

function tellingOrders(groups: Groups): string[][] {
  const reordered = groups.flatMap((group, index) => {
    const swaps = group.flatMap((one, at) =>
      group.slice(0, at).map((other, before) => group.with(at, other).with(before, one)),
    );
    const rotations = group.map((_, by) => [...group.slice(by), ...group.slice(0, by)]);
    const orders = [...swaps, ...rotations.slice(1), ...rotations.map((rotation) => rotation.toReversed())];
    return orders.map((order) => groups.with(index, order).flat());
  });
  return [groups.flat(), ...reordered];
}
