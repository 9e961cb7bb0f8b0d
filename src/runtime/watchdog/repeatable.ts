import { heartbeat } from "../../model/execute.js";
import { endsWithin, takeOverrun } from "./timed.js";

/**
 * Runs work that can be begun again, and throws a `SpecError` if it gets stuck. Running out of time proves nothing,
 * since the process may have been stopped or the work may be long. So it is repeated, and is stuck only if it gets no
 * further, or if it burned that time without calling one rule.
 */
export function runRepeatable<Result>(what: string, seconds: number, work: () => Result): Result {
  const results: Result[] = [];
  for (let allowed = seconds, beatsBefore = -1; ;) {
    const [start, cpuAtStart] = [heartbeat[0], process.cpuUsage()];
    if (endsWithin(allowed, () => results.push(work()))) return results[0];
    const beats = (heartbeat[0] - start) >>> 0;
    const overrun = takeOverrun(seconds, what);
    const { user, system } = process.cpuUsage(cpuAtStart);
    const wasBusy = (user + system) / 1e6 > seconds / 2;
    if (beats === beatsBefore || (beats === 0 && wasBusy)) throw overrun;
    // Given the same time again, steady work could get exactly as far.
    if (beats > 0) allowed *= 2;
    beatsBefore = beats;
  }
}
