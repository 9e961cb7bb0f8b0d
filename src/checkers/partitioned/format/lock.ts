import { mkdir, open } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Refusal } from "../../refusal.js";

/** The lock is the operating system's, so it goes with its process however that ends. The file stays. */
export async function whileLocked<Result>(folder: string, work: () => Promise<Result>): Promise<Result> {
  // Its version is pinned, since 1.6 crashes Node 20.
  const { tryLock }: { tryLock(descriptor: number): boolean } = createRequire(import.meta.url)("fs-native-extensions");
  const file = await mkdir(folder, { recursive: true })
    .then(() => open(join(folder, "everyrun-checkpoint.lock"), "a"))
    .catch((error: Error) => {
      throw new Refusal(`Cannot keep a checkpoint in ${folder}: ${error.message}. Name a folder that can be written.`);
    });
  try {
    if (tryLock(file.fd)) return await work();
    throw new Refusal(
      `Another command is using the checkpoint in ${folder}. Wait for it to end, or name another folder.`,
    );
  } finally {
    await file.close();
  }
}
