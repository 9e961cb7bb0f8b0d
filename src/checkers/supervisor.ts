/** Runs any checker: in slices, under the limits and the watchdog, and again from the start when it has to be. */
import { Reshape, WITHOUT_REACTIONS } from "../model/slots.js";
import { SpecError } from "../model/spec-error.js";
import type { Model, System } from "../model/system.js";
import { watchedOnce } from "../model/variants.js";
import { LimitReached, Watch } from "../runtime/limits.js";
import { runInSlices } from "../runtime/slices.js";
import { SliceLost } from "../runtime/watchdog/timed.js";
import { Watchdog } from "../runtime/watchdog/watchdog.js";
import { OrbitTooLarge } from "../tables/index.js";
import type { Checker, CheckerOptions, CheckerResult, Failure, Finding, StopReason, Usage } from "./checker.js";
import { Lessons } from "./lessons.js";
import { AuditCutShort, audited, withMessagesInPlace } from "./obsolete-messages.js";
import { newMeter, profileOf } from "./profiling.js";
import { DEFAULT_TUNING, type Tuning } from "./tuning.js";

type Ending = Pick<CheckerResult, "stoppedBy" | "failure">;

/** Rejects with a `SpecError` only if the model cannot be lowered. */
export function supervise<Figures, Details>(
  model: Model,
  options: CheckerOptions<Figures>,
  strategy: (system: System, tuning: Tuning) => Checker<Figures, Details>,
  lessons = new Lessons(),
): Promise<CheckerResult & Figures & Details> {
  const watch = new Watch(options);
  const tuning = { ...DEFAULT_TUNING, ...options.tuning };
  const watchdog = new Watchdog(tuning.handlerSeconds);
  const { flattenExcept, doubts } = lessons;
  const meter = options.profile ? newMeter() : undefined;
  let hasReactions = false;
  const watched = watchedOnce(model);
  const attempt = async (): Promise<CheckerResult & Figures & Details> => {
    const checkpoint = (): void => {
      const reason = watch.reasonToStop();
      if (reason && !checker.isBuildingCounterexample) throw new LimitReached(reason);
    };
    const { keepsSymmetry } = lessons;
    const lowered = watched.lower({ properties: options.properties, flattenExcept, doubts });
    const system = { ...lowered, meter, checkpoint };
    hasReactions =
      tuning.reactions && system.kind === "cluster" && !(keepsSymmetry && flattenExcept.includes(WITHOUT_REACTIONS));
    const checker = strategy(keepsSymmetry ? system : { ...system, symmetric: [] }, {
      ...tuning,
      reactions: hasReactions,
    });
    const supervision = new Supervision(system, checker, watch, watchdog, options.onProgress);
    // Before a restart too, or the next attempt would take what this one changed outside the state as given.
    const result = await supervision.conclude().finally(() => system.watch?.finish());
    const whole = (): System => model.lower({ properties: options.properties });
    const retold = system.dropping && withMessagesInPlace(result, lowered, system.dropping, whole(), doubts);
    return { ...result, ...retold, ...(await profileOf(system, checker, result.stoppedBy)) };
  };
  const restart = (error: unknown): Promise<CheckerResult & Figures & Details> => {
    // Some part of the state turned out to need a single slot or its order, or a drop or symmetry is in doubt.
    if (error instanceof Reshape) flattenExcept.push(error.path);
    else if (error instanceof OrbitTooLarge && hasReactions) flattenExcept.push(WITHOUT_REACTIONS);
    else if (error instanceof OrbitTooLarge) lessons.keepsSymmetry = false;
    else if (!(error instanceof SliceLost)) throw error;
    return attempt().catch(restart);
  };
  return attempt()
    .catch(restart)
    .finally(() => watchdog.dispose());
}

class Supervision<Figures, Details> {
  private limit: StopReason | undefined;
  private isUnaudited = false;

  constructor(
    private readonly system: System,
    private readonly checker: Checker<Figures, Details>,
    private readonly watch: Watch,
    private readonly watchdog: Watchdog,
    private readonly onProgress: CheckerOptions<Figures>["onProgress"],
  ) {}

  async conclude(): Promise<Omit<CheckerResult, "growing"> & Figures & Details> {
    const { checker } = this;
    const ending = await this.run().finally(() => checker.dispose?.());
    const result = checker.result();
    const failure = ending.failure ?? result.failure;
    const stoppedBy = failure ? "error" : ending.stoppedBy;
    const findings = result.findings.map((finding): Finding =>
      this.isUnaudited ? { name: finding.name, verdict: "undecided" } : finding,
    );
    return { ...this.progress(), ...result, findings, coverage: checker.coverage, stoppedBy, failure };
  }

  private async run(): Promise<Ending> {
    const { checker, watchdog } = this;
    try {
      // A cache that a slice was filling when it was ended would be taken as full.
      await watchdog.run(() => this.system.watch?.writesOutside() && watchdog.bePatient());
      const end = await runInSlices(audited(checker.run(), this.system, this.watch), watchdog, () => this.shouldStop());
      if (end) return { stoppedBy: end.value };
      if (checker.salvage && !checker.isBuildingCounterexample)
        await runInSlices(checker.salvage(), watchdog, () => this.watch.isOutOfGrace());
      return { stoppedBy: this.limit };
    } catch (error) {
      this.isUnaudited = error instanceof AuditCutShort;
      if (error instanceof LimitReached) return { stoppedBy: error.reason };
      if (!(error instanceof SpecError)) throw error;
      return { stoppedBy: "error", failure: { error, route: await this.routeToFault() } };
    }
  }

  /** The fault stands without its route, which the same broken code may well keep from being found. */
  private async routeToFault(): Promise<Failure["route"]> {
    const task = this.checker.routeToFault?.();
    if (!task) return undefined;
    const end = await runInSlices(task, this.watchdog, () => this.watch.isOutOfGrace()).catch(() => undefined);
    return end?.value;
  }

  private shouldStop(): boolean {
    const { checker, watch } = this;
    this.limit = watch.reasonToStop() ?? (checker.isFull ? "max-memory" : undefined);
    if (watch.isMemoryShort) checker.economize?.();
    if (this.onProgress && watch.isTimeToReport()) this.onProgress(this.progress());
    return this.limit !== undefined && (!checker.isBuildingCounterexample || watch.isOutOfGrace());
  }

  private progress(): Figures & Usage {
    return { ...this.checker.progress(), seconds: this.watch.seconds, memoryBytes: this.watch.memoryBytes };
  }
}
