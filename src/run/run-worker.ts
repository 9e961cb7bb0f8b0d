/** A thread that loads specs for itself and carries out whole runs, one at a time. */
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { Progress } from "../checkers/exploration.js";
import type { Spec } from "../spec/define-spec.js";
import { SpareThreads } from "./budget.js";
import type { SpecFile } from "./discover.js";
import { importSpec } from "./load.js";
import { perform, type Task } from "./perform.js";
import type { PlannedRun } from "./plan.js";
import type { RunResult } from "./result.js";

export type Order = { run: Omit<PlannedRun, "spec"> & { from: SpecFile }; task: Task } | "interrupt";
export type Reply = { progress: Progress } | { result: RunResult };

const port = parentPort as MessagePort;
const spare = new SpareThreads(workerData as SharedArrayBuffer);
const interrupt = new AbortController();
const specs = new Map<string, Spec>();
const reply = (message: Reply): void => port.postMessage(message);

port.on("message", async (order: Order) => {
  if (order === "interrupt") return interrupt.abort();
  const { run, task } = order;
  const spec = specs.get(run.from.file) ?? ((await importSpec({ ...run.from, isGuess: false })) as Spec);
  specs.set(run.from.file, spec);
  const hooks = { signal: interrupt.signal, onProgress: (progress: Progress) => reply({ progress }) };
  reply({ result: await spare.lend((workers) => perform({ ...run, spec }, task, { ...hooks, workers })) });
});
