/** A user's project in a temporary folder, and the real command line run in it. */
import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const MAIN = join(ROOT, "dist/src/cli/main.js");
export const LOCK = readFileSync(join(ROOT, "templates/lock.ts"), "utf8");

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "everyrun-test-")));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** The tests may themselves run under GitHub Actions, or with colours forced. */
const ENVIRONMENT = { ...process.env, GITHUB_ACTIONS: "", FORCE_COLOR: undefined, NO_COLOR: "1" };

export function project(files = {}) {
  const folder = mkdtempSync(join(scratch, "project-"));
  const write = (more) => {
    for (const [name, text] of Object.entries(more)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
  };
  write(files);

  /** Resolves when the program has ended. `child` is there meanwhile. */
  const start = (program, words, { cwd = ".", env = {} } = {}) => {
    const child = spawn(program, words, { cwd: join(folder, cwd), env: { ...ENVIRONMENT, ...env } });
    const result = { stdout: "", stderr: "", output: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        result[stream] += text;
        result.output += text;
      });
    }
    const ended = new Promise((resolve, reject) =>
      child.on("error", reject).on("close", (code, signal) => resolve({ ...result, code, signal })),
    );
    return Object.assign(ended, { child });
  };
  const wordsOf = (line) => (Array.isArray(line) ? line : line.split(" ").filter(Boolean));
  const run = (line, options?) => start(process.execPath, [MAIN, ...wordsOf(line)], options);
  const json = async (line, options?) => {
    const result = await run([...wordsOf(line), "--json"], options);
    return { ...result, ...jsonOf(result) };
  };
  return {
    folder,
    write,
    start,
    run,
    json,
    path: (name) => join(folder, name),
    read: (name) => readFileSync(join(folder, name), "utf8"),
  };
}

export function jsonOf({ stdout, stderr, code, signal }) {
  try {
    return JSON.parse(stdout);
  } catch (cause) {
    throw new Error(`No JSON. Exit code ${code}, signal ${signal}.\nstdout: ${stdout}\nstderr: ${stderr}`, { cause });
  }
}

const IMPORTS = "always, atQuiescence, cluster, defineSpec, everyStep, machine, protocol, some, sometimes";

/** A spec file. `rest` is more fields of the definition, and `top` is code before it. */
export function specText(name, model, { rest = "", top = "" } = {}) {
  return `import { ${IMPORTS} } from "everyrun";\n${top}\nexport default defineSpec({ name: "${name}", ${rest}\nmodel: ({ params, engine }) =>\n${model} });\n`;
}

/** A model that counts from 0 to `limit`, with these properties. */
export function counter(limit, properties = "fine: always(() => true)") {
  return `machine({ init: { n: 0 } }).action("add", { when: (s) => s.n < ${limit}, run(s) { s.n++; } }).properties({ ${properties} })`;
}
