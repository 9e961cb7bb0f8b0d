/** NATS JetStream: acknowledged messages are lost after a stream catch-up fails (nats-server PR 5939). */
import { defineSpec } from "everyrun";
import { buggy, fixed, pr5939, v2_9_10 } from "./engines.js";
import { natsModel, type Params } from "./model.js";
import { scenarios } from "./scenarios.js";

const params: Params = {
  publishes: 3,
  snapshots: 1,
  elections: 1,
  resets: 2,
  partitions: 0,
  restarts: 0,
  crashes: 0,
  backlog: 0,
  capacity: Infinity,
  hollowServersWait: true,
};

export default defineSpec({
  name: "nats-catchup",
  description: "NATS JetStream: a three-replica stream whose catch-up fails",
  params,
  engines: { fixed, buggy, "pr-5939": pr5939, "v2-9-10": v2_9_10 },
  engineDescriptions: {
    fixed: "As in 2.11.7: PR 5939, and the later fixes in the same path",
    buggy: "Before PR 5939: a catch-up that stalls twice deletes the Raft state",
    "pr-5939": "PR 5939 alone, which was never a release: the Raft state is kept",
    "v2-9-10": "Debian 12's release, which retries for ever but forgets a catch-up when it restarts",
  },
  scenarios,
  model: ({ params, engine }) => natsModel(engine, params),
  driver: () => import("./driver/index.js"),
});
