/** The result of one shard as a file, for `merge` to read on another machine. */
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { writeOwn } from "../report/own-files.js";
import type { Problem } from "../run/result.js";
import type { ShardResult } from "../run/shard.js";
import { fromJson, toJson } from "../values/json.js";
import { TRACE_VERSION } from "../trace/trace.js";

const FORMAT = "everyrun-shard";

export async function writeShard(result: ShardResult, folder: string): Promise<Problem[]> {
  const file = join(folder, `shard-${result.shard.index}-of-${result.shard.count}.json`);
  try {
    await writeOwn(file, `${JSON.stringify({ format: FORMAT, version: TRACE_VERSION, result: toJson(result) })}\n`);
    return [];
  } catch (error) {
    return [{ message: `Cannot write ${file}: ${(error as Error).message}.` }];
  }
}

export async function readShards(paths: readonly string[]): Promise<{ shards: ShardResult[]; errors: Problem[] }> {
  const { glob } = await import("tinyglobby");
  const shards: ShardResult[] = [];
  const errors: Problem[] = [];
  const noting = (path: string, work: Promise<unknown>): Promise<unknown> =>
    work.catch((error: Error) => errors.push({ message: `Cannot read ${path}: ${error.message}.` }));
  const read = async (path: string): Promise<void> => {
    if (!(await stat(path)).isDirectory()) return void shards.push(await readShard(path));
    const names = await glob("**/shard-*-of-*.json", { cwd: path, ignore: "**/node_modules/**" });
    for (const file of names.sort().map((name) => join(path, name))) await noting(file, read(file));
  };
  for (const path of paths) await noting(path, read(path));
  return { shards, errors };
}

async function readShard(file: string): Promise<ShardResult> {
  const json = JSON.parse(new TextDecoder().decode(await readFile(file)));
  if (json?.format !== FORMAT) throw new Error('it is not a file that "verify --shard" wrote');
  if (json.version !== TRACE_VERSION) throw new Error("another version of everyrun wrote it");
  const schema: typeof import("./shard-schema.js") = await import("./shard-schema.js");
  try {
    const result = fromJson(json.result);
    schema.expectShard(result);
    return result;
  } catch (error) {
    throw new Error(`it is damaged: ${(error as Error).message}. Run that shard again`, { cause: error });
  }
}
