/** A thread that does jobs on the files of checkpoints. It never loads a spec. */
import assert from "node:assert";
import { parentPort } from "node:worker_threads";
import { complete } from "../../../runtime/task.js";
import { ImportedTables, type SharedTables } from "../../../tables/index.js";
import { Refusal } from "../../refusal.js";
import { Folder } from "../format/folder.js";
import type { JobOutcome } from "./job.js";
import type { JobOrder, JobReply } from "./order.js";
import { JobPerformer } from "./performer.js";

/** It keeps the tables and the compiled code of this many searches. */
const MOST_SEARCHES = 4;

class ServedSearch {
  private readonly folder: Folder;
  private readonly performer: JobPerformer;
  private readonly imported = new ImportedTables();
  private tables: { readonly key: number | string; readonly shared: SharedTables } | undefined;

  constructor({ folder, mostGarbage }: JobOrder) {
    this.folder = new Folder(folder);
    this.performer = new JobPerformer(this.folder, mostGarbage);
  }

  perform({ job, tables }: JobOrder): JobOutcome {
    if (tables && "shared" in tables && tables.edition !== this.tables?.key)
      this.tables = { key: tables.edition, shared: tables.shared };
    if (tables && "name" in tables && tables.name !== this.tables?.key)
      this.tables = { key: tables.name, shared: this.imported.update(this.folder.read(tables)) };
    return complete(this.performer.perform(job, this.tables?.shared));
  }
}

const searches = new Map<string, ServedSearch>();

function serve(order: JobOrder): JobReply {
  const search = searches.get(order.search) ?? new ServedSearch(order);
  searches.delete(order.search);
  try {
    const outcome = search.perform(order);
    searches.set(order.search, search);
    for (const oldest of [...searches.keys()].slice(0, -MOST_SEARCHES)) searches.delete(oldest);
    return { outcome };
  } catch (error) {
    const { message, code, syscall } = error as NodeJS.ErrnoException;
    if (error instanceof Refusal || syscall) return { mishap: { message, code } };
    throw error;
  }
}

const port = parentPort;
assert(port, "This file runs in a worker");
port.on("message", (order: JobOrder) => port.postMessage(serve(order)));
