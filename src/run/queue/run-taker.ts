import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { Progress } from "../../checkers/exploration.js";
import { differing } from "../../checkers/partitioned/identity.js";
import { fromJson, type Json, toJson } from "../../values/json.js";
import { SpareThreads } from "../budget.js";
import { discover, shippedSpec, type SpecFile } from "../discover.js";
import { ModuleGraph } from "../modules/graph.js";
import { RunThread } from "../run-thread.js";
import type { RunOrder } from "../run-worker.js";
import { definesSpec, digestsOf } from "../sources.js";
import { HEARTBEAT_MILLISECONDS, type WholeRun } from "./protocol.js";

interface Contact {
  /** How many random runs the command wants at most, or undefined once the run is to end. */
  readonly wish: () => Promise<number | undefined>;
  readonly report: (progress: Progress) => void;
}

/** Does whole runs for a worker, one at a time, each on a new thread that loads the spec from the worker's own files. */
export class RunTaker {
  private readonly thread = new RunThread(new SpareThreads());

  /** Resolves to the `RunResult`. */
  async perform(job: WholeRun, { wish, report }: Contact, maxMemoryMiB: number | undefined): Promise<Json> {
    const from = await ownCopyOf(job);
    const { run, request } = fromJson(job.order) as RunOrder;
    const runs = new Float64Array(new SharedArrayBuffer(Float64Array.BYTES_PER_ELEMENT)).fill(
      request.share?.runs[0] ?? 0,
    );
    const share = request.share && { ...request.share, runs };
    const interrupt = new AbortController();
    let latest: Progress | undefined;
    const keepInTouch = async (): Promise<void> => {
      if (latest) report(latest);
      const wanted = await wish();
      if (wanted === undefined) interrupt.abort();
      else runs[0] = Math.min(runs[0], wanted);
    };
    const heartbeat = setInterval(() => void keepInTouch().catch(() => undefined), HEARTBEAT_MILLISECONDS);
    try {
      // A run from the queue is given no folder to write in.
      const own = { ...request, share, checkpoint: undefined, maxMemoryMiB: maxMemoryMiB ?? request.maxMemoryMiB };
      const hooks = { signal: interrupt.signal, onProgress: (progress: Progress) => void (latest = progress) };
      return toJson(await this.thread.carryOut({ run: { ...run, from }, request: own }, hooks));
    } finally {
      clearInterval(heartbeat);
      // It would keep the spec as it was loaded, and stay interrupted.
      this.stop();
    }
  }

  stop(): void {
    this.thread.stop();
  }
}

/** The spec at the same place in this checkout, or else at the same path. Nothing is run unless it is the command's spec. */
async function ownCopyOf({ source, file, isShipped, digests }: WholeRun): Promise<SpecFile> {
  const graph = new ModuleGraph();
  const path = [resolve(source), file].find((one) => existsSync(one));
  const [from] = isShipped ? [shippedSpec(basename(dirname(file)))] : path ? await discover(path, graph) : [];
  if (!from || !existsSync(from.file) || !definesSpec(from, graph))
    throw new Error(`there is no spec ${source} in ${process.cwd()}. Start the worker in a checkout of the project.`);
  const [changed] = differing(digests, digestsOf(from, graph));
  if (changed === undefined) return from;
  throw new Error(
    `its copy of ${source} differs in ${changed}. Give it the same checkout and packages as the command.`,
  );
}
