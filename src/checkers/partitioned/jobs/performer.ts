import assert from "node:assert";
import { getHeapStatistics } from "node:v8";
import { collectGarbage } from "../../../runtime/heap.js";
import type { Task } from "../../../runtime/task.js";
import type { SharedTables } from "../../../tables/index.js";
import type { Folder } from "../format/folder.js";
import type { Job, JobOutcome } from "./job.js";
import { Merge } from "./merge.js";
import { Scratch } from "./scratch.js";
import { PartitionWalker } from "./walk.js";

/** Does the jobs of one search on this thread, one at a time. After a job has failed it is of no more use. */
export class JobPerformer {
  private readonly walker: PartitionWalker;
  private readonly scratch = new Scratch();
  private bytesAfterCollecting = 0;

  /** V8 would let far more than `mostGarbage` bytes of arrays lie, and they count toward the limit on memory. */
  constructor(
    private readonly folder: Folder,
    private readonly mostGarbage: number,
  ) {
    this.walker = new PartitionWalker(folder);
  }

  *perform(job: Job, tables: SharedTables | undefined): Task<JobOutcome> {
    if (getHeapStatistics().external_memory > this.bytesAfterCollecting + this.mostGarbage) {
      collectGarbage();
      this.bytesAfterCollecting = getHeapStatistics().external_memory;
    }
    if (job.kind === "merge") return yield* new Merge(job, this.folder, this.scratch).run();
    assert(tables, "A walk comes with the tables.");
    return yield* this.walker.walk(job, tables);
  }
}
