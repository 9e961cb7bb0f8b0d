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
const BUILT = pathToFileURL(`${ROOT}dist/src/index.js`).href;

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

async function inTurn(forms: Form[], specOf) {
  const outcomes = [];
  for (const [at, form] of forms.entries()) {
    const spec = await specOf(at, form);
    outcomes.push(spec && (await outcomeOf(everyrun.check, spec)));
  }
  return outcomes;
}

const LOADERS = {
  "everyrun's loader"(forms) {
    const { path } = project(filesOf(forms, "everyrun"));
    return inTurn(forms, (at) => path(`${at}/spec.js`));
  },
  vitest(forms) {
    const { path } = project(filesOf(forms, "everyrun"));
    return inTurn(forms, async (at) => (await import(path(`${at}/spec.js`))).default);
  },
  "new Function": (forms) =>
    inTurn(forms, (_, { top = "", model }) => {
      if (/\b(import|export)\b/.test(top)) return undefined;
      const source = `"use strict"; ${top}\nreturn defineSpec({ name: "form", model() { ${model} } });`;
      return new Function(...Object.keys(everyrun), source)(...Object.values(everyrun));
    }),
  async "Node, in a worker thread"(forms) {
    const { start } = project({
      ...filesOf(forms, BUILT),
      "main.js": 'import { Worker } from "node:worker_threads"; new Worker(new URL("all.js", import.meta.url));',
      "all.js": `import { check } from "${BUILT}"; const outcomes = [];
        for (let at = 0; at < ${forms.length}; at++)
          outcomes.push(await (${outcomeOf})(check, (await import("./" + at + "/spec.js")).default));
        console.log("\\n" + JSON.stringify(outcomes));`,
    });
    const { stdout, output, code } = await start(process.execPath, ["main.js"]);
    expect(code, output).toBe(0);
    return JSON.parse(stdout.trim().split("\n").at(-1));
  },
};

export function testForms(forms: Record<string, Form>) {
  describe.for(Object.keys(LOADERS))("loaded by %s", (loader) => {
    let outcomes;
    beforeAll(async () => void (outcomes = await LOADERS[loader](Object.values(forms))), 120_000);
    for (const [at, [claim, { top = "", gives }]] of Object.entries(forms).entries()) {
      if (loader === "new Function" && /\b(import|export)\b/.test(top)) continue;
      test(claim, () => expect(outcomes[at]).toMatch(gives));
    }
  });
}

/** Two nodes that may each act twice. */
export function pair({ run = "me.n++;", when = "true", holds = "true", role = "", config = "", rest = "" }) {
  return `const node = protocol().role({ init: () => ({ n: 0, log: [] }), on: { PING() {} }, ${role}
      actions: { act: { budget: 2, when: (me) => ${when}, run(me, context) { const { self, send } = context; ${run} } } } });
    return cluster({ roles: { node: { ...node, count: 2 } }, ${config} })${rest}
      .properties({ claim: always((world) => ${holds}) });`;
}
