import { workerData } from "node:worker_threads";
import { DEFAULT_TUNING } from "../../checkers/tuning.js";
import { running } from "../../model/execute.js";
import type { Replayer, Response } from "../../model/live/history.js";
import { SpecError } from "../../model/spec-error.js";
import type { Params, Spec } from "../../spec/spec.js";
import { fromJson } from "../../values/json.js";
import { homeOf, MOVE_THE_SPEC } from "./home.js";
import type { LiveAnswer, ReplayOrder } from "./protocol.js";
import { LiveThread } from "./thread.js";

/** Each takes some tens of megabytes. One that was ended to make room starts again when it is needed. */
const MOST_THREADS = 4;

/** The one that was used last comes last. */
const threads = new Map<Spec, LiveThread>();

export function replayerFor(spec: Spec, engine: string, params: Params): Replayer {
  /** A step that fails is run again, to be confirmed and retraced, and must fail alike and at once. */
  const failures = new Map<string, SpecError>();
  return (node, history) => {
    const key = (): string => JSON.stringify([node.self, history]);
    const known = failures.size > 0 && failures.get(key());
    if (known) throw known;
    const answer = outsideTheStep(() => ask(spec, { engine, params, node, history }));
    for (const [stream, text] of answer?.printed ?? []) console[stream === "stdout" ? "log" : "error"](text.trimEnd());
    if (answer?.response) return fromJson(JSON.parse(answer.response)) as Response;
    const failure = errorFor(answer, node.self);
    failures.set(key(), failure);
    throw failure;
  };
}

function ask(spec: Spec, order: ReplayOrder): LiveAnswer | undefined {
  if (workerData?.signals && workerData.from) throw new SpecError(`its file checks it as it loads. ${MOVE_THE_SPEC}`);
  let thread = threads.get(spec);
  if (!thread || thread.isStopped) thread = new LiveThread(homeOf(spec), spec.name);
  threads.delete(spec);
  threads.set(spec, thread);
  for (const [other, oldest] of threads) {
    if (threads.size <= MOST_THREADS) break;
    threads.delete(other);
    oldest.stop();
  }
  return thread.ask(order, DEFAULT_TUNING.handlerSeconds);
}

/** The guards would take the thread for work that the user's code leaves for later. */
function outsideTheStep<Result>(work: () => Result): Result {
  const { transaction } = running;
  running.transaction = undefined;
  try {
    return work();
  } finally {
    running.transaction = transaction;
  }
}

function errorFor(answer: LiveAnswer | undefined, self: string): SpecError {
  if (!answer?.refusal) {
    const cause = `${self} did not come to rest within ${DEFAULT_TUNING.handlerSeconds} s, and was ended`;
    return new SpecError(`${cause}. Look for a loop that never ends, or that awaits only promises that are settled.`);
  }
  const { message, stack } = answer.refusal;
  return new SpecError(message, { cause: Object.assign(new Error(message), { stack }) });
}
