/**
 * version-1/kept has a checkpoint for each engine of version-1/spec.txt, which an earlier release stopped at depth 5.
 * They are users' data: if one no longer resumes, mend the reader, and do not write it anew.
 */
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { check } from "everyrun";
import { expect, test } from "vitest";
import { project, ROOT } from "../cli/project.js";

const FIXTURE = join(ROOT, "test/checkpoint/version-1");

function checkerOf(engine) {
  const { path } = project({ "spec.ts": readFileSync(join(FIXTURE, "spec.txt"), "utf8") });
  cpSync(join(FIXTURE, "kept", engine), path("kept"), { recursive: true });
  return async (folder) => {
    const checkpoint = folder && path(folder);
    return (await check(path("spec.ts"), { engine, checkpoint, keepGoing: true, strategy: "bfs", workers: 1 })).runs[0];
  };
}

test.each([
  ["likes", ["violated", "violated", "holds", "holds"]],
  ["shapes", ["violated"]],
  ["timed", ["violated"]],
  ["calls", ["holds"]],
  ["histories", ["violated", "holds"]],
])(
  "format version 1 ends with the counts, verdicts and traces of a search from the start: %s",
  async (engine, verdicts) => {
    const go = checkerOf(engine);
    // In memory a timed cluster skips the classes that lie inside others.
    const { states, transitions, depth, fired, properties } = await go(engine === "timed" ? "new" : undefined);
    expect(properties.map(({ verdict }) => verdict)).toEqual(verdicts);
    const resumed = await go("kept");
    expect(resumed).toMatchObject({ error: undefined, checkpoint: { resumedAt: 5 } });
    expect(resumed).toMatchObject({ states, transitions, depth, fired, properties });
  },
);

test("a constant that has changed together with the release is noticed", async () => {
  process.env.MOST = "1";
  const { error } = await checkerOf("likes")("kept").finally(() => delete process.env.MOST);
  expect(error.message).toContain("most has changed");
});
