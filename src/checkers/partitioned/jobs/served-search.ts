import { complete } from "../../../runtime/task.js";
import { ImportedTables, type SharedTables } from "../../../tables/index.js";
import { Folder } from "../format/folder.js";
import type { JobOutcome } from "./job.js";
import type { JobOrder } from "./order.js";
import { JobPerformer } from "./performer.js";

/** A search whose coordinator is elsewhere, with the tables that it sent last. */
export class ServedSearch {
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
