/** A thread of a guided search. It gets tables and states from the main one, and gives back their edges. */
import assert from "node:assert";
import { workerData } from "node:worker_threads";
import { SuccessorGenerator } from "../../tables/index.js";
import { Wire, type WireEnd } from "../wire.js";
import type { CrewReply, CrewRequest } from "./crew.js";

const { wireEnd, compileAfter }: { wireEnd: WireEnd; compileAfter: number } = workerData;
const wire = new Wire<CrewReply | "ready", CrewRequest>(wireEnd);
wire.post("ready");

const first = wire.next();
assert(first.shared, "The first request brings the tables.");
const generator = new SuccessorGenerator(first.shared, "none", compileAfter);

function serve({ roots, batch, shared }: CrewRequest): CrewReply {
  if (shared) generator.adopt(shared);
  generator.expand(roots, batch);
  let edges = new Int32Array(0);
  generator.drain(({ data, end }) => {
    edges = data.slice(0, end);
    return 0;
  });
  return { edges, report: generator.takeReport() };
}

for (let request = first; ; request = wire.next()) wire.post(serve(request));
