/** A project with a queue's server of its own, on loopback, and the processes that use it. */
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import getPort from "get-port";
import { onTestFinished } from "vitest";
import { LOCK, MAIN, project, ROOT, specText } from "../cli/project.js";
import { QUEUE_SERVER } from "./installed.js";

export const PASSWORD = "open-sesame";

/** Raft's election, with one more claim, which fails halfway through the search. */
const ELECTION = specText(
  "election",
  `election.model({ params: { ...election.params, ...params } }).properties({
    "early-leader": always(({ nodes }) => !some(nodes.node, ({ state }) => state.role === "leader" && state.term === 3)),
  })`,
  {
    top: `import election from "${join(ROOT, "dist/specs/leader-election/index.js")}";`,
    rest: "params: { terms: 3 },",
  },
);
export const SPECS = { "election.ts": ELECTION, "specs/lock.ts": LOCK };

/** All that must not depend on where a search ran, or on how often it was stopped. */
export function answerOf({ runs, error }, read) {
  if (error) throw new Error(error);
  return runs.map(({ verdict, states, transitions, depth, fired, properties }) => {
    const traces = properties.map(({ name, verdict, trace }) => [name, verdict, trace && read(trace.file)]);
    return { verdict, states, transitions, depth, fired, traces };
  });
}

export async function until(isSo: () => unknown) {
  while (!isSo()) await setTimeout(5);
}

export async function kill(started) {
  started.child.kill("SIGKILL");
  return await started;
}

/** Its processes end with the test. */
export async function queueSite(files = SPECS) {
  const here = project(files);
  const port = await getPort({ host: "127.0.0.1" });
  const url = `redis://:${PASSWORD}@127.0.0.1:${port}`;
  const start = (program, words, options?) => {
    const started = Object.assign(here.start(program, words, options), { said: "" });
    for (const stream of ["stdout", "stderr"]) started.child[stream].on("data", (text) => (started.said += text));
    onTestFinished(() => kill(started));
    return started;
  };
  /** In an object, since awaiting the process itself would wait for its end. */
  const ready = async (started, sign) => {
    await Promise.race([
      until(() => started.said.includes(sign)),
      once(started.child, "close").then(() => Promise.reject(new Error(started.said))),
    ]);
    return { started };
  };
  const run = (line, options?) => start(process.execPath, [MAIN, ...line.split(" ")], options);
  const serverWords = ["--bind", "127.0.0.1", "--port", String(port), "--requirepass", PASSWORD, "--save", ""];
  return {
    ...here,
    url,
    start,
    run,
    addServer: () => ready(start(QUEUE_SERVER, serverWords), "Ready to accept"),
    addWorker: (options?) => ready(run(`worker --queue ${url} --workers 1 --json`, options), "Taking jobs"),
  };
}
