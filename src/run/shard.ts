/** Splits the runs of `verify` over machines, and joins their results again. */
import { createHash } from "node:crypto";
import type { PlannedRun } from "./plan.js";
import { type CommandResult, conclude, type Problem, type Shard } from "./result.js";

export type ShardResult = CommandResult & { readonly shard: Shard };

/** Deals the runs out in turn, so that the engines of a heavy scenario go to different machines. */
export function takeShard(
  runs: readonly PlannedRun[],
  { index, count }: Omit<Shard, "plan">,
  properties: readonly string[] = [],
): { runs: PlannedRun[]; shard: Shard } {
  const names = runs.map(({ spec, engine, scenario, params }) => [spec.name, engine, scenario, params]);
  const plan = createHash("sha256")
    .update(JSON.stringify([names, properties]))
    .digest("hex")
    .slice(0, 16);
  return { runs: runs.filter((_, position) => position % count === index - 1), shard: { index, count, plan } };
}

/** Anything but each part of one plan, once, is an error: runs that nobody made must not look like a pass. */
export function mergeShards(parts: readonly ShardResult[], errors: readonly Problem[] = []): CommandResult {
  const sorted = parts.toSorted((one, other) => one.shard.index - other.shard.index);
  const longest = Math.max(0, ...sorted.map(({ runs }) => runs.length));
  const runs = Array.from({ length: longest }, (_, turn) => sorted.flatMap((part) => part.runs[turn] ?? [])).flat();
  // Every shard loads every spec, so each reports the same broken ones.
  const all = [...errors, ...mismatches(sorted.map(({ shard }) => shard)), ...sorted.flatMap((part) => part.errors)];
  return conclude({
    command: "verify",
    runs,
    errors: [...new Map(all.map((problem) => [problem.message, problem])).values()],
    skipped: sorted[0]?.skipped ?? [],
    seconds: Math.max(0, ...sorted.map(({ seconds }) => seconds)),
  });
}

function mismatches(shards: readonly Shard[]): Problem[] {
  if (shards.length === 0) return [{ message: 'There is no shard to merge. "verify --shard i/n" writes them.' }];
  const [{ count, plan }] = shards;
  if (shards.some((shard) => shard.count !== count || shard.plan !== plan)) {
    return [{ message: "The shards are of different commands. Run them all with the same specs, options and count." }];
  }
  return Array.from({ length: count }, (_, position) => position + 1).flatMap((index) => {
    const copies = shards.filter((shard) => shard.index === index).length;
    if (copies === 0) return { message: `Shard ${index}/${count} is missing, so its runs are unchecked.` };
    return copies > 1 ? { message: `Shard ${index}/${count} is there ${copies} times. Keep one.` } : [];
  });
}
