import { fsyncSync, ftruncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Slot, Slots } from "../../../model/slots.js";
import type { Task } from "../../../runtime/task.js";
import type { TransitionRelation } from "../../../tables/index.js";
import { encode } from "../../../values/encode.js";
import { format } from "../../../values/format.js";
import { fromJson, toExactJson } from "../../../values/json.js";
import { checksumOf, type Folder, newName, withFile } from "./folder.js";
import type { JournalEnd } from "./schema.js";

type Entry =
  /** The next column, by the path of its slot. */
  | readonly ["slot", path: readonly unknown[]]
  /** The value with the column's next id, or with the next rank under symmetry. */
  | readonly ["value" | "rank", value: unknown, column: number]
  /** For the audit of dropped messages. */
  | readonly ["note", note: unknown];

const LINES_PER_WRITE = 1024;

/** What the ids in stored states stand for: a line of JSON for each entry. It only grows, and the manifest says how far. */
export class Journal {
  /** By column. */
  private readonly slots: Slot[] = [];
  private readonly valueCounts: number[] = [];
  /** By slot. */
  private readonly columns: number[] = [];
  private ranks = 0;
  private notes = 0;
  private end: JournalEnd = { name: newName("values"), bytes: 0, checksum: 0 };

  constructor(
    private readonly folder: Folder,
    private readonly relation: TransitionRelation,
  ) {}

  readonly columnOf = (slot: number): number => {
    this.addColumns();
    return this.columns[slot];
  };

  readonly slotOf = (column: number): number => this.slots[column].index;

  /** Teaches the relation all that was written. `misfit` makes the error for what this model could not have written. */
  *recall(end: JournalEnd, misfit: (difference: string) => Error): Task {
    const bytes = Buffer.allocUnsafe(end.bytes);
    this.folder.readBytes(end.name, 0, bytes, end.checksum);
    this.end = end;
    const known = new Map(this.relation.system.slots.list.map((slot) => [encode(slot.path), slot]));
    for (let start = 0, stop; start < bytes.length; start = stop + 1) {
      stop = bytes.indexOf("\n", start);
      this.recallEntry(fromJson(JSON.parse(bytes.toString("utf8", start, stop))) as Entry, known, misfit);
      yield;
    }
    this.notes = this.relation.system.dropping?.notes.length ?? 0;
  }

  /** Adds what the relation has learned since. */
  *extend(): Task<JournalEnd> {
    let lines: string[] = [];
    for (const entry of this.news()) {
      if (lines.push(`${JSON.stringify(toExactJson(entry))}\n`) < LINES_PER_WRITE) continue;
      this.append(lines, false);
      lines = [];
      yield;
    }
    this.append(lines, true);
    return this.end;
  }

  private addColumns(): void {
    const { list } = this.relation.system.slots;
    if (this.slots.length < list.length)
      for (const slot of list) this.columns[slot.index] ??= this.slots.push(slot) - 1;
  }

  private recallEntry(entry: Entry, known: ReadonlyMap<string, Slot>, misfit: (difference: string) => Error): void {
    const { relation } = this;
    if (entry[0] === "note") return relation.system.dropping?.recall(entry[1]);
    if (entry[0] === "slot") {
      const slot = known.get(encode(entry[1])) ?? memberSlot(relation.system.slots, entry[1]);
      if (!slot) throw misfit(`its state has no part ${format(entry[1])}`);
      this.valueCounts.push(0);
      return void (this.columns[slot.index] = this.slots.push(slot) - 1);
    }
    const [kind, value, column] = entry;
    const slot = this.slots[column];
    if (kind === "rank") {
      this.ranks++;
      relation.recallRank(slot, value);
    } else if (relation.recallValue(slot, value) !== this.valueCounts[column]++)
      throw misfit(`${format(slot.path)} starts with another value, or is stored in another way`);
  }

  private *news(): Generator<Entry> {
    const { relation, slots, valueCounts } = this;
    this.addColumns();
    for (; valueCounts.length < slots.length; valueCounts.push(0)) yield ["slot", slots[valueCounts.length].path];
    for (const [column, slot] of slots.entries()) {
      const values = relation.valuesOf(slot);
      while (valueCounts[column] < values.length) yield ["value", values[valueCounts[column]++], column];
    }
    for (const { slot, value } of [...relation.ranking].slice(this.ranks)) {
      this.ranks++;
      yield ["rank", value, this.columnOf(slot.index)];
    }
    const notes = relation.system.dropping?.notes ?? [];
    while (this.notes < notes.length) yield ["note", notes[this.notes++]];
  }

  private append(lines: readonly string[], isLast: boolean): void {
    const { name, bytes, checksum } = this.end;
    const added = Buffer.from(lines.join(""));
    const path = join(this.folder.path, name);
    // A search that was killed may have left more than the manifest names.
    if (bytes > 0) withFile(path, "r+", (descriptor) => ftruncateSync(descriptor, bytes));
    withFile(path, "a", (descriptor) => {
      writeFileSync(descriptor, added);
      if (isLast) fsyncSync(descriptor);
    });
    this.end = { name, bytes: bytes + added.length, checksum: checksumOf(added, checksum) };
  }
}

function memberSlot(slots: Slots, path: readonly unknown[]): Slot | undefined {
  return slots.setAt(path.slice(0, -1))?.slotFor(path.at(-1));
}
