/** Traces as files. */
import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { isObject } from "../values/plain.js";
import { defined, printJson } from "./json.js";
import { fromJson, toJson } from "../values/json.js";
import { mayHaveDetours, type Trace, TRACE_FORMAT, TRACE_VERSION } from "./trace.js";

const MAX_TRACE_MIB = 256;
export const SIMULATED_SUFFIX = "+simulated";

/** A file that cannot be used as a trace. The message names it, and says why. */
export class TraceFileError extends Error {
  override name = "TraceFileError";
}

/** In version 1 a comparison has one of four outcomes, and readers refuse another. So the undecided stand apart. */
export function printTrace(trace: Trace): string {
  const undecidedComparisons = trace.comparisons.filter(({ outcome }) => outcome === "undecided");
  const comparisons = trace.comparisons.filter(({ outcome }) => outcome !== "undecided");
  const saved = defined({ ...trace, shortest: mayHaveDetours(trace) ? false : undefined });
  return printJson(toJson(undecidedComparisons.length > 0 ? { ...saved, comparisons, undecidedComparisons } : saved));
}

export async function readTrace(file: string): Promise<Trace> {
  const json = parse(file, await readText(file));
  if (!isObject(json) || !("format" in json) || json.format !== TRACE_FORMAT) {
    const hint = file.endsWith(".itf.json") ? " It is for other tools: use the .json file beside it." : "";
    throw new TraceFileError(`${file} is not an everyrun trace.${hint}`);
  }
  const version = "version" in json ? json.version : undefined;
  if (typeof version === "number" && version > TRACE_VERSION) {
    throw new TraceFileError(
      `${file} is a trace of version ${version}, and this everyrun reads up to ${TRACE_VERSION}. Upgrade everyrun.`,
    );
  }
  const schema: typeof import("./schema.js") = await import("./schema.js");
  try {
    if (version !== TRACE_VERSION) throw new TypeError("version is not valid");
    const saved = fromJson(json);
    schema.expectTrace(saved);
    const { undecidedComparisons = [], ...trace }: Trace & { undecidedComparisons?: Trace["comparisons"] } = saved;
    // The field is newer than version 1, so only its name may tell that a file came from random runs.
    const shortest = trace.shortest ?? !(trace.violation.loop || file.endsWith(`${SIMULATED_SUFFIX}.json`));
    return { ...trace, shortest, comparisons: [...trace.comparisons, ...undecidedComparisons] };
  } catch (error) {
    throw damaged(file, (error as Error).message);
  }
}

async function readText(file: string): Promise<string> {
  let problem: string;
  try {
    const stats = await stat(file);
    if (stats.isDirectory()) problem = "it is a folder. Name one of the .json files in it";
    else if (stats.size > MAX_TRACE_MIB * 2 ** 20) problem = `it is larger than ${MAX_TRACE_MIB} MiB`;
    else return new TextDecoder().decode(await readFile(file));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    problem = code === "ENOENT" ? "there is no such file" : message;
  }
  throw new TraceFileError(`Cannot read the trace ${file}: ${problem}.`);
}

function parse(file: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    if (text.trim() === "" || text.includes(`"${TRACE_FORMAT}"`)) throw damaged(file, "it is cut short, or not JSON");
    throw new TraceFileError(
      `${file} is not an everyrun trace: it is not JSON in UTF-8. A trace's name ends in .json.`,
    );
  }
}

function damaged(file: string, cause: string): TraceFileError {
  return new TraceFileError(`The trace ${file} is damaged: ${cause}. Run the check again to write it anew.`);
}

/**
 * What to load for a trace's spec. The recorded path starts where the check ran, which is looked for in the folders
 * above the trace and then from the working directory up. Failing that, the name may be a shipped spec's.
 */
export function locateSpec(trace: Trace, traceFile: string): string {
  if (trace.source === trace.spec) return trace.spec;
  const folders = [...foldersFrom(dirname(resolve(traceFile))), ...foldersFrom(process.cwd())];
  return folders.map((folder) => resolve(folder, trace.source)).find((path) => existsSync(path)) ?? trace.spec;
}

function foldersFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersFrom(dirname(folder))];
}
