import { writeReports } from "../report/write.js";
import type { Saved } from "../report/saved.js";
import { type CommandResult, conclude } from "../run/result.js";

/** A report that cannot be written is an error of the command. The runs keep their verdicts. */
export async function save(result: CommandResult, folder: string): Promise<{ result: CommandResult; saved: Saved }> {
  const saved = await writeReports(result, folder);
  const { shard } = result;
  const shardErrors = shard ? await (await import("./shard-file.js")).writeShard({ ...result, shard }, folder) : [];
  return { result: conclude({ ...result, errors: [...result.errors, ...saved.errors, ...shardErrors] }), saved };
}
