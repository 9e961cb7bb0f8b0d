import { availableParallelism } from "node:os";
import type { Command } from "commander";
import { MAX_WORKERS } from "../run/option-rules.js";
import type { Invocation } from "./invocation.js";
import { jsonOption, parserOf, queueOption } from "./options.js";

interface WorkerFlags {
  readonly queue: string;
  readonly workers?: number;
  readonly maxMemory?: number;
}

export function addWorker(program: Command, invocation: Invocation): void {
  program
    .command("worker")
    .summary("do the jobs of commands that were given --queue")
    .description("Take jobs from a queue until Ctrl-C or SIGTERM. Workers may join and leave at any time.")
    .addOption(queueOption("take jobs from this Redis or Valkey server").makeOptionMandatory())
    .option("--workers <n>", "how many jobs to do at once (default: the cores available)", parserOf("workers"))
    .option(
      "--max-memory <mib>",
      "end a whole run when the process has this much (default: as its command says)",
      parserOf("maxMemoryMiB"),
    )
    .addOption(jsonOption())
    .action(async ({ queue, workers = Math.min(availableParallelism(), MAX_WORKERS), maxMemory }: WorkerFlags) => {
      const signal = invocation.interruption();
      const [{ serveQueue }, { counted }] = await Promise.all([
        import("../run/queue/worker.js"),
        import("../report/words/text.js"),
      ]);
      const jobs = await serveQueue({
        queue,
        workers,
        maxMemoryMiB: maxMemory,
        signal,
        onNotice: (notice) => invocation.notify(notice),
      });
      invocation.print(`Did ${counted(jobs, "job")}.`);
      await invocation.end("passed", [], { ok: true, jobs });
    });
}
