import { setTimeout } from "node:timers/promises";
import { Odometer, OUTRUN_AT } from "../../checkers/auto/odometer.js";
import type { Progress } from "../../checkers/exploration.js";
import { DEFAULT_TUNING, type Tuning } from "../../checkers/tuning.js";
import { collectGarbage } from "../../runtime/heap.js";
import { isShortOfMemory } from "../../runtime/limits.js";
import type { Hooks, RunRequest } from "../request.js";
import type { RunResult } from "../result.js";

const LOOK_EVERY_MS = 10;
/** Its work counts for more than it costs, so the explicit side seldom has to wait for it. */
const SYMBOLIC_WORK_WEIGHT = 1.5;

type Runner = (request: RunRequest, hooks: Hooks) => Promise<RunResult>;

export interface Runners {
  readonly explicit: Runner;
  readonly symbolic: Runner;
  /** Frees its thread and its memory at once. */
  readonly endSymbolic: () => void;
}

class Side {
  readonly odometer = new Odometer();
  readonly abort = new AbortController();
  progress: Progress | undefined;
  result: RunResult | undefined;
  /** Set once it has started. */
  ended: Promise<unknown> | undefined;

  get isRunning(): boolean {
    return this.ended !== undefined && this.result === undefined;
  }

  /** Whether it has ended on its own account, and not at a limit. */
  get hasAnswered(): boolean {
    return this.result !== undefined && [undefined, "violation", "decided", "error"].includes(this.result.stoppedBy);
  }

  /** Whether it has ended with an error or a trace. */
  get hasFoundFault(): boolean {
    const { error, properties = [] } = this.result ?? {};
    return error !== undefined || properties.some(({ trace }) => trace);
  }

  /** Whether it has seen every state, and no fault. */
  get isClear(): boolean {
    return this.hasAnswered && this.result?.stoppedBy === undefined && !this.hasFoundFault;
  }

  /** Should the two disagree, no fault is given up for a "holds", whatever it cost. Nor is an unreached `sometimes`. */
  overrules(other: Side): boolean {
    if (this.hasFoundFault) return other.isClear;
    return this.result?.verdict === "violated" && other.result?.verdict === "holds" && !other.hasFoundFault;
  }
}

/** Such as a property that it cannot judge: no run leads to the error, and it did not come of having seen every state. */
function hasOwnError({ error, fired }: RunResult): boolean {
  return error !== undefined && !error.story && Object.keys(fired).length === 0;
}

/** The side that answers with less counted work wins, whichever the clock favours, so that a run repeats. */
export class Race {
  private readonly explicit = new Side();
  private readonly symbolic = new Side();
  private readonly startedAt = performance.now();
  private readonly tuning: Tuning;
  private isSymbolicOut = false;

  constructor(
    private readonly request: RunRequest,
    private readonly hooks: Hooks,
    private readonly runners: Runners,
  ) {
    this.tuning = { ...DEFAULT_TUNING, ...request.tuning };
  }

  async perform(): Promise<RunResult> {
    const { explicit, symbolic } = this;
    this.start(explicit, this.runners.explicit, { leavesOut: "symbolic" });
    let winner: RunResult | undefined;
    while (!winner) {
      const endings = [explicit, symbolic].filter((side) => side.isRunning).map(({ ended }) => ended);
      await Promise.race([...endings, setTimeout(LOOK_EVERY_MS)]);
      this.steer();
      winner = this.winner()?.result;
    }
    const seconds = winner === explicit.result ? winner.seconds : this.seconds;
    this.retireSymbolic();
    explicit.abort.abort();
    await explicit.ended;
    return { ...winner, seconds };
  }

  private get seconds(): number {
    return (performance.now() - this.startedAt) / 1000;
  }

  /** The explicit side wins if it answers with less work than this. It only rises. */
  private get mark(): number {
    return this.tuning.handicap + SYMBOLIC_WORK_WEIGHT * this.symbolic.odometer.work;
  }

  /** The work that the explicit side needs at the least, to visit the states that are known to exist. */
  private get leastWork(): number {
    const { result, progress } = this.symbolic;
    return ((result ?? progress)?.states ?? 0) * this.explicit.odometer.workPerState;
  }

  private get isExplicitOutrun(): boolean {
    return !this.isSymbolicOut && this.leastWork > OUTRUN_AT * this.explicit.odometer.work;
  }

  private winner(): Side | undefined {
    const { explicit, symbolic, mark } = this;
    const isExplicitInTime = explicit.odometer.work < mark;
    if (this.isSymbolicOut || !symbolic.ended) return explicit;
    if (symbolic.overrules(explicit)) return symbolic;
    if (explicit.overrules(symbolic)) return explicit;
    if (explicit.hasAnswered && isExplicitInTime) return explicit;
    if (!symbolic.result) return undefined;
    if (!symbolic.hasAnswered) return explicit.abort.signal.aborted && !explicit.hasAnswered ? symbolic : explicit;
    const isOutOfReach = symbolic.isClear && this.leastWork > mark;
    return explicit.result || !isExplicitInTime || isOutOfReach ? symbolic : undefined;
  }

  private steer(): void {
    const { explicit, symbolic, request } = this;
    if (this.isSymbolicOut) return;
    const { work } = explicit.odometer;
    const { handicap, headStart } = this.tuning;
    const isContested = explicit.result ? explicit.hasAnswered && work >= handicap : work >= headStart;
    if (!symbolic.ended && isContested) {
      const timeoutSeconds = request.timeoutSeconds && request.timeoutSeconds - this.seconds;
      this.start(symbolic, this.runners.symbolic, { strategy: "symbolic", timeoutSeconds });
    }
    // The explicit side has given up its memory, and has nothing to tell.
    if (explicit.abort.signal.aborted && !explicit.hasAnswered) return;
    if (symbolic.result && hasOwnError(symbolic.result)) this.retireSymbolic();
    if (!explicit.isRunning) return;
    if (symbolic.result && !symbolic.hasAnswered) this.retireSymbolic();
    else if (symbolic.isRunning && isShortOfMemory(request)) this.leaveMemoryToOne();
  }

  /** Together they would both run out. */
  private leaveMemoryToOne(): void {
    if (!this.isExplicitOutrun) return this.retireSymbolic();
    this.explicit.abort.abort();
    void this.explicit.ended?.then(collectGarbage);
  }

  private retireSymbolic(): void {
    if (!this.isSymbolicOut) this.runners.endSymbolic();
    this.isSymbolicOut = true;
  }

  private start(side: Side, runner: Runner, more: Partial<RunRequest>): void {
    const { signal } = this.hooks;
    const onProgress = (progress: Progress): void => {
      side.progress = progress;
      // A thread that was ended may still have a report on its way.
      const isSymbolicShown = !this.isSymbolicOut && (this.isExplicitOutrun || !this.explicit.isRunning);
      const shown = isSymbolicShown ? this.symbolic : this.explicit;
      if (side === shown) this.hooks.onProgress?.({ ...progress, seconds: this.seconds });
    };
    const hooks = { signal: AbortSignal.any([side.abort.signal, ...(signal ? [signal] : [])]), onProgress };
    const request = { ...this.request, ...more, odometer: side.odometer.buffer };
    side.ended = runner(request, hooks).then((result) => (side.result = result));
  }
}
