import type { Command } from "commander";
import { jsonOption, reportsOption } from "./options.js";
import { finish, runPrinter } from "./present.js";
import type { Invocation } from "./invocation.js";

export function addMerge(program: Command, invocation: Invocation): void {
  program
    .command("merge")
    .summary("join the results of verify --shard into one report")
    .description("Join the results of verify --shard into one report. A missing shard is an error.")
    .argument("<shards...>", "shard files, or folders to search for them")
    .addOption(reportsOption())
    .addOption(jsonOption())
    .action(async (paths: string[], flags: { reports: string }) => {
      const { readShards } = await import("../api/shard-file.js");
      const { mergeShards } = await import("../run/shard.js");
      const { shards, errors } = await readShards(paths);
      const result = mergeShards(shards, errors);
      result.runs.forEach(await runPrinter(invocation, "verify"));
      await finish(invocation, result, flags.reports);
    });
}
