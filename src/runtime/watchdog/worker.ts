/**
 * The watchdog's thread. It measures a call of user code in ticks of its own timer, and a stopped process misses its
 * ticks, so only time in which the code could run counts. It also looks at how much memory the call takes.
 */
import { Session } from "node:inspector";
import { parentPort, workerData } from "node:worker_threads";
import { IN_SLICE, OUT_OF_MEMORY, OUT_OF_TIME, type WatchdogSetUp } from "./protocol.js";

/** Code can take 20 MiB in this time. */
const TICK_MILLISECONDS = 10;
const TERMINATE = "Runtime.terminateExecution";

const { watched, heartbeat, phase, seconds, bytes }: WatchdogSetUp = workerData;
let lastBeat = 0;
let lastTick = performance.now();
let elapsed = 0;
let leastMemory = Infinity;

setInterval(tick, TICK_MILLISECONDS);
parentPort?.postMessage("watching");

function tick(): void {
  const [beat, now, memory] = [Atomics.load(heartbeat, 0), performance.now(), process.memoryUsage.rss()];
  const isSameCall = beat === lastBeat && (beat & 1) === 1;
  // On a busy machine ticks come late, so a late one counts, but for no more than a fiftieth of the whole.
  elapsed = isSameCall ? elapsed + Math.min((now - lastTick) / 1000, seconds / 50) : 0;
  leastMemory = isSameCall ? Math.min(leastMemory, memory) : memory;
  [lastBeat, lastTick] = [beat, now];
  if (memory - leastMemory > bytes[0]) end(OUT_OF_MEMORY);
  else if (elapsed >= seconds) end(OUT_OF_TIME);
}

function end(cause: number): void {
  if (Atomics.compareExchange(phase, 0, IN_SLICE, cause) === IN_SLICE) terminate();
}

/** The inspector is the one way to end JavaScript on another thread and keep that thread. No port is opened. */
function terminate(): void {
  const session = new Session();
  const disconnect = (): void => session.disconnect();
  session.connectToMainThread();
  if (watched === 0) return session.post(TERMINATE, disconnect);
  session.on("NodeWorker.attachedToWorker", ({ params: { sessionId, workerInfo } }) => {
    if (!workerInfo.title.startsWith(`[worker ${watched}]`)) return;
    session.post("NodeWorker.sendMessageToWorker", {
      sessionId,
      message: JSON.stringify({ id: 1, method: TERMINATE }),
    });
  });
  session.once("NodeWorker.receivedMessageFromWorker", disconnect);
  session.post("NodeWorker.enable", { waitForDebuggerOnStart: false });
}
