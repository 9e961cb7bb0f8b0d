/** A search thread. It gets tables and instructions from the coordinator, and never loads the spec. */
import assert from "node:assert";
import { workerData } from "node:worker_threads";
import { SuccessorGenerator } from "../../../tables/index.js";
import { Searcher } from "../searcher.js";
import { Exchange } from "./exchange.js";
import type { WorkerReply, WorkerRequest, WorkerSetUp } from "./protocol.js";
import { Wire } from "../../wire.js";

const { wireEnd, settings, exchangeBuffer, threads, self }: WorkerSetUp = workerData;
const wire = new Wire<WorkerReply, WorkerRequest>(wireEnd);
wire.post({ kind: "ready" });

const first = wire.next();
assert(first.kind === "round" && first.shared, "The first request brings the tables.");
const generator = new SuccessorGenerator(first.shared, settings.reduction, settings.compileAfter);
const searcher = new Searcher(generator);
searcher.join(new Exchange(exchangeBuffer, threads, self));

function serve(request: WorkerRequest): WorkerReply {
  const { store } = searcher;
  if (request.kind === "level")
    return { kind: "level", states: store.level(request.depth).map((view) => view.slice()) };
  if (request.shared) generator.adopt(request.shared);
  const isDone = searcher.work(request.instruction);
  return { kind: "round", isDone, load: store.load, stored: store.owned, report: generator.takeReport() };
}

for (let request: WorkerRequest = first; ; request = wire.next()) wire.post(serve(request));
