/** Checks small specs as each loader leaves them, since each rewrites a module's imports and scopes in its own way. */
import { pathToFileURL } from "node:url";
import * as everyrun from "everyrun";
import { beforeAll, describe, expect, test } from "vitest";
import { project, ROOT } from "../../cli/project.js";

export interface Form {
  /** The body of `model()`. */
  readonly model: string;
  readonly top?: string;
  /** The source of a module that `top` may import as "./lib.js". */
  readonly lib?: string;
  readonly gives: RegExp;
}

const NAMES = "always, check, cluster, contains, count, defineSpec, every, filter, machine, protocol, pure, some";
const BUILT = pathToFileURL(`${ROOT}dist/src/entry.js`).href;

/** A form may count its calls in `globalThis.calls`. */
async function outcomeOf(check, spec) {
  globalThis.calls = 0;
  const { runs, errors } = await check(spec, { workers: 1 });
  const error = errors[0] ?? runs[0].error;
  return error ? `error: ${error.message}` : `${runs[0].verdict} after ${globalThis.calls} calls`;
}

function filesOf(forms: Form[], from: string) {
  const files = { "package.json": '{ "type": "module" }' };
  for (const [at, { top = "", model, lib }] of forms.entries()) {
    const imports = `import { ${NAMES} } from "${from}";\n`;
    files[`${at}/spec.js`] = `${imports}${top}\nexport default defineSpec({ name: "form", model() { ${model} } });`;
    if (lib) files[`${at}/lib.js`] = imports + lib;
  }
  return files;
}

async function inProcess(forms: Form[], specOf) {
  const outcomes = [];
  for (const [at, form] of forms.entries()) outcomes.push(await outcomeOf(everyrun.check, await specOf(at, form)));
  return outcomes;
}

/** `spec` is an expression for the spec whose file is `file`. */
async function inWorker(forms: Form[], from: string, spec: string) {
  const { start } = project({
    ...filesOf(forms, from),
    "main.js": 'import { Worker } from "node:worker_threads"; new Worker(new URL("all.js", import.meta.url));',
    "all.js": `import { check } from "${BUILT}"; const outcomes = [];
      for (let at = 0; at < ${forms.length}; at++) {
        const file = "./" + at + "/spec.js";
        outcomes.push(await (${outcomeOf})(check, ${spec}));
      }
      console.log("\\n" + JSON.stringify(outcomes));`,
  });
  const { stdout, output, code } = await start(process.execPath, ["main.js"]);
  expect(code, output).toBe(0);
  return JSON.parse(stdout.trim().split("\n").at(-1));
}

const isModule = ({ top = "" }: Form) => /\b(import|export)\b/.test(top);

/** A refusal lists all the scripts of its thread, and vitest's are many. So it takes only some of the forms. */
const LOADERS = {
  "everyrun's loader": { takes: () => true, run: (forms) => inWorker(forms, "everyrun", "file") },
  Node: { takes: () => true, run: (forms) => inWorker(forms, BUILT, "(await import(file)).default") },
  vitest: {
    takes: (form, at) => isModule(form) || at % 8 === 0,
    run(forms) {
      const { path } = project(filesOf(forms, "everyrun"));
      return inProcess(forms, async (at) => (await import(path(`${at}/spec.js`))).default);
    },
  },
  "new Function": {
    takes: (form, at) => !isModule(form) && at % 8 === 4,
    run: (forms) =>
      inProcess(forms, (_, { top = "", model }) => {
        const source = `"use strict"; ${top}\nreturn defineSpec({ name: "form", model() { ${model} } });`;
        return new Function(...Object.keys(everyrun), source)(...Object.values(everyrun));
      }),
  },
};

export function testForms(forms: Record<string, Form>) {
  describe.for(Object.entries(LOADERS))("loaded by %s", ([, { takes, run }]) => {
    const taken = Object.entries(forms).filter(([, form], at) => takes(form, at));
    let outcomes;
    beforeAll(async () => void (outcomes = await run(taken.map(([, form]) => form))), 120_000);
    for (const [at, [claim, { gives }]] of taken.entries()) test(claim, () => expect(outcomes[at]).toMatch(gives));
  });
}

/** Two nodes that may each act twice. */
export function pair({ run = "me.n++;", when = "true", holds = "true", role = "", config = "", rest = "" }) {
  return `const node = protocol().role({ init: () => ({ n: 0, log: [] }), on: { PING() {} }, ${role}
      actions: { act: { budget: 2, when: (me) => ${when}, run(me, context) { const { self, send } = context; ${run} } } } });
    return cluster({ roles: { node: { ...node, count: 2 } }, ${config} })${rest}
      .properties({ claim: always((world) => ${holds}) });`;
}
