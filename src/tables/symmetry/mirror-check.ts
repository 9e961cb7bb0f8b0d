/**
 * Only representatives are explored, so whatever is learned on one is run on its mirror images too. A leaf stands for
 * every state that agrees on what the rule read; where an image reads more than that, the path is made to read it too.
 */
import type { Slot } from "../../model/slots.js";
import type { TestRead } from "../../model/transaction.js";
import type { Path } from "../learn/path.js";
import { effectOf, isAmong, readKey, resultOf, situations, test, testKey } from "./path-keys.js";
import { Asymmetry, type Permutation } from "./permutation.js";
import { renamingsToCheck } from "./renamings.js";
import type { Symmetry } from "./symmetry.js";
import type { Tables } from "../tables.js";

const MAX_REMEMBERED = 1_000_000;

export class MirrorCheck {
  private readonly identity: Permutation;
  private readonly permutations: readonly Permutation[];
  private readonly isWholeGroup: boolean;
  /** Situations whose images were all found to do the same and read no more. */
  private readonly verified = new Set<number>();

  constructor(
    private readonly tables: Tables,
    symmetry: Symmetry,
  ) {
    const { renamings, isWholeGroup } = renamingsToCheck(symmetry);
    [this.identity, ...this.permutations] = renamings;
    this.isWholeGroup = isWholeGroup;
  }

  /** `paths` are all the rule's runs on the state. Throws `Asymmetry`, or fills in their `extraReads`. */
  verify(rule: number, ids: Int32Array, paths: readonly Path[], record: "nested" | "flat"): "needs-flat" | undefined {
    for (const path of paths) path.extraReads = [];
    if (paths.some((path) => path.label?.error)) return undefined;
    const situationUnder = situations(rule, ids, paths, record === "flat" ? 1 : 0);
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
      const known = new Set(path.reads.map((read) => readKey(read, this.identity)));
      path.extraReads = [...extra.values()].filter((read) => !isAmong(known, read, this.identity));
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
        .filter((path) => path.label)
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
      const known = new Set(path.reads.map((read) => readKey(read, permutation)));
      const candidates = unpaired.get(effectOf(path, permutation)) ?? [];
      const at = candidates.findIndex(({ reads }) => reads.every((read) => isAmong(known, read, this.identity)));
      return at >= 0 && candidates.splice(at, 1).length > 0;
    };
    return paths.length === images.length && paths.every(pairsOff);
  }

  /** Extra reads can stand for an image's tests, but not for a sum that some original lacks. */
  private sumsMatch(paths: readonly Path[], permutation: Permutation, images: readonly Path[]): boolean {
    const sumsOf = (path: Path, under: Permutation): string[] =>
      path.reads.filter((read) => read.kind === "sum").map((read) => readKey(read, under));
    const needed = [...new Set(images.flatMap((image) => sumsOf(image, this.identity)))];
    return paths.every((path) => {
      const own = sumsOf(path, permutation);
      return needed.every((sum) => own.includes(sum));
    });
  }

  /** All that decides what the images did, in the original's terms. Written slots count unless the writes match. */
  private readsOf(paths: readonly Path[], permutation: Permutation, images: readonly Path[]): TestRead[] {
    const { inverse } = permutation;
    const tests = images
      .flatMap((image) => image.reads.filter((read) => read.kind === "test"))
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
