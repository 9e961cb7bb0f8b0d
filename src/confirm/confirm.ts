/** `everyrun confirm`: replays a trace on the model, then forces those steps on real servers. */
import { aFunction, aName, fields, that } from "../model/settings.js";
import { blame } from "../model/spec-error.js";
import type { ReplayOptions } from "../run/options.js";
import { problemOf, UsageError } from "../run/problem.js";
import { paramsFor } from "../run/plan.js";
import { runReplay } from "../run/replay.js";
import type { Problem } from "../run/result.js";
import type { Spec } from "../spec/spec.js";
import type { Driver } from "../spec/driver.js";
import type { Execution } from "../trace/trace.js";
import { forceRun, messageOf, UnlikeStart } from "./force.js";
import { driverRunOf } from "./driver-run.js";
import type { ConfirmResult } from "./result.js";
import { differenceLines } from "./words.js";

export interface ConfirmOptions extends ReplayOptions {
  /** The server program, or its folder, if it is not on `PATH`. */
  readonly server?: string;
  /** Called when the servers are up, with 0, and after each step that they have followed. */
  readonly onStep?: (execution: Execution, step: number, isCompared: boolean) => void;
}

export async function runConfirm(file: string, options: ConfirmOptions): Promise<ConfirmResult> {
  const refusal = (errors: readonly Problem[]): ConfirmResult =>
    options.signal?.aborted ? { outcome: "interrupted", errors: [] } : { outcome: "could-not-start", errors };
  const { errors, trace, spec, engine, replay } = await runReplay(file, options);
  if (errors.length > 0 || !trace || !spec || !engine || !replay) return refusal(errors);
  const { story: execution, violation, obstacle, remark } = replay;
  if (obstacle) {
    const cause = `Step ${obstacle.step} cannot happen on the model of engine ${engine}`;
    return refusal([{ message: `${cause}, so there is no run to force. "everyrun replay" shows why.` }]);
  }
  if (replay.outcome === "undecided") {
    return refusal([{ message: `The model of engine ${engine} gives no verdict on these steps: ${remark}.` }]);
  }

  let driver: Driver;
  try {
    driver = await loadDriver(spec);
  } catch (error) {
    return refusal([await problemOf(error)]);
  }
  try {
    const forced = await forceRun(driver, driverRunOf(execution, { engine, params: paramsFor(trace, spec) }), {
      ...options,
      // One turn of a loop does not show that the servers stay in it.
      endsAtRest: (violation?.rest ?? violation?.loop) !== undefined,
      onStep: (step, isCompared) => options.onStep?.(execution, step, isCompared),
    });
    const outcome = forced.parting ? "parted" : violation ? "confirmed" : "ran-clean";
    return { ...forced, outcome, trace, engine, replay };
  } catch (error) {
    const details = error instanceof UnlikeStart ? differenceLines(error.views) : [];
    return refusal([{ message: [messageOf(error), ...details].join("\n") }]);
  }
}

const checkDriver = fields(
  {
    server: fields(
      {
        command: aName,
        version: that((value) => value instanceof RegExp, "a regular expression"),
        objection: aFunction,
        install: aName,
      },
      ["command", "version", "install"],
    ),
    start: aFunction,
  },
  ["server", "start"],
);

async function loadDriver({ name, driver: load }: Spec): Promise<Driver> {
  if (!load) {
    throw new UsageError(
      `The spec "${name}" has no driver, so its traces cannot be forced on real servers. docs/confirm.md shows how to write one.`,
    );
  }
  try {
    const { default: driver } = await load();
    checkDriver(driver, "its default export");
    return driver;
  } catch (error) {
    const missing = /^Cannot find (?:package|module) '((?:@[\w.-]+\/)?\w[\w.-]*)['/]/.exec(messageOf(error))?.[1];
    if (!missing) throw blame(`Loading the driver of "${name}"`, error);
    throw new UsageError(`The driver of "${name}" needs a package. Install it: npm install --save-dev ${missing}`);
  }
}
