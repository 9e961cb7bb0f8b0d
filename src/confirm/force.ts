/** Takes real servers through the steps of a run, and compares them with the model as it goes. */
import type { Driver, DriverRun, Moment, Session, Views } from "../spec/driver.js";
import { equal } from "../values/encode.js";
import { snapshot } from "../values/snapshot.js";
import { findServer } from "./find-server.js";
import { TemporaryLab } from "./lab.js";

export interface ForceOptions {
  /** Where the server is, if not on `PATH`. */
  readonly server?: string;
  /** The run ends at rest, so the servers must stay as they are when they are left to run freely. */
  readonly endsAtRest?: boolean;
  readonly signal?: AbortSignal;
  /** Called when the servers are up, with 0, and after each step that they have followed. */
  readonly onStep?: (step: number, isCompared: boolean) => void;
}

/** Where the servers stopped following the model: they differ from it, or the step could not be forced on them. */
export interface Divergence {
  /** Counts from 1. */
  readonly step: number;
  /** It showed only once they ran freely after the last step. */
  readonly whileSettling: boolean;
  readonly views?: Views;
  readonly reason?: string;
}

export interface Forcing {
  readonly server: string;
  readonly version: string;
  /** Absent if the servers followed the model to the end. */
  readonly parting?: Divergence;
  /** After how many of the steps the servers were compared with the model, and agreed. */
  readonly compared: number;
  readonly isSettled: boolean;
  readonly evidence: readonly string[];
}

/** Rejects if the servers cannot be started, or on an interrupt. However it ends, nothing is left behind. */
export async function forceRun(driver: Driver, run: DriverRun, options: ForceOptions = {}): Promise<Forcing> {
  const { signal = new AbortController().signal } = options;
  const found = await findServer(driver.server, options.server);
  signal.throwIfAborted();
  const lab = new TemporaryLab(found, signal);
  const interrupted = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  try {
    const followed = await Promise.race([startAndFollow(driver, lab, run, options), interrupted]);
    return { server: driver.server.command, version: found.version, ...followed };
  } finally {
    await lab.close();
  }
}

async function startAndFollow(
  driver: Driver,
  lab: TemporaryLab,
  run: DriverRun,
  { endsAtRest, onStep }: ForceOptions,
): Promise<Omit<Forcing, "server" | "version">> {
  const session = await start(driver, lab, run).catch((error: unknown) => Promise.reject(lab.failure ?? error));
  onStep?.(0, true);
  let compared = 0;
  let isSettled = false;

  const attempt = async (step: number, act: () => unknown, moment: Moment): Promise<Divergence | Views | undefined> => {
    try {
      await act();
      const views = await look(session, moment);
      return views && !agree(views) ? { step, whileSettling: isSettled, views } : views;
    } catch (error) {
      return { step, whileSettling: isSettled, reason: messageOf(lab.failure ?? error) };
    }
  };
  const follow = async (): Promise<Divergence | undefined> => {
    const last = run.steps.length;
    for (const [index, step] of run.steps.entries()) {
      const seen = await attempt(index + 1, () => session.perform(step), step.after);
      if (seen && "step" in seen) return seen;
      if (!seen && index + 1 === last) throw new Error(UNOBSERVED_END);
      if (seen) compared += 1;
      onStep?.(index + 1, seen !== undefined);
    }
    if (!endsAtRest || !session.settle) return undefined;
    isSettled = true;
    const seen = await attempt(last, () => session.settle?.(), run.steps.at(-1)?.after ?? run.initial);
    if (!seen) throw new Error(UNOBSERVED_END);
    return "step" in seen ? seen : undefined;
  };

  const parting = await follow();
  const evidence = await evidenceOf(session, endsAtRest === true && !isSettled);
  return { parting, compared, isSettled, evidence };
}

/** Servers that have parted ways are left to settle too: where they come to rest instead is worth knowing. */
async function evidenceOf(session: Session, mustSettle: boolean): Promise<readonly string[]> {
  try {
    if (mustSettle) await session.settle?.();
    return (await session.evidence?.()) ?? [];
  } catch (error) {
    return [`The servers could not be asked for evidence: ${messageOf(error)}`];
  }
}

const UNOBSERVED_END = "The driver observed nothing at the end of the trace. Its observe must return views there.";

async function start(driver: Driver, lab: TemporaryLab, run: DriverRun): Promise<Session> {
  const session = await driver.start(lab, run);
  const views = await look(session, run.initial);
  if (!views && run.steps.length === 0) throw new Error(UNOBSERVED_END);
  if (views && !agree(views)) throw new UnlikeStart(views);
  return session;
}

/** The servers came up, but not in the model's initial state. */
export class UnlikeStart extends Error {
  constructor(readonly views: Views) {
    super("The servers did not start in the state where the trace begins.");
  }
}

/** A copy with its keys in order, so that the two views can be read side by side. */
async function look(session: Session, moment: Moment): Promise<Views | undefined> {
  const views = await session.observe(moment);
  if (views === undefined) return undefined;
  if (views.model === undefined) throw new Error("the driver's observe gave no view of the model");
  return snapshot({ model: views.model, real: views.real });
}

function agree({ model, real }: Views): boolean {
  return equal(model, real);
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
