/** The thread in which live nodes run. Its timers, clock and chance are virtual, and it has no way out. */
import { syncBuiltinESMExports } from "node:module";
import { receiveMessageOnPort, workerData } from "node:worker_threads";
import { blame, SpecError } from "../../model/spec-error.js";
import type { Spec } from "../../spec/spec.js";
import { importSpecNamed } from "../load.js";
import { stage } from "./stage.js";
import { MOVE_THE_SPEC } from "./home.js";
import { expectQuiet, isolate } from "./isolation.js";
import {
  ANSWERED,
  ASKED,
  type LiveAnswer,
  type LiveQuestion,
  type LiveThreadSetUp,
  type ReplayOrder,
} from "./protocol.js";
import { Replays } from "./replays.js";
import { installVirtualChance } from "./virtual-chance.js";
import { installVirtualClock } from "./virtual-clock.js";
import { installVirtualTimers } from "./virtual-timers.js";

/** Runs come one after another, but a counterexample is tried on every engine. */
const MOST_MODELS = 16;

const { from, name, port, signals }: LiveThreadSetUp = workerData;
const models = new Map<string, Replays>();
let question: LiveQuestion = { number: 0 };

function answer(contents: Omit<LiveAnswer, "number">): void {
  port.postMessage({ ...contents, number: question.number });
  Atomics.add(signals, ANSWERED, 1);
  Atomics.notify(signals, ANSWERED);
}

function refuse(thrown: unknown, isFatal: boolean): void {
  const error = thrown instanceof SpecError ? thrown : blame("the thread for its live roles", thrown);
  const { stack } = error.cause instanceof Error ? error.cause : error;
  answer({ refusal: { message: error.message, stack, isFatal } });
}

function nextQuestion(): LiveQuestion {
  for (;;) {
    const asked = Atomics.load(signals, ASKED);
    const received = receiveMessageOnPort(port);
    if (received) return received.message;
    Atomics.wait(signals, ASKED, asked);
  }
}

function replaysFor(spec: Spec, { engine, params }: ReplayOrder): Replays {
  const key = JSON.stringify([engine, params]);
  let replays = models.get(key);
  if (replays) return replays;
  if (models.size === MOST_MODELS) models.clear();
  replays = new Replays(spec.model({ params: Object.freeze(params), engine: spec.engines[engine] }));
  models.set(key, replays);
  return replays;
}

async function serve(): Promise<never> {
  question = nextQuestion();
  installVirtualClock();
  installVirtualChance();
  const clearRealTimers = installVirtualTimers();
  isolate();
  syncBuiltinESMExports();
  const spec = await importSpecNamed(from, name);
  if (!spec) throw new SpecError(`it has a live role, but ${from.source} does not export it. ${MOVE_THE_SPEC}`);
  await expectQuiet(from.source);
  clearRealTimers();
  for (; ; question = nextQuestion()) {
    const { order } = question;
    try {
      answer(order ? await replaysFor(spec, order).run(order.node, order.history) : {});
    } catch (thrown) {
      refuse(thrown, stage.isSpoiled);
    }
  }
}

const onUncaught = (thrown: unknown): void => (stage.node ? stage.node.dieOf(thrown) : refuse(thrown, true));
process.on("uncaughtException", onUncaught).on("unhandledRejection", onUncaught);
process.on("exit", () => refuse(new SpecError(`${from.source} ended the thread that runs its live roles.`), true));
serve().catch((thrown: unknown) => refuse(thrown, true));
