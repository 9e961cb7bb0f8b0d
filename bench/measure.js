/** Times whole processes with GNU time, which also gives their peak memory. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const MAIN = join(ROOT, "dist/src/cli/main.js");
export const scratch = mkdtempSync(join(tmpdir(), "everyrun-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function timed(command, args, { cwd = ROOT, exits = [0], env = {} } = {}) {
  const peakFile = join(scratch, "peak");
  const started = performance.now();
  const { status, stdout, stderr, error } = spawnSync("time", ["-q", "-f", "%M", "-o", peakFile, command, ...args], {
    cwd,
    env: { ...process.env, ...env },
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  const seconds = (performance.now() - started) / 1000;
  if (error) throw new Error("The benchmark needs GNU time (Debian: apt-get install time).", { cause: error });
  if (!exits.includes(status)) throw new Error(`${command} ${args.join(" ")} exited ${status}\n${stdout}${stderr}`);
  return { seconds, bytes: 1024 * Number(readFileSync(peakFile, "utf8")), stdout };
}

/** One command of the CLI, given as words. `run` is the first run in its JSON. */
export function everyrun(words, options = {}) {
  const args = [options.main ?? MAIN, ...words.split(" "), "--json", "--reports", join(scratch, "reports")];
  const measured = timed(process.execPath, args, options);
  const { runs } = JSON.parse(measured.stdout);
  return { ...measured, runs, run: runs[0] };
}

/** Runs the contenders in turn, round after round, so that a noisy moment hits all alike. Gives each one's median. */
export function inTurn(contenders, rounds) {
  const results = contenders.map(() => []);
  for (let round = 0; round < rounds; round++) contenders.forEach((contender, at) => results[at].push(contender()));
  const median = (runs, field) => runs.map((run) => run[field]).sort((a, b) => a - b)[runs.length >> 1];
  return results.map((runs) => ({ ...runs[0], seconds: median(runs, "seconds"), bytes: median(runs, "bytes") }));
}

export function expectEqual(what, actual, expected) {
  if (actual !== expected) throw new Error(`${what}: got ${actual}, expected ${expected}`);
}
