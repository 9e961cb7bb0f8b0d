/** A node that awaited what a module or the model had begun would seem to wait for ever. */
import { setImmediate as nextPhase, setTimeout as sleep } from "node:timers/promises";
import type { Worker } from "node:worker_threads";
import { type LaterWork, laterWorkHook } from "../../model/later-work.js";
import { SpecError } from "../../model/spec-error.js";
import { stage } from "./stage.js";

const QUIET_TICKS = 200;
/** Sockets, servers, child processes and watchers of files. */
const HANDLE = /^(TCP|TCPSERVER|PIPE|PIPESERVER|UDP|PROCESS|FSEVENT)WRAP$|^STATWATCHER$/;

/** Does the work, and throws unless all that it began in the real world has soon ended. */
export async function leavingNothing<Result>(what: string, work: () => Result): Promise<Awaited<Result>> {
  const handles: LaterWork["resource"][] = [];
  const workers: Worker[] = [];
  const hook = laterWorkHook(({ type, resource }) => void (HANDLE.test(type) && handles.push(resource)));
  const onWorker = (worker: Worker): void => void workers.push(worker);
  hook.enable();
  process.on("worker", onWorker);
  try {
    const result = await work();
    for (let ticks = 0; ; ticks++) {
      await sleep(ticks === 0 ? 0 : 10);
      // Only by the next phase of the event loop is that timer sure to be off the list.
      await nextPhase();
      const running = stillRunning(handles, workers);
      if (running.length === 0) return result;
      if (ticks < QUIET_TICKS) continue;
      // It would run on among the nodes of other models.
      stage.isSpoiled = true;
      const cause = `${what} leaves real work running (${[...new Set(running)].join(", ")})`;
      throw new SpecError(`${cause}. Start timers inside live(...), and connect to nothing.`);
    }
  } finally {
    hook.disable();
    process.off("worker", onWorker);
  }
}

function stillRunning(handles: readonly LaterWork["resource"][], workers: readonly Worker[]): string[] {
  // Node lists only those that keep it alive.
  for (const handle of handles) handle.ref?.();
  const listed = process.getActiveResourcesInfo().filter((type) => type !== "MessagePort" && type !== "Immediate");
  return workers.some(({ threadId }) => threadId !== -1) ? [...listed, "Worker"] : listed;
}
