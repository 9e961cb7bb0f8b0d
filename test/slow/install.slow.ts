/** Installs the package as a user would, which needs the npm registry. The git URL gives the last commit. */
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { project, ROOT } from "../cli/project.js";

const SOURCES = {
  "npm pack": async (shell) => `./${(await shell('npm pack --silent --ignore-scripts "$ROOT"')).trim()}`,
  "a git URL": async () => `git+${pathToFileURL(ROOT)}`.replace(/\/$/, ""),
};

const TESTS = `import { check } from "everyrun";
import { testSpecs } from "everyrun/vitest";
import { expect, test } from "vitest";
import lock from "./specs/lock.js";

await testSpecs();
test("a spec object", async () => expect((await check(lock, { engine: "buggy" })).status).toBe("failed"));
`;

describe.each(Object.keys(SOURCES))("installed from %s into an empty project", (source) => {
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: "nodenext" };
  const here = project({
    "package.json": '{ "type": "module" }',
    "tsconfig.json": JSON.stringify({ compilerOptions }),
    "specs.test.ts": TESTS,
  });
  const shell = async (script, exitCode = 0, env = {}) => {
    // CI skips this run's own build with --ignore-scripts, which npm hands down.
    const inherited = { ROOT, npm_config_ignore_scripts: undefined };
    const { code, stdout, output } = await here.start("sh", ["-c", script], { env: { ...inherited, ...env } });
    expect(code, `${script}\n${output}`).toBe(exitCode);
    return exitCode === 0 ? stdout : output;
  };
  beforeAll(async () => {
    const PACKAGE = await SOURCES[source](shell);
    await shell('npm install --prefer-offline --no-audit --save-dev "$PACKAGE" vitest@4 typescript@6.0', 0, {
      PACKAGE,
    });
    await shell("npx --no everyrun init");
  }, 300_000);

  test("verify passes on the starter spec", async () => {
    expect(await shell("npx --no everyrun verify")).toContain("2 as expected");
  });

  test("a shipped spec shows its bug", async () => {
    expect(await shell("npx --no -- everyrun check valkey-election --engine buggy", 1)).toContain("is violated in");
  });

  test("the types resolve", async () => {
    expect(await shell("npx --no tsc")).toBe("");
  });

  test("the vitest helper passes, and fails with the trace once the fix is undone", async () => {
    expect(await shell("npx --no vitest run")).toContain("3 passed");
    here.write({ "specs/lock.ts": here.read("specs/lock.ts").replace("{ fixed, buggy }", "{ fixed: buggy, buggy }") });
    expect(await shell("npx --no vitest run", 1)).toMatch(/fixed in slow-grant[^]*client2 receives GRANT/);
  });
});
