/** Starts the explorer. */
import assert from "node:assert";
import { availableParallelism } from "node:os";
import { setTimeout } from "node:timers/promises";
import { MAX_WORKERS } from "../run/option-rules.js";
import type { WalkOptions } from "../run/options.js";
import { UsageError } from "../run/problem.js";
import { parseLink } from "./link.js";
import { Explorer } from "./server/explorer.js";
import { listen, LOOPBACK } from "./server/http.js";
import { openingOf } from "./walk/opening.js";

/** After this long the address is given anyway, and the page waits for the spec. */
const FIRST_ANSWER_MS = 10_000;

export interface ServeOptions extends WalkOptions {
  readonly spec?: string;
  readonly port?: number;
  readonly workers?: number;
  /** An address of any explorer of this spec, to open at its place. */
  readonly link?: string;
}

export interface Serving {
  readonly address: string;
  close(): void;
}

/** Throws if the command line names what is not there. A mistake in the spec is for the page to show. */
export async function serveExplorer(given: string, options: ServeOptions): Promise<Serving> {
  const { spec, ...opening } = await openingOf(given, options);
  assert(typeof spec === "string", "A spec that was named is found by a name");
  const link = options.link?.slice(options.link.indexOf("#") + 1);
  if (link !== undefined && parseLink(link).steps.length === 0)
    throw new UsageError('--link names no steps. Give the whole address that "Copy link" gave, in quotes.');
  // One core is left for the page.
  const workers = options.workers ?? Math.max(1, Math.min(availableParallelism() - 1, MAX_WORKERS));
  const explorer = new Explorer({ opening: { ...opening, spec }, workers });
  try {
    const first = await Promise.race([
      explorer.ask("view", undefined),
      setTimeout(FIRST_ANSWER_MS, undefined, { ref: false }),
    ]);
    if (first?.isRefusal) throw new UsageError(first.problem?.message);
    const server = await listen({ explorer, name: given, link }, options.port ?? 0);
    const bound = server.address();
    assert(bound && typeof bound === "object", "It listens on a port");
    const close = (): void => {
      explorer.close();
      server.close().closeAllConnections();
    };
    return { address: `http://${LOOPBACK}:${bound.port}/`, close };
  } catch (error) {
    explorer.close();
    const { syscall, code } = error as NodeJS.ErrnoException;
    if (syscall !== "listen" || !options.port) throw error;
    throw new UsageError(`Cannot listen on port ${options.port} (${code}). Give another, or leave out --port.`);
  }
}
