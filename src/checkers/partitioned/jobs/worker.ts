/** A thread that does jobs on the files of checkpoints. It never loads a spec. */
import assert from "node:assert";
import { parentPort } from "node:worker_threads";
import { Refusal } from "../../refusal.js";
import type { JobOrder, JobReply } from "./order.js";
import { ServedSearch } from "./served-search.js";

/** It keeps the tables and the compiled code of this many searches. */
const MOST_SEARCHES = 4;

const searches = new Map<string, ServedSearch>();

function serve(order: JobOrder): JobReply {
  const search = searches.get(order.search) ?? new ServedSearch(order);
  searches.delete(order.search);
  try {
    const outcome = search.perform(order);
    searches.set(order.search, search);
    for (const oldest of [...searches.keys()].slice(0, -MOST_SEARCHES)) searches.delete(oldest);
    return { outcome };
  } catch (error) {
    const { message, code, syscall } = error as NodeJS.ErrnoException;
    if (error instanceof Refusal || syscall) return { mishap: { message, code } };
    throw error;
  }
}

const port = parentPort;
assert(port, "This file runs in a worker");
port.on("message", (order: JobOrder) => port.postMessage(serve(order)));
