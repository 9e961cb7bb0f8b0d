import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readTrace } from "../../src/trace/file.js";
import { MAIN, project } from "../cli/project.js";

const CHECK = "check valkey-election --engine buggy --scenario ack-then-fail --property no-needless-reset --workers 1";
const TRACE = "reports/valkey-election/ack-then-fail/buggy/no-needless-reset.json";

test("a write that the system cuts short leaves no part of a file, and does not hide the verdict", async () => {
  const { folder, start } = project();
  const { code, output } = await start("sh", [
    "-c",
    'ulimit -f 1; exec "$@"',
    "sh",
    process.execPath,
    MAIN,
    ...CHECK.split(" "),
  ]);
  expect(code).toBe(2);
  expect(output).toMatch(/no-needless-reset is violated[^]*Cannot write .*file too large/);
  expect(readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())).toEqual([]);
});

test("two commands at once leave whole reports", async () => {
  const { folder, run } = project();
  expect((await Promise.all([run(CHECK), run(CHECK)])).map(({ code }) => code)).toEqual([1, 1]);
  expect((await readTrace(join(folder, TRACE))).violation.property).toBe("no-needless-reset");
  expect(readFileSync(join(folder, "reports/index.html"), "utf8")).toMatch(/<\/html>\n$/);
});

test("under GitHub Actions, --json still has standard output to itself", async () => {
  const { folder, json } = project();
  const { ok, stderr } = await json(CHECK, { env: { GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: "summary.md" } });
  expect(ok).toBe(false);
  expect(stderr).toMatch(/^::error title=valkey-election/m);
  expect(readFileSync(join(folder, "summary.md"), "utf8")).toContain("breaks no-needless-reset");
});
