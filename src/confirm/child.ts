import { type ChildProcess, spawn } from "node:child_process";
import type { ServerProcess } from "../spec/driver.js";

const KEPT_CHARACTERS = 64 * 1024;
const LINES_IN_MESSAGE = 5;
const HAS_PROCESS_GROUPS = process.platform !== "win32";

/** A server in a process group of its own, so that what it forks ends with it. */
export class Child implements ServerProcess {
  /** Set if it ended without being killed. */
  failure: Error | undefined;
  private readonly process: ChildProcess;
  private readonly ended: Promise<void>;
  private printed = "";
  private isOver = false;

  constructor(name: string, path: string, args: readonly string[], cwd: string) {
    this.process = spawn(path, args, { cwd, detached: HAS_PROCESS_GROUPS, stdio: ["ignore", "pipe", "pipe"] });
    for (const stream of [this.process.stdout, this.process.stderr]) {
      stream?.setEncoding("utf8").on("data", (text: string) => this.record(text));
    }
    this.process.on("error", (error) => this.record(error.message));
    this.ended = new Promise((resolve) => {
      this.process.on("close", (code, signal) => {
        const lastWords = this.printed.trimEnd().split("\n").slice(-LINES_IN_MESSAGE).join("\n");
        if (!this.isOver) this.failure = new Error(`${name} ended with ${signal ?? `code ${code}`}:\n${lastWords}`);
        this.isOver = true;
        resolve();
      });
    });
  }

  output(): string {
    return this.printed;
  }

  async kill(): Promise<void> {
    this.killNow();
    await this.ended;
  }

  /** Its data is thrown away, so there is nothing for a gentler signal to save. */
  killNow(): void {
    const { pid } = this.process;
    if (this.isOver || pid === undefined) return;
    this.isOver = true;
    try {
      process.kill(HAS_PROCESS_GROUPS ? -pid : pid, "SIGKILL");
    } catch {
      // It has just ended by itself.
    }
  }

  private record(text: string): void {
    this.printed = (this.printed + text).slice(-KEPT_CHARACTERS);
  }
}
