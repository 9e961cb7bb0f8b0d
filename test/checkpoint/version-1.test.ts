/**
 * version-1/kept is a checkpoint of version-1/spec.txt that an earlier release stopped at depth 5, in several
 * partitions. It is users' data: if it no longer resumes, mend the reader, and do not write it anew.
 */
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { check } from "everyrun";
import { expect, test } from "vitest";
import { project, ROOT } from "../cli/project.js";

const FIXTURE = join(ROOT, "test/checkpoint/version-1");

test("a checkpoint of format version 1 ends with the counts, verdicts and traces of a search in memory", async () => {
  const { path } = project({ "spec.ts": readFileSync(join(FIXTURE, "spec.txt"), "utf8") });
  cpSync(join(FIXTURE, "kept"), path("kept"), { recursive: true });
  const go = async (options) =>
    (await check(path("spec.ts"), { keepGoing: true, strategy: "bfs", ...options })).runs[0];
  const { states, transitions, depth, fired, properties } = await go({});
  expect(properties.map(({ verdict }) => verdict)).toEqual(["violated", "violated", "holds", "holds"]);
  const resumed = await go({ checkpoint: path("kept") });
  expect(resumed).toMatchObject({ error: undefined, checkpoint: { resumedAt: 5 }, symmetry: true });
  expect(resumed).toMatchObject({ states, transitions, depth, fired, properties });
});
