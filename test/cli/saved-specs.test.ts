import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { counter, project, ROOT, specText } from "./project.js";

const NAMES = "{ always, count, defineSpec, machine }";
/** The list changes shape, which only the running copy of everyrun can tell its own search. */
const MODEL = `machine({ init: { list: [0] } })
  .action("add", { when: (s) => s.list.length < LIMIT, run(s) { s.list.push(1); } })
  .properties({ short: always((s) => count(s.list, () => true) < 3) })`;
const definition = (name, model = MODEL) => `defineSpec({ name: "${name}", model: () => ${model} })`;
const esm = (name, top = "const LIMIT = 4;") =>
  `import ${NAMES} from "everyrun";\n${top}\nexport default ${definition(name)};\n`;
const LIMIT = "export const LIMIT = 4;";

const WAYS = {
  ts: { "a.ts": esm("ts", "const LIMIT: number = 4;") },
  mts: { "a.mts": esm("mts") },
  js: { "a.js": esm("js") },
  mjs: { "a.mjs": esm("mjs") },
  require: {
    "a.cjs": `const ${NAMES} = require("everyrun");\nconst LIMIT = 4;\nmodule.exports = ${definition("require")};`,
  },
  "no-extension": { "a.ts": esm("no-extension", 'import { LIMIT } from "./limit";'), "limit.ts": LIMIT },
  "js-extension": { "a.ts": esm("js-extension", 'import { LIMIT } from "./limit.js";'), "limit.ts": LIMIT },
  "ts-extension": { "a.ts": esm("ts-extension", 'import { LIMIT } from "./limit.ts";'), "limit.ts": LIMIT },
  "js-neighbour": {
    "a.js": `import { defineSpec } from "everyrun";\nimport { build } from "./model.mjs";\nexport default ${definition("js-neighbour", "build(4)")};`,
    "model.mjs": `import ${NAMES} from "everyrun";\nexport const build = (LIMIT) => ${MODEL};`,
  },
  paths: {
    "a.ts": esm("paths", 'import { LIMIT } from "@app/limit";'),
    "tsconfig.json": '{\n  // with a comment\n  "compilerOptions": { "paths": { "@app/*": ["./lib/*"] }, },\n}',
    "lib/limit.ts": LIMIT,
  },
  json: {
    "a.ts": esm("json", 'import sizes from "./limit.json" with { type: "json" };\nconst LIMIT = sizes.limit;'),
    "limit.json": '{ "limit": 4 }',
  },
  enum: {
    "a.ts": esm("enum", "enum Size { Large = 4 }\nconst enum Other { Zero }\nconst LIMIT = Size.Large + Other.Zero;"),
  },
  crlf: { "a.ts": esm("crlf").replaceAll("\n", "\r\n") },
  bom: { "a.ts": `\uFEFF${esm("bom")}` },
  accents: { "mes spécs (1) #%/é [a].ts": esm("accents") },
  await: { "a.mjs": esm("await", "const LIMIT = await Promise.resolve(4);") },
  "passed-on": { "index.ts": 'export { default } from "./spec.js";', "spec.ts": esm("passed-on") },
  factory: {
    "a.ts": 'import { make } from "./make.js";\nexport default make(4);',
    "make.ts": `import ${NAMES} from "everyrun";\nexport function make(LIMIT) {\n  return ${definition("factory")};\n}`,
  },
  "beside-others": {
    "index.ts": esm("beside-others"),
    "README.md": "export default defineSpec(",
    "seed.ts": "process.exit(9);",
    "tool.js": 'throw new Error("imported"); export default 1;',
    "types.d.ts": 'import "everyrun"; export default interface X {}',
    "lock.spec.ts": 'import { test } from "vitest";\nconst spec = defineSpec({});',
    "node_modules/other/index.js": "export default defineSpec({});",
  },
};

describe.each(["commonjs", "module"])("in a %s project with its own copies of everyrun and immer", (type) => {
  const files = Object.entries(WAYS).flatMap(([way, files]) =>
    Object.entries(files).map(([name, text]) => [`specs/${way}/${name}`, text]),
  );
  const here = project({
    ...Object.fromEntries(files),
    "package.json": JSON.stringify({ type }),
    "elsewhere/.keep": "",
  });
  for (const part of ["package.json", "dist/src"])
    cpSync(join(ROOT, part), here.path(`node_modules/everyrun/${part}`), { recursive: true });
  cpSync(join(ROOT, "node_modules/immer"), here.path("node_modules/immer"), { recursive: true, dereference: true });
  symlinkSync(join(ROOT, "node_modules/leven"), here.path("node_modules/leven"));
  let result;
  beforeAll(
    async () => void (result = await here.json("check ../specs --keep-going --workers 1", { cwd: "elsewhere" })),
    120_000,
  );

  test.each(Object.keys(WAYS))("a spec saved this way gives the same result from another folder: %s", (way) => {
    expect(result.error).toBeUndefined();
    expect(result.runs.filter((run) => run.spec === way)).toMatchObject([
      { states: 4, transitions: 3, properties: [{ verdict: "violated", trace: { steps: 2 } }] },
    ]);
  });
});

test("a spec that is not the default export is refused, not left out", async () => {
  const here = project({
    "specs/a.ts": specText("a", counter(1)),
    "specs/b.ts": specText("b", counter(1)).replace("export default", "export const b ="),
  });
  expect(await here.json("verify")).toMatchObject({
    code: 2,
    error: expect.stringMatching(/b\.ts.*export default/),
    runs: [{ spec: "a" }],
  });
});

test("two specs of one name are refused, and one spec named twice runs once", async () => {
  const here = project({ "specs/a.ts": specText("same", counter(1)), "b.ts": specText("same", counter(2)) });
  expect(await here.json("verify specs specs/a.ts b.ts")).toMatchObject({
    code: 2,
    error: expect.stringMatching(/^[^\n]*both named "same"[^\n]*$/),
    runs: [{ states: 2 }],
  });
});

test("a spec saved as UTF-16 is refused, not left out", async () => {
  const here = project({
    "specs/a.ts": specText("a", counter(1)),
    "specs/b.ts": Buffer.from(`\uFEFF${specText("b", counter(1))}`, "utf16le"),
  });
  expect(await here.json("verify")).toMatchObject({ code: 2, error: expect.stringMatching(/b\.ts.*Save it as UTF-8/) });
});
