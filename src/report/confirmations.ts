/** What real servers did with a trace. It is kept beside the trace, whose own bytes depend only on the spec. */
import { printJson } from "../trace/json.js";
import { toJson } from "../values/json.js";
import type { Trace } from "../trace/trace.js";
import { encode } from "../values/encode.js";
import { ForeignFile, readOwn, writeOwn } from "./own-files.js";
import { digestOf } from "./paths.js";

export interface Confirmation {
  /** Such as `redis-server`. */
  readonly server: string;
  readonly version: string;
  /** Whether the servers showed the violation. */
  readonly confirmed: boolean;
  /** One sentence. */
  readonly summary: string;
  readonly details?: readonly string[];
}

export const CONFIRMATIONS_EXTENSION = ".confirmed.json";

/** The pages ask several times for each, and a trace can be long. */
const digests = new WeakMap<Trace, string>();

export function stepsDigest(trace: Trace): string {
  const digest = digests.get(trace) ?? digestOf(encode([trace.initial, trace.steps]));
  digests.set(trace, digest);
  return digest;
}

/** None if they were made for other steps than these. */
export async function readConfirmations(stem: string, trace: Trace): Promise<Confirmation[]> {
  try {
    const text = await readOwn(stem + CONFIRMATIONS_EXTENSION);
    const saved = text && JSON.parse(text);
    return saved && saved.steps === stepsDigest(trace) ? saved.confirmations : [];
  } catch (error) {
    if (error instanceof ForeignFile || error instanceof SyntaxError) return [];
    throw error;
  }
}

/** Takes the place of an earlier outcome on the same version of the server. */
export async function addConfirmation(stem: string, trace: Trace, added: Confirmation): Promise<void> {
  const serverOf = ({ server, version }: Confirmation): string => `${server} ${version}`;
  const others = (await readConfirmations(stem, trace)).filter((other) => serverOf(other) !== serverOf(added));
  const confirmations = [...others, { ...added, details: added.details ?? [] }].sort((left, right) =>
    serverOf(left) < serverOf(right) ? 1 : -1,
  );
  const saved = { format: "everyrun-confirmation", version: 1, steps: stepsDigest(trace), confirmations };
  await writeOwn(stem + CONFIRMATIONS_EXTENSION, printJson(toJson(saved)));
}
