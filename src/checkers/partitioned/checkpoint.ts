import assert from "node:assert";
import { isDeepStrictEqual } from "node:util";
import type { Task } from "../../runtime/task.js";
import type { LearningGenerator, Packing, TransitionRelation } from "../../tables/index.js";
import type { Lessons } from "../lessons.js";
import type { SearchContext } from "../search.js";
import type { Folder } from "./format/folder.js";
import { Journal } from "./format/journal.js";
import { sum } from "./format/level-files.js";
import { filesIn, readManifest, writeManifest } from "./format/manifest.js";
import { renumbered } from "./format/packing.js";
import type { Identity, Manifest, SavedLevels } from "./format/schema.js";
import { anotherSearch, differencesOf } from "./identity.js";
import { savedLessons } from "./lessons.js";
import { recallResults, resultsOf } from "./results.js";

/** What a folder holds, for one attempt at a search. */
export class Checkpoint {
  private manifest: Manifest;
  private openJournal: Journal | undefined;

  /** Throws a `Refusal` if the folder is damaged, or holds another search. */
  constructor(
    readonly folder: Folder,
    private readonly identity: Identity,
    private readonly lessons: Lessons,
  ) {
    this.manifest = readManifest(folder) ?? { identity };
    const differences = this.progress ? differencesOf(this.manifest.identity, identity) : [];
    if (differences.length > 0) throw anotherSearch(folder.path, differences);
  }

  get progress(): Manifest["progress"] {
    return this.manifest.progress;
  }

  get levels(): SavedLevels | undefined {
    return this.progress?.levels;
  }

  get states(): number {
    return sum(this.levels?.partitions.flat().map(({ counts }) => sum(counts)) ?? []);
  }

  /** Of the states and their values. */
  get bytes(): number {
    const { progress } = this;
    return progress ? progress.journal.bytes + 4 * progress.levels.packing.words * this.states : 0;
  }

  /** Gives the relation the values that stored states refer to. If a restart has taught more since, those are void. */
  *recall(relation: TransitionRelation): Task {
    const isCurrent = isDeepStrictEqual(this.progress?.lessons, savedLessons(this.lessons, relation.system.orders));
    const progress = isCurrent ? this.progress : undefined;
    this.openJournal = new Journal(this.folder, relation);
    if (progress) {
      yield* this.journal.recall(progress.journal, this.misfit);
      relation.recallPacking(renumbered(progress.levels.packing, this.journal.slotOf));
    }
    this.manifest = { identity: this.identity, progress };
    if (!progress) writeManifest(this.folder, this.manifest);
    this.sweep([]);
  }

  recallResults(context: SearchContext, generator: LearningGenerator): void {
    if (this.progress) recallResults(this.progress.results, context, generator, this.misfit);
  }

  inColumns(packing: Packing): Packing {
    return renumbered(packing, this.journal.columnOf);
  }

  /** Finishes a level, and deletes what it has made needless. */
  *save(context: SearchContext, levels: SavedLevels, counts: Float64Array, inUse: readonly string[]): Task {
    if (levels.depth === this.levels?.depth) return;
    const { system } = context.relation;
    // Nothing may be saved that the audit of dropped messages, which runs at each pause, or these checks would void.
    yield;
    system.slots.expectCurrent();
    system.watch?.finish();
    const lessons = savedLessons(this.lessons, system.orders);
    const progress = { lessons, journal: yield* this.journal.extend(), levels, results: resultsOf(context, counts) };
    const manifest = { identity: this.identity, progress };
    writeManifest(this.folder, manifest);
    this.manifest = manifest;
    this.sweep(inUse);
  }

  /** Deletes those of its own files that are neither saved nor in use. */
  sweep(inUse: readonly string[]): void {
    const kept = new Set([...filesIn(this.manifest), ...inUse]);
    for (const name of this.folder.ownFiles()) if (!kept.has(name)) this.folder.remove(name);
  }

  private get journal(): Journal {
    assert(this.openJournal, "The checkpoint has been recalled.");
    return this.openJournal;
  }

  private readonly misfit = (difference: string): Error => anotherSearch(this.folder.path, [difference]);
}
