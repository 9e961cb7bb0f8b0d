import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import getPort from "get-port";
import { expectEqual, inTurn, MAIN, ROOT } from "../measure.js";
import { onDisk, RAFT } from "../on-disk.js";
import { heading, row, time, times } from "../table.js";

const SERVER = process.env.QUEUE_SERVER ?? join(ROOT, ".servers/redis-8.8.0/bin/redis-server");

/** Needs the server of scripts/install-servers.sh. */
export default async function queue(rounds) {
  heading("Raft at 26 million states, on disk", "Worker processes", "Through the queue", "On 2 threads", "Ratio");
  const port = await getPort({ host: "127.0.0.1" });
  const url = `redis://127.0.0.1:${port}`;
  const started = [];
  const start = async (program, words, sign) => {
    const child = spawn(program, words);
    started.push(child);
    const said = (stream) => new Promise((resolve) => stream.on("data", (text) => text.includes(sign) && resolve()));
    const ended = once(child, "exit").then(() => Promise.reject(new Error(`${program} has ended`)));
    await Promise.race([said(child.stdout), said(child.stderr), ended]);
  };
  const addWorker = () => start(process.execPath, [MAIN, "worker", "--queue", url, "--workers", "1"], "Taking jobs");
  try {
    await start(SERVER, ["--bind", "127.0.0.1", "--port", port, "--save", ""], "Ready to accept");
    await addWorker();
    for (const workers of [2, 3]) {
      await addWorker();
      const [shared, alone] = inTurn([() => onDisk(RAFT, `--queue ${url}`), () => onDisk(RAFT, "--workers 2")], rounds);
      expectEqual("transitions", shared.run.transitions, alone.run.transitions);
      row(workers, time(shared), time(alone), times(shared.seconds / alone.seconds));
    }
  } finally {
    for (const child of started) child.kill("SIGKILL");
  }
}
