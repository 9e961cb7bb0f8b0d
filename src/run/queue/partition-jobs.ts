import * as v from "valibot";
import type { JobTakers } from "../../checkers/partitioned/dispatcher.js";
import { OUTCOMES } from "../../checkers/partitioned/jobs/job.js";
import type { JobQueue } from "./job-queue.js";

const mishap = v.object({ message: v.string(), code: v.optional(v.string()) });

/** The workers, as takers of the jobs of a search on disk. */
export function takersOn(queue: JobQueue): JobTakers {
  return {
    get size() {
      return queue.size;
    },
    async perform({ tables, ...order }) {
      const file = tables && "name" in tables ? tables : undefined;
      const reply = await queue.submit({ kind: "partition", order: { ...order, tables: file } });
      return v.parse(v.union([v.object({ outcome: OUTCOMES[order.job.kind] }), v.object({ mishap })]), reply);
    },
  };
}
