/** Writes and removes report files: whole or not at all, and never one that everyrun did not write. */
import { randomUUID } from "node:crypto";
import { lstat, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";

/** Opens every page, Markdown and XML file that everyrun writes. */
export const SIGNATURE = "<!-- Written by everyrun, which may replace or remove this file. -->";

/** How each kind of report begins, even after an editor or Git has changed its line endings. */
const OPENINGS = [
  /^\{\s*"format":\s*"everyrun-(trace|confirmation|shard)"/,
  /^\{\s*"#meta":\s*\{\s*"generator":\s*"everyrun"/,
  new RegExp(`^(<[!?][^>]*>\\s*)?${SIGNATURE}`),
];

export class ForeignFile extends Error {
  constructor() {
    super("a file that everyrun did not write is in the way. Move it, or choose another folder with --reports");
  }
}

/** Undefined if there is no such file. */
export async function readOwn(file: string): Promise<string | undefined> {
  try {
    // A link could lead anywhere, and everyrun makes none.
    const text = (await lstat(file)).isFile() ? new TextDecoder().decode(await readFile(file)) : "";
    if (OPENINGS.some((opening) => opening.test(text))) return text;
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
  throw new ForeignFile();
}

/** The atomic-write packages on npm make one `write` call, and so miss the short write of a disk that fills up. */
export async function writeOwn(file: string, text: string): Promise<void> {
  if ((await readOwn(file)) === text) return;
  await mkdir(dirname(file), { recursive: true });
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, text, { flag: "wx" });
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Leaves anyone else's file alone. */
export async function removeOwn(file: string): Promise<void> {
  try {
    if ((await readOwn(file)) !== undefined) await rm(file, { force: true });
  } catch (error) {
    if (!(error instanceof ForeignFile)) throw error;
  }
}
