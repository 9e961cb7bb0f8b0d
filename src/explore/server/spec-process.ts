/** The spec runs in a process of its own, so nothing that it does can stop the server, and an edit is a fresh start. */
import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import type { Answer, FromSpecProcess, Query, Setup, ToSpecProcess } from "./protocol.js";

/** A handler that never returns is caught sooner, and named. This is for the rest, such as a top-level `await`. */
const SILENT_SECONDS = 45;

export interface Listeners {
  onFiles?(files: readonly string[]): void;
  onProgress?(html: string): void;
}

export class SpecProcess {
  private readonly child: ChildProcess;
  private readonly waiting: ((answer: Answer) => void)[] = [];
  private deadline: NodeJS.Timeout | undefined;
  /** Why it is gone. */
  ending: string | undefined;

  constructor(setup: Setup, listeners: Listeners) {
    this.child = fork(createRequire(import.meta.url).resolve("#spec-process"), {
      serialization: "advanced",
      // Standard output is for the address alone.
      stdio: ["ignore", 2, 2, "ipc"],
      execArgv: [],
    });
    this.child.on("message", (message: FromSpecProcess) => {
      if ("files" in message) listeners.onFiles?.(message.files);
      else if ("progress" in message) listeners.onProgress?.(message.progress);
      else this.waiting.shift()?.(message.answer);
      this.watchSilence("progress" in message);
    });
    this.child.on("error", ({ message }) => this.stop(`The process that runs the spec failed: ${message}.`));
    this.child.on("exit", (code, signal) =>
      this.stop(
        `The process that runs the spec ended with ${signal ?? `code ${code}`}. ` +
          "A spec must not call process.exit, or fill the memory.",
      ),
    );
    this.send({ setup });
  }

  /** Never rejects. */
  ask(query: Query): Promise<Answer> {
    if (this.ending !== undefined) return Promise.resolve({ problem: { message: this.ending } });
    this.send({ query });
    const answer = new Promise<Answer>((resolve) => this.waiting.push(resolve));
    if (this.waiting.length === 1) this.watchSilence(false);
    return answer;
  }

  /** The queries that are still open get `why` for an answer. */
  stop(why: string): void {
    this.ending ??= why;
    this.child.kill("SIGKILL");
    clearTimeout(this.deadline);
    for (const resolve of this.waiting.splice(0)) resolve({ problem: { message: this.ending } });
  }

  private send(message: ToSpecProcess): void {
    // If it has died, its exit says why.
    this.child.send(message, () => undefined);
  }

  /** A search that has begun has a watchdog of its own, and a button to stop it. */
  private watchSilence(isSearching: boolean): void {
    clearTimeout(this.deadline);
    if (this.waiting.length === 0 || isSearching) return;
    const why = `The spec gave no answer in ${SILENT_SECONDS} s. Look for a loop or a top-level await that never ends.`;
    this.deadline = setTimeout(() => this.stop(why), SILENT_SECONDS * 1000);
  }
}
