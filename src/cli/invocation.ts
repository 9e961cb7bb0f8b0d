/** One command's dealings with its process: output, signals and the exit code. */
import { writeSync } from "node:fs";
import picocolors from "picocolors";
import { withoutPasswords } from "../run/passwords.js";
import { EXIT_CODES, type Problem, type Status } from "../run/result.js";

export class Invocation {
  readonly style = {
    color: picocolors.isColorSupported && Boolean(process.stdout.isTTY || process.env.FORCE_COLOR),
    width: process.stdout.columns || undefined,
  };
  private readonly write = process.stdout.write.bind(process.stdout);
  private isEnding = false;
  private hasAnswered = false;
  private isOutputLost = false;

  constructor(readonly json: boolean) {
    // Whatever a spec prints must not get into the JSON.
    if (json) process.stdout.write = process.stderr.write.bind(process.stderr);
    // When the reader has gone, as after `| head`, the reports and the exit code are still wanted.
    process.stdout.on("error", () => undefined);
    process.stderr.on("error", () => undefined);
    process.on("uncaughtException", (error) => void this.crash(error));
    process.on("exit", () => this.refuseEarlyExit());
  }

  /** From now on Ctrl-C and SIGTERM abort the signal, and do not kill. A second one kills. */
  interruption(): AbortSignal {
    const controller = new AbortController();
    for (const name of ["SIGINT", "SIGTERM"]) {
      process.on(name, () => {
        // npm passes a terminal's Ctrl-C on to its child, which so gets two at once.
        if (!controller.signal.aborted) setTimeout(() => process.removeAllListeners(name), 500).unref();
        controller.abort();
      });
    }
    return controller.signal;
  }

  /** Text for people. With `--json` there is none. */
  print(text: string): void {
    if (!this.json && text !== "") void this.output(`${text}\n`);
  }

  /** For a command that goes on running: its one line of output, or under `--json` its one answer, comes at once. */
  announce(line: string, answer: object): void {
    this.hasAnswered = true;
    void this.output(`${this.json ? JSON.stringify(answer) : line}\n`);
  }

  notify(notice: string): void {
    process.stderr.write(`${notice}\n`);
  }

  /** Prints the problems, and under `--json` the answer, and exits: a spec may have left a timer or a socket open. */
  async end(status: Status, given: readonly Problem[], answer: object): Promise<never> {
    this.isEnding = true;
    const problems = given.map((problem) => ({ ...problem, message: withoutPasswords(problem.message) }));
    if (problems.length > 0) {
      const { problemText } = await import("../report/terminal/index.js");
      const style = { ...this.style, color: this.style.color && process.stderr.isTTY };
      for (const problem of problems) process.stderr.write(`${problemText(problem, style)}\n`);
    }
    const { answerText } = await import("./answer.js");
    await this.output(this.json && !this.hasAnswered ? answerText(answer, problems) : "");
    await new Promise((flushed) => process.stderr.write("", flushed));
    process.exit(EXIT_CODES[this.isOutputLost ? "error" : status]);
  }

  refuse(message: string): Promise<never> {
    return this.end("error", [{ message }], { ok: false, runs: [] });
  }

  async crash(error: unknown): Promise<void> {
    if (this.isEnding) return;
    const { strayProblem } = await import("../run/problem.js");
    await this.end("error", [await strayProblem(error)], { ok: false, runs: [] });
  }

  private output(text: string): Promise<void> {
    return new Promise((flushed) =>
      this.write(text, (error?: NodeJS.ErrnoException | null) => {
        if (error?.syscall && error.code !== "EPIPE" && !this.isOutputLost) {
          this.isOutputLost = true;
          process.stderr.write(`Cannot write to standard output: ${error.message}\n`);
        }
        flushed();
      }),
    );
  }

  /** A spec that calls `process.exit(0)` must not pass. */
  private refuseEarlyExit(): void {
    if (this.isEnding) return;
    const error =
      "The process ended before the check did. A spec must not call process.exit, or await what never comes.";
    process.exitCode = EXIT_CODES.error;
    writeSync(process.stderr.fd, `${error}\n`);
    if (this.json) writeSync(process.stdout.fd, `${JSON.stringify({ ok: false, error, runs: [] })}\n`);
  }
}
