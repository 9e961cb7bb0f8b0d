/**
 * Follows each page of the manual from top to bottom, in a project of its own.
 * - A block marked `file=path` is written there, or if it is a `diff`, applied. TypeScript is type-checked.
 * - In a `console` block each `$` line is run. It exits 0 unless it ends in `# exits N`, and prints the lines under it
 *   in that order. Times are ignored, and `...` stands for anything.
 */
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { LOCK, MAIN, project, ROOT } from "../cli/project.js";

const here = project({ "package.json": '{ "type": "module" }' });
mkdirSync(here.path("node_modules"));
symlinkSync(ROOT, here.path("node_modules/everyrun"));
for (const name of ["vitest", "@types", "p-retry", "p-timeout"])
  symlinkSync(join(ROOT, "node_modules", name), here.path(`node_modules/${name}`));

const pages = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)]
  .filter((page) => page.endsWith(".md") && existsSync(join(ROOT, page)))
  .map((page) => ({ page, blocks: blocksOf(readFileSync(join(ROOT, page), "utf8")) }))
  .filter(({ blocks }) => blocks.length > 0);
const written = new Set();

function blocksOf(markdown) {
  return Array.from(markdown.matchAll(/^```(\w*)(?: file=(\S+))?\n([^]*?)^```$/gm))
    .map(([, language, file, text]) => ({ language, file, text }))
    .filter(({ language, file }) => file || language === "console");
}

function patched(original, diff) {
  const without = (sign) => diff.replace(new RegExp(`^[${sign}].*\n`, "gm"), "").replace(/^[-+ ]/gm, "");
  expect(original).toContain(without("+"));
  return original.replace(without("+"), () => without("-"));
}

async function follow(transcript, cwd) {
  for (const entry of transcript.split(/^\$ /m).slice(1)) {
    const [command, ...shown] = entry.trimEnd().split("\n");
    const script = command.replaceAll("npx everyrun", 'node "$MAIN"').replaceAll("npx vitest", 'node "$VITEST_MAIN"');
    const env = { MAIN, VITEST_MAIN: join(ROOT, "node_modules/vitest/vitest.mjs") };
    const { code, output } = await here.start("sh", ["-c", `exec 2>&1; ${script}`], { cwd, env });
    expect(code, `${command}\n${output}`).toBe(Number(/# exits (\d)$/.exec(command)?.[1] ?? 0));
    const timeless = (text) => text.replace(/[\d.]+ ?m?s\b/g, "TIME");
    let rest = timeless(output);
    for (const piece of shown.flatMap((line) => timeless(line).split("...")).map((piece) => piece.trim())) {
      expect(rest, command).toContain(piece);
      rest = rest.slice(rest.indexOf(piece) + piece.length);
    }
  }
}

test.each(pages)("the examples in $page do what it says", async ({ page, blocks }) => {
  here.write({ [`${page}/package.json`]: '{ "type": "module" }' });
  const hasOwnSpecs = blocks.some(({ file, text }) => file?.startsWith("specs/") || text.includes("everyrun init"));
  for (const folder of hasOwnSpecs ? [] : ["specs", "examples"]) {
    cpSync(join(ROOT, folder), here.path(`${page}/${folder}`), { recursive: true });
  }
  for (const { language, file, text } of blocks) {
    const path = `${page}/${file}`;
    if (!file) await follow(text, page);
    else here.write({ [path]: language === "diff" ? patched(here.read(path), text) : text });
    if (/\.m?ts$/.test(file)) written.add(path);
  }
});

test("the TypeScript in the manual and in the starter spec compiles under strict rules", async () => {
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: "nodenext", types: ["node"] };
  cpSync(join(ROOT, "templates/lock.ts"), here.path("lock.ts"));
  // `npm init` makes a CommonJS project, where the starter spec and the test of specs must compile too.
  const fresh = { "fresh/lock.ts": LOCK, "fresh/specs.test.mts": here.read("docs/api.md/specs.test.mts") };
  const files = ["lock.ts", ...written, ...Object.keys(fresh)];
  here.write({ ...fresh, "fresh/package.json": '{ "type": "commonjs" }' });
  here.write({ "tsconfig.json": JSON.stringify({ compilerOptions, files }) });
  const compiler = join(ROOT, "node_modules/typescript/bin/tsc");
  expect(await here.start(process.execPath, [compiler])).toMatchObject({ code: 0, output: "" });
});
