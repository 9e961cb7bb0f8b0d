/** A search thread. It gets tables and orders from the main thread, and never loads the spec. */
import { workerData } from "node:worker_threads";
import { Exchange } from "./exchange.js";
import { Searcher } from "../searcher.js";
import type { WorkerReply, WorkerRequest, WorkerSetUp } from "./pool.js";
import { Wire } from "./wire.js";

const { wireEnd, settings, exchangeBuffer, threads, self } = workerData as WorkerSetUp;
const wire = new Wire<WorkerReply, WorkerRequest>(wireEnd);
let searcher: Searcher | undefined;

function serve({ shared, order, level }: WorkerRequest): WorkerReply {
  if (shared) {
    searcher ??= new Searcher(shared, settings);
    searcher.exchange ??= new Exchange(exchangeBuffer, threads, self);
    searcher.expander.adopt(shared);
  }
  const { expander, log, index } = searcher as Searcher;
  if (level !== undefined) return { states: log.level(level).map((view) => view.slice()) };
  const isDone = (searcher as Searcher).work(order as NonNullable<typeof order>);
  const { counts, misses } = expander.walker;
  const round = {
    isDone,
    load: index.load,
    stored: log.length - log.inherited,
    counts: counts.slice(),
    misses: misses.data.slice(0, misses.end),
  };
  counts.fill(0);
  misses.end = 0;
  return { round };
}

wire.post({});
for (;;) {
  const request = wire.receive(Infinity);
  if (request) wire.post(serve(request));
}
