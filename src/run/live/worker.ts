/** The thread in which live nodes run. Its timers, clock and chance are virtual, and it has no way out. */
import { syncBuiltinESMExports } from "node:module";
import { receiveMessageOnPort, workerData } from "node:worker_threads";
import { blame, SpecError } from "../../model/spec-error.js";
import type { Model } from "../../model/system.js";
import type { Spec } from "../../spec/spec.js";
import { importSpecNamed } from "../load.js";
import { stage } from "./stage.js";
import { MOVE_THE_SPEC } from "./home.js";
import { isolate } from "./isolation.js";
import { leavingNothing } from "./leftovers.js";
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
const clearRealTimers = installVirtualTimers();
let question: LiveQuestion = { number: 0 };
let reloaded: Spec | undefined;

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

async function load(): Promise<Spec> {
  const spec = await leavingNothing(`loading ${from.source}`, () => importSpecNamed(from, name));
  clearRealTimers();
  if (spec) return spec;
  throw new SpecError(`it has a live role, but ${from.source} does not export it. ${MOVE_THE_SPEC}`);
}

async function build(spec: Spec, { engine, params }: ReplayOrder): Promise<Model> {
  const context = { params: Object.freeze(params), engine: spec.engines[engine] };
  const model = await leavingNothing("building it", () => spec.model(context));
  clearRealTimers();
  return model;
}

async function replaysFor(spec: Spec, order: ReplayOrder): Promise<Replays> {
  const key = JSON.stringify([order.engine, order.params]);
  let replays = models.get(key);
  if (replays) return replays;
  if (models.size === MOST_MODELS) models.clear();
  const model = await build(spec, order);
  const redrawn = stage.hasDrawnRealChance ? await build((reloaded ??= await load()), order) : undefined;
  replays = new Replays(model, redrawn);
  models.set(key, replays);
  return replays;
}

async function serve(): Promise<never> {
  question = nextQuestion();
  installVirtualClock();
  installVirtualChance();
  await isolate();
  syncBuiltinESMExports();
  const spec = await load();
  for (; ; question = nextQuestion()) {
    const { order } = question;
    try {
      answer(order ? await (await replaysFor(spec, order)).run(order.node, order.history) : {});
    } catch (thrown) {
      refuse(thrown, stage.isSpoiled === true);
    }
  }
}

const onUncaught = (thrown: unknown): void => (stage.node ? stage.node.dieOf(thrown) : refuse(thrown, true));
process.on("uncaughtException", onUncaught).on("unhandledRejection", onUncaught);
process.on("exit", () => refuse(new SpecError(`${from.source} ended the thread that runs its live roles.`), true));
serve().catch((thrown: unknown) => refuse(thrown, true));
