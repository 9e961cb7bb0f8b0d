/**
 * The watchdog's thread. It measures a call of user code in ticks of its own timer, and a stopped process misses its
 * ticks, so only time in which the code could run counts.
 */
import { Session } from "node:inspector";
import { workerData } from "node:worker_threads";
import { DOOMED, IN_SLICE, type WatchdogSetUp } from "./protocol.js";

/** A call is ended when it has lasted this many ticks. */
const TICKS = 50;
const TERMINATE = "Runtime.terminateExecution";

const { watched, heartbeat, phase, seconds }: WatchdogSetUp = workerData;
let lastBeat = 0;
let ticks = 0;

setInterval(tick, (seconds * 1000) / TICKS);

function tick(): void {
  const beat = Atomics.load(heartbeat, 0);
  const isSameCall = beat === lastBeat && (beat & 1) === 1;
  ticks = isSameCall ? ticks + 1 : 0;
  lastBeat = beat;
  if (ticks >= TICKS && Atomics.compareExchange(phase, 0, IN_SLICE, DOOMED) === IN_SLICE) terminate();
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
