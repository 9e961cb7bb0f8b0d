import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import getPort from "get-port";
import { onExit } from "signal-exit";
import type { Lab, ServerProcess } from "../spec/driver.js";
import { Child } from "./child.js";
import type { FoundServer } from "./find-server.js";

const POLL_MS = 5;
const PATIENCE_SECONDS = 10;
/** A clean-up that hangs must not keep the servers alive. */
const CLEAN_UP_MS = 2000;

/** Owns the folder, the processes and the clean-ups of one confirmation. */
export class TemporaryLab implements Lab {
  readonly folder = mkdtempSync(join(tmpdir(), "everyrun-confirm-"));
  readonly version: string;
  private readonly children: Child[] = [];
  private readonly cleanUps: (() => unknown)[] = [];
  private readonly stopWatchingExit: () => void;
  private isClosed = false;

  constructor(
    private readonly server: FoundServer,
    readonly signal: AbortSignal,
  ) {
    this.version = server.version;
    this.stopWatchingExit = onExit(this.destroy);
    // An impatient second Ctrl-C may end the process before `close` does its work.
    signal.addEventListener("abort", this.destroy);
  }

  /** Why a server ended by itself, if one did. It explains whatever else went wrong. */
  get failure(): Error | undefined {
    return this.children.find((child) => child.failure)?.failure;
  }

  readonly freePort = (): Promise<number> => getPort({ host: "127.0.0.1" });

  readonly launch = (name: string, args: readonly string[]): ServerProcess => {
    this.expectOpen();
    const child = new Child(name, this.server.path, args, this.folder);
    this.children.push(child);
    return child;
  };

  /** An interrupted driver may still be running after `close`, and what it opens then is released at once. */
  readonly defer = (cleanUp: () => unknown): void => {
    if (this.isClosed) void attempt(cleanUp);
    else this.cleanUps.push(cleanUp);
  };

  readonly until = async <T>(
    what: string,
    probe: () => T | Promise<T>,
    seconds = PATIENCE_SECONDS,
  ): Promise<NonNullable<Exclude<T, false>>> => {
    const deadline = performance.now() + seconds * 1000;
    for (;;) {
      this.expectOpen();
      const result = await probe();
      if (result) return result as NonNullable<Exclude<T, false>>;
      if (performance.now() > deadline) throw new Error(`gave up waiting for ${what} after ${seconds} s`);
      await sleep(POLL_MS);
    }
  };

  async close(): Promise<void> {
    this.isClosed = true;
    for (const cleanUp of this.cleanUps.splice(0).reverse()) await attempt(cleanUp);
    await Promise.all(this.children.map((child) => child.kill()));
    this.destroy();
  }

  /** Synchronous, so that it also runs when the process exits abruptly or loses its terminal. */
  private readonly destroy = (): void => {
    this.isClosed = true;
    this.stopWatchingExit();
    this.signal.removeEventListener("abort", this.destroy);
    for (const child of this.children) child.killNow();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  };

  private expectOpen(): void {
    this.signal.throwIfAborted();
    if (this.isClosed) throw new Error("the servers have been stopped");
    if (this.failure) throw this.failure;
  }
}

/** A clean-up that fails leaves nothing that killing the servers will not end. */
async function attempt(cleanUp: () => unknown): Promise<void> {
  await Promise.race([Promise.resolve().then(cleanUp), sleep(CLEAN_UP_MS, undefined, { ref: false })]).catch(() => {});
}
