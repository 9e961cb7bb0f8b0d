import { mkdirSync, readdirSync, readlinkSync } from "node:fs";
import { afterEach, expect } from "vitest";
import { project } from "../cli/project.js";

/** A project to run `confirm` in. After each test, no process and no temporary file may be left. */
export function confirmProject() {
  const here = project();
  const options = { env: { TMPDIR: here.path("tmp") } };
  mkdirSync(here.path("tmp"));

  /** The processes that work in this project's temporary folder, as every server does. */
  const servers = () =>
    readdirSync("/proc").filter((pid) => {
      try {
        return readlinkSync(`/proc/${pid}/cwd`).startsWith(here.path("tmp"));
      } catch {
        return false;
      }
    });

  afterEach(() => {
    expect(servers()).toEqual([]);
    expect(readdirSync(here.path("tmp"))).toEqual([]);
  });

  const confirm = (trace, server) => here.json(["confirm", trace, "--server", server], options);
  return { here, options, confirm, servers };
}
