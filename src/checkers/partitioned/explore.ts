import { resolve } from "node:path";
import type { PropertyKind } from "../../model/properties.js";
import type { Model, System } from "../../model/system.js";
import type { Task } from "../../runtime/task.js";
import type { TransitionRelation } from "../../tables/index.js";
import { Portfolio } from "../auto/portfolio.js";
import { BreadthFirstSearch } from "../bfs/search.js";
import type { Exploration, ExploreOptions, Progress } from "../exploration.js";
import { Lessons } from "../lessons.js";
import { Refusal } from "../refusal.js";
import type { Keeper, Search, SearchContext } from "../search.js";
import { supervise } from "../supervisor.js";
import { Checkpoint } from "./checkpoint.js";
import { DiskLevels } from "./disk-levels.js";
import { Dispatcher, type JobTakers } from "./dispatcher.js";
import { Folder } from "./format/folder.js";
import { whileLocked } from "./format/lock.js";
import type { Identity } from "./format/schema.js";
import { KINDS_ON_DISK } from "./kinds.js";
import { recallLessons } from "./lessons.js";

const OUT_OF_SPACE = ["ENOSPC", "EDQUOT", "EFBIG"];

export interface DiskOptions {
  readonly folder: string;
  readonly identity: Identity;
  readonly queue?: JobTakers;
}

/** Breadth-first search with its states in a folder, from where an earlier one left off. Rejects with a `Refusal`. */
export async function exploreOnDisk(model: Model, options: ExploreOptions, disk: DiskOptions): Promise<Exploration> {
  const system = model.lower({ properties: options.properties });
  expectDecidable(system);
  expectResumable(system);
  return whileLocked(disk.folder, async () => {
    const keeper = new DiskKeeper(disk, system);
    const onProgress = (progress: Progress): void =>
      options.onProgress?.({ ...progress, resumedStates: keeper.resumed?.states });
    const search: ExploreOptions = { ...options, strategy: "bfs", onProgress };
    try {
      const found = await supervise(
        model,
        search,
        (lowered, tuning) => new Portfolio(lowered, search, tuning, keeper),
        keeper.lessons,
      );
      const { levels, bytes } = keeper.checkpoint;
      return {
        ...found,
        checkpoint: { folder: disk.folder, resumedAt: keeper.resumed?.depth, depth: levels?.depth ?? 0, bytes },
      };
    } catch (error) {
      const { code = "", message } = error as NodeJS.ErrnoException;
      if (!OUT_OF_SPACE.includes(code)) throw error;
      const remedy = "Every finished level is kept: make room, or move the folder, and run the command again.";
      throw new Refusal(`The disk that holds ${disk.folder} is full (${message}). ${remedy}`);
    } finally {
      await keeper.close();
    }
  });
}

function expectDecidable({ properties }: System): void {
  const isDecidable = ({ kind }: { kind: PropertyKind }): boolean => KINDS_ON_DISK.includes(kind);
  const others = properties.filter((property) => !isDecidable(property)).map(({ name, kind }) => `"${name}" (${kind})`);
  if (others.length === 0) return;
  const choice = properties.filter(isDecidable).map(({ name }) => `--property ${name}`);
  const remedy = choice.length > 0 ? `Check the rest with ${choice.join(" ")}, or leave` : "Leave";
  throw new Refusal(
    `A search on disk cannot decide ${others.join(", ")}. It decides these kinds: ${KINDS_ON_DISK.join(", ")}. ${remedy} out --checkpoint.`,
  );
}

function expectResumable({ mergedRoles: [role] = [] }: System): void {
  if (role === undefined) return;
  throw new Refusal(
    `A search on disk cannot resume the live role "${role}", since a fingerprint does not say how to get a node there again. ` +
      "Give the role maxInputs in place of its fingerprint, or leave out --checkpoint.",
  );
}

/** Each restart of the search reads the folder anew, since the attempt before may have been ended anywhere. */
class DiskKeeper implements Keeper {
  readonly lessons = new Lessons();
  checkpoint: Checkpoint;
  /** What the folder held at the start, unless a restart has voided it. */
  resumed: { readonly depth: number; readonly states: number } | undefined;
  private readonly folder: Folder;
  private dispatcher: Dispatcher | undefined;
  private readonly closing: (Promise<void> | undefined)[] = [];

  constructor(
    private readonly disk: DiskOptions,
    { orders }: System,
  ) {
    this.folder = new Folder(resolve(disk.folder));
    this.checkpoint = new Checkpoint(this.folder, disk.identity, this.lessons);
    const { progress } = this.checkpoint;
    if (progress) recallLessons(progress.lessons, this.lessons, orders);
    this.resumed = progress && { depth: progress.levels.depth, states: this.checkpoint.states };
  }

  *recall(relation: TransitionRelation): Task {
    this.checkpoint = new Checkpoint(this.folder, this.disk.identity, this.lessons);
    yield* this.checkpoint.recall(relation);
    if (!this.checkpoint.progress) this.resumed = undefined;
  }

  createSearch(context: SearchContext): Search {
    this.closing.push(this.dispatcher?.close());
    const dispatcher = (this.dispatcher = new Dispatcher(context, this.folder, this.disk.queue));
    return new BreadthFirstSearch(context, () => new DiskLevels(context, this.checkpoint, dispatcher));
  }

  async close(): Promise<void> {
    await Promise.all([...this.closing, this.dispatcher?.close()]);
    new Checkpoint(this.folder, this.disk.identity, this.lessons).sweep([]);
  }
}
