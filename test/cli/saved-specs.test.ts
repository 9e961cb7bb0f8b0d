import { cpSync, readdirSync, symlinkSync } from "node:fs";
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
  "await-in-ts": {
    "a.ts": esm(
      "await-in-ts",
      'import { setImmediate } from "node:timers/promises";\nconst LIMIT = await setImmediate(4);',
    ),
  },
  "await-in-neighbour": {
    "a.ts": `import { defineSpec } from "everyrun";\nimport { build } from "./model.mjs";\nexport default ${definition("await-in-neighbour", "build()")};`,
    "model.mjs": `import ${NAMES} from "everyrun";\nimport { LIMIT } from "./limit.mjs";\nexport const build = () => ${MODEL};`,
    "limit.mjs": 'import assert from "node:assert";\nexport let LIMIT;\nfor await (LIMIT of [4]) assert(LIMIT);',
  },
  "awaited-import": {
    "a.ts": `import { defineSpec } from "everyrun";\nconst { default: build } = await import("./model.mjs");\nexport default ${definition("awaited-import", "build(4)")};`,
    "model.mjs": `import ${NAMES} from "everyrun";\nexport default (LIMIT) => ${MODEL};`,
  },
  "await-in-package": {
    "a.ts": esm("await-in-package", 'import { LIMIT } from "./limit.js";'),
    "limit.ts": 'export { default as LIMIT } from "slow";',
    "node_modules/slow/package.json": '{ "type": "module", "main": "index.js" }',
    "node_modules/slow/index.js": "export default await 4;",
  },
  "cjs-neighbour": {
    "a.ts": `import { defineSpec } from "everyrun";\nimport build from "./model.cjs";\nexport default ${definition("cjs-neighbour", "build(4)")};`,
    "model.cjs": `const ${NAMES} = require("everyrun");\nmodule.exports = (LIMIT) => ${MODEL};`,
  },
  ...Object.fromEntries(
    ["", "await "].map((wait) => {
      const name = `${wait}default-imports`;
      const imports =
        'import assert from "node:assert";\nimport one from "./one.cjs";\nimport old, { two } from "old";';
      const files = {
        "a.ts": esm(name, `${imports}\nassert.ok(true);\nconst LIMIT = ${wait}one + old() + two;`),
        "one.cjs": "if (!module) return;\nmodule.exports = 1;",
        "node_modules/old/index.js": "module.exports = Object.assign(() => 1, { two: 2 });",
      };
      return [name, files];
    }),
  ),
  ...Object.fromEntries(
    ["", "await "].map((wait) => {
      const name = `${wait}built-packages`;
      const imports = 'import built from "built";\nimport own from "./dist/own.cjs";\nimport dual from "dual";';
      const built = 'Object.defineProperty(exports, "__esModule", { value: true });\nexports.one = 1;';
      const files = {
        "a.ts": esm(name, `${imports}\nconst LIMIT = ${wait}built.one + own.one + dual;`),
        "dist/own.cjs": built,
        "node_modules/built/index.js": built,
        "node_modules/dual/package.json": '{ "exports": { "import": "./a.mjs", "require": "./a.cjs" } }',
        "node_modules/dual/a.mjs": "export default 2;",
        "node_modules/dual/a.cjs": "exports.default = 2;",
      };
      return [name, files];
    }),
  ),
  "live-binding": {
    "a.ts": esm("live-binding", 'import { LIMIT, raise } from "./limit.js";\nraise(LIMIT);'),
    "limit.ts": "export let LIMIT = 2;\nexport const raise = (by) => (LIMIT += by);",
  },
  "missing-base": {
    "a.ts": esm("missing-base", 'import { LIMIT } from "@app/limit";'),
    "tsconfig.json": '{ "extends": "@tsconfig/absent", "compilerOptions": { "paths": { "@app/*": ["./lib/*"] }, } }',
    "lib/limit.ts": LIMIT,
  },
  "missing-base-of-base": {
    "app/a.ts": esm("missing-base-of-base", 'import { LIMIT } from "@app/limit.js";'),
    "app/tsconfig.json": '{ "extends": ["../base", "./tsconfig.json"] }',
    "base.json": '{ "extends": "@tsconfig/absent", "compilerOptions": { "paths": { "@app/*": ["./lib/*"] } } }',
    "lib/limit.ts": LIMIT,
  },
  references: {
    "src/a.ts": esm("references", 'import { LIMIT } from "@app/limit";'),
    "tsconfig.json": '{ "files": [], "references": [{ "path": "./tools.json" }, { "path": "./app.json" }] }',
    "tools.json": '{ "include": ["tools"], "compilerOptions": { "paths": { "@app/*": ["./tools/*"] } } }',
    "app.json": '{ "include": ["src"], "compilerOptions": { "paths": { "@app/*": ["./lib/*"] } } }',
    "tools/limit.ts": "export const LIMIT = 9;",
    "lib/limit.ts": LIMIT,
  },
  tsx: { "a.tsx": esm("tsx", "const LIMIT: number = 4;\nexport const view = () => <b />;") },
  "packaged-factory": {
    "a.ts": 'import { make } from "kit";\nexport default make(4);',
    "node_modules/kit/package.json": '{ "type": "module", "peerDependencies": { "everyrun": "*" } }',
    "node_modules/kit/index.js": `import ${NAMES} from "everyrun";\nexport const make = (LIMIT) => ${definition("packaged-factory")};`,
  },
  driven: {
    "index.ts": esm("driven", "export const LIMIT = 4;").replace(
      "model:",
      'driver: () => import("./driver.js"), model:',
    ),
    "driver.ts": 'import { LIMIT } from "./index.js";\nimport Link from "./link.js";\nexport default new Link(LIMIT);',
    "link.ts": 'import { open } from "absent";\nimport { model } from "./model.js";\nexport default open(model);',
    "model.ts": 'import { machine } from "everyrun";\nexport const model = machine;',
  },
  "awaited-beside-a-driver": {
    "a.ts": 'import { make } from "./make.js";\nexport default make(4);',
    "make.ts": `import ${NAMES} from "everyrun";\nexport const make = (LIMIT) => ${definition("awaited-beside-a-driver")};`,
    "b.ts": esm("awaiting", 'const LIMIT = 4;\nawait import("./a.js");').replace(
      "model:",
      'driver: () => import("./driver.js"), model:',
    ),
    "driver.ts": 'import "absent";\nimport { make } from "./make.js";\nexport default make;',
  },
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
    "lock.spec.ts": 'import { test } from "vitest";\ntest("", () => defineSpec({}));',
    "globals.spec.ts": 'describe("", () => defineSpec({}));',
    "script.ts": 'import { check } from "everyrun";\nimport spec from "./index.js";\nprocess.exit(await check(spec));',
    "all.ts": 'import spec from "./index.js";\nexport default [spec];',
    "unused.ts": 'import { machine } from "everyrun";\nexport const build = () => machine({ init: {} });',
    "vitest.config.ts": 'import { defineConfig } from "absent";\nexport default defineConfig({});',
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

describe("a spec that a folder cannot check is refused, not left out", () => {
  const IMPORT = `import ${NAMES} from "everyrun";\nconst LIMIT = 4;\n`;
  const FORMS = {
    named: `${IMPORT}export const spec = ${definition("named")};`,
    "named-from-factory": `${IMPORT}const make = () => {\n  return ${definition("made")};\n};\nexport const spec = make();`,
    "named-from-neighbour": 'import make from "./factory.js";\nexport const spec = make("neighbour");',
    "bare-definition": `import { always, machine } from "everyrun";\nexport default { name: "bare", model: () => ${counter(1)} };`,
    function: `${IMPORT}export default () => ${definition("function")};`,
    second: `${esm("first")}export const other = ${definition("second")};`,
    listed: 'import make from "./factory.js";\nexport default make("head");\nexport const more = [make("tail")];',
    unexported: `${IMPORT}${definition("unexported")};`,
    renamed: `import { defineSpec as spec } from "everyrun";\nexport const it = spec({ name: "renamed", model() {} });`,
    "lost-factory": 'import make from "./gone.js";\nexport default make();',
    "syntax-error": 'import make from "./factory.js";\nexport default make(;',
  };
  const here = project({
    ...Object.fromEntries(Object.entries(FORMS).map(([form, text]) => [`specs/${form}.ts`, text])),
    "specs/factory.ts": `${IMPORT}export default (name) => defineSpec({ name, model: () => ${MODEL} });`,
  });
  let result;
  beforeAll(async () => void (result = await here.json("verify")), 120_000);

  test.each(Object.keys(FORMS))("%s", (form) => {
    expect(result.code).toBe(2);
    expect(result.error).toContain(`specs/${form}.ts`);
  });

  test("while the other specs run, and the factory is no error", () => {
    expect(result.runs.map(({ spec }) => spec)).toEqual(["head", "first"]);
    expect(result.error).not.toContain("specs/factory.ts");
  });
});

test("a copy of the shipped specs loads without the packages that their drivers need", async () => {
  const here = project();
  cpSync(join(ROOT, "specs"), here.path("specs"), { recursive: true });
  const { code, specs } = await here.json("list");
  expect({ code, count: specs.length }).toEqual({ code: 0, count: readdirSync(join(ROOT, "specs")).length });
});

test("names that differ only in case are refused", async () => {
  const here = project({
    "specs/a.ts": specText("twin", counter(1)),
    "specs/b.ts": specText("Twin", counter(1)),
    "specs/c.ts": specText("c", counter(1), { rest: "engines: { fixed: 1, Fixed: 2 }," }),
    "specs/d.ts": specText("d", counter(1), { rest: "scenarios: { calm: {}, CALM: {} }," }),
    "specs/e.ts": specText("e", counter(1, "safe: always(() => false), Safe: always(() => true)")),
  });
  const { code, error } = await here.json("verify");
  expect(code).toBe(2);
  for (const name of ["Twin", "Fixed", "CALM", "Safe"]) expect(error).toMatch(new RegExp(`"${name}".* case`));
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
