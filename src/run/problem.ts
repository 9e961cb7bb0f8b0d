import { Refusal } from "../checkers/refusal.js";
import { blame, SpecError } from "../model/spec-error.js";
import { TraceFileError } from "../trace/file.js";
import type { Whereabouts } from "./place.js";
import type { Problem } from "./result.js";

/** The command asked for something that is not there or makes no sense. The message is complete. */
export class UsageError extends Error {
  override name = "UsageError";
}

const DENIED = {
  Inspector:
    "the inspector, through which a spec's closures are read. Give node --allow-inspector, or leave out --permission.",
  WorkerThreads: "threads. Give node --allow-worker, or use one worker.",
};

export async function problemOf(error: unknown, fallback: Whereabouts = {}): Promise<Problem> {
  if (error instanceof SpecError) {
    const { placeOf } = await import("./place.js");
    return { message: tidy(error.message), place: placeOf(error, fallback) };
  }
  if (
    error instanceof UsageError ||
    error instanceof Refusal ||
    error instanceof TraceFileError ||
    isSystemError(error)
  )
    return { message: error.message };
  if (isDenial(error)) return { message: `Node's permission model denies ${DENIED[error.permission]}` };
  const details = process.env.EVERYRUN_DEBUG && error instanceof Error ? error.stack : String(error);
  return { message: `Internal error: ${details}. This is a fault in everyrun; EVERYRUN_DEBUG=1 shows where.` };
}

function isDenial(error: unknown): error is { permission: keyof typeof DENIED } {
  return error instanceof Error && "permission" in error && Object.hasOwn(DENIED, String(error.permission));
}

function isSystemError(error: unknown): error is NodeJS.ErrnoException {
  return error instanceof Error && "syscall" in error;
}

/** `(0 , _everyrun.alwais)` was `alwais` in the user's file. */
export function withoutLoaderMarks(text: string): string {
  return text.replace(/\(0 ?, _\w+\.(\w+)\)/g, "$1");
}

function tidy(message: string): string {
  return withoutLoaderMarks(message)
    .replace(/^./, (first) => first.toUpperCase())
    .replace(/\s*\nRequire stack:[^]*/, "")
    .replace(/threw Error: ParseError: ([^]*?)\s*\n.*:\d+:\d+$/, "failed on a syntax error: $1");
}

/** For an error that nothing caught. It is the spec's if it was thrown in the user's code, as from a timer. */
export async function strayProblem(error: unknown): Promise<Problem> {
  if (error instanceof UsageError || error instanceof Refusal) return problemOf(error);
  const problem = await problemOf(blame("Code that the spec left running", error));
  return problem.place ? problem : problemOf(error);
}
