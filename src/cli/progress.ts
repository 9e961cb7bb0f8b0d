import { clearLine, cursorTo } from "node:readline";
import { cutTo } from "../report/terminal/columns.js";
import { searchProgressText } from "../report/words/progress.js";
import type { RunName } from "../run/options.js";
import type { Progress } from "../checkers/exploration.js";

const QUIET_SECONDS = 0.3;
const LOG_EVERY_SECONDS = 5;

type Stream = NodeJS.WritableStream & { readonly isTTY?: boolean; readonly columns?: number };

/** Shows how long runs are getting on: one changing line on a terminal, and a line now and then in a log. */
export class ProgressDisplay {
  private readonly logged = new Map<string, number>();
  private shown: { label: string; at: number } | undefined;

  constructor(private readonly stream: Stream) {}

  update(run: RunName, progress: Progress): void {
    const label = labelOf(run);
    if (this.stream.isTTY && process.env.TERM !== "dumb") return this.redraw(label, progress);
    const last = this.logged.get(label) ?? 0;
    // Ever fewer lines, so that a search of hours does not flood a log.
    if (progress.seconds < last + Math.max(LOG_EVERY_SECONDS, last / 10)) return;
    this.logged.set(label, progress.seconds);
    this.stream.write(`${label}: ${searchProgressText(progress)}\n`);
  }

  /** Makes room for other output. */
  clear(): void {
    if (!this.shown) return;
    cursorTo(this.stream, 0);
    clearLine(this.stream, 0);
    this.shown = undefined;
  }

  private redraw(label: string, progress: Progress): void {
    const at = performance.now();
    // Of several runs at once, the line stays with one for as long as that one reports.
    const isTaken = this.shown && this.shown.label !== label && at - this.shown.at < 1000;
    if (progress.seconds < QUIET_SECONDS || isTaken) return;
    this.clear();
    this.stream.write(cutTo(`${searchProgressText(progress)}  ${label}`, (this.stream.columns || 80) - 1));
    this.shown = { label, at };
  }
}

function labelOf({ spec, engine, scenario }: RunName): string {
  return [spec, ...[engine, scenario].filter((name) => name !== "default")].join(" ").replace(/\p{Cc}/gu, " ");
}
