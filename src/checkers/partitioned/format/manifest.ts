/** The one file that says what a checkpoint is made of. Replacing it finishes a level. */
import { existsSync, fsyncSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import * as v from "valibot";
import { Refusal } from "../../refusal.js";
import { damaged, type Folder, newName, withFile } from "./folder.js";
import { type Manifest, manifest as schema } from "./schema.js";

const NAME = "everyrun-checkpoint.json";
const FORMAT = "everyrun-checkpoint";
const VERSION = 1;

/** Undefined if no search has begun there. */
export function readManifest(folder: Folder): Manifest | undefined {
  const path = join(folder.path, NAME);
  if (!existsSync(path)) {
    if (folder.ownFiles().every((name) => name.startsWith("work"))) return undefined;
    throw damaged(folder.path, `${NAME} is missing`);
  }
  const { format, version, checksum, ...contents } = Object(parsed(readFileSync(path, "utf8")));
  if (format === FORMAT && version > VERSION) {
    const cause = `The checkpoint in ${folder.path} has format version ${version}, and this everyrun reads up to ${VERSION}`;
    throw new Refusal(`${cause}. Upgrade everyrun, or name another folder.`);
  }
  const isWhole = format === FORMAT && version === VERSION && checksum === crc32(JSON.stringify(contents));
  if (isWhole && v.is(schema, contents)) return contents;
  throw damaged(folder.path, `${NAME} has changed since it was written`);
}

export function writeManifest(folder: Folder, contents: Manifest): void {
  const checksum = crc32(JSON.stringify(contents));
  const draft = join(folder.path, newName("work"));
  writeFileSync(draft, `${JSON.stringify({ format: FORMAT, version: VERSION, checksum, ...contents })}\n`, {
    flush: true,
  });
  renameSync(draft, join(folder.path, NAME));
  // The files that it no longer names are about to go. Windows cannot flush a folder.
  if (process.platform !== "win32") withFile(folder.path, "r", fsyncSync);
}

export function filesIn({ progress }: Manifest): string[] {
  return progress ? [progress.journal, ...progress.levels.partitions.flat()].map(({ name }) => name) : [];
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
