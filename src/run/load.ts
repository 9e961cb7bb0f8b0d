import { readFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { ModuleCache } from "jiti";
import { createRequire } from "node:module";
import { blame, SpecError } from "../model/spec-error.js";
import { isSpec, type Spec } from "../spec/define-spec.js";
import { discover, noSpecIn, type SpecFile } from "./discover.js";
import { guarded } from "./guarded.js";
import { problemOf, UsageError } from "./problem.js";
import type { Problem } from "./result.js";

/** Long enough to compile a large project that a spec imports. */
const LOAD_SECONDS = 60;

/** A file, a folder, the name of a spec that ships with everyrun, or a spec itself. */
export type SpecArgument = string | URL | Spec;

export interface LoadedSpec {
  readonly spec: Spec;
  readonly source: string;
  /** Absent for a spec that was handed over as an object, which no other thread can load. */
  readonly from?: SpecFile;
}

export interface Loaded {
  readonly specs: LoadedSpec[];
  readonly errors: Problem[];
}

/** Loads all that it can: one broken spec does not keep the others from running. */
export async function loadSpecs(specArguments: readonly SpecArgument[]): Promise<Loaded> {
  const { specs, errors }: Loaded = { specs: [], errors: [] };
  const modules: ModuleCache = {};
  const add = (loaded: LoadedSpec): void => {
    const namesake = specs.find(({ spec }) => spec.name === loaded.spec.name);
    if (!namesake) specs.push(loaded);
    else if (namesake.spec !== loaded.spec) {
      const both = `${namesake.source} and ${loaded.source}`;
      throw new UsageError(`${both} are both named "${loaded.spec.name}", so their reports would clash. Rename one.`);
    }
  };
  const noting = async (work: () => Promise<void>, file?: string): Promise<void> => {
    await work().catch(async (error: unknown) => errors.push(await problemOf(error, { file })));
  };
  for (const argument of specArguments) {
    await noting(async () => {
      if (isSpec(argument)) return add({ spec: argument, source: argument.name });
      const path = argument instanceof URL ? fileURLToPath(argument) : argument;
      const files = await discover(path);
      let guessesMissed = 0;
      for (const from of files) {
        await noting(async () => {
          const spec = await importSpec(from, modules);
          if (spec) add({ spec, source: from.source, from });
          else guessesMissed++;
        }, from.file);
      }
      if (guessesMissed === files.length) throw noSpecIn(path);
    });
  }
  return { specs, errors };
}

export async function importSpec(from: SpecFile, modules: ModuleCache = {}): Promise<Spec | undefined> {
  let exported: { default?: unknown } | undefined;
  try {
    exported = await (from.isShipped ? import(pathToFileURL(from.file).href) : evaluate(from.file, modules));
  } catch (error) {
    throw blame(`Loading ${from.source}`, error);
  }
  const spec = [exported?.default, exported].find(isSpec);
  if (spec || from.isGuess) return spec;
  throw new SpecError(
    `${from.source} does not export a spec as its default. Write "export default defineSpec({ ... })".`,
  );
}

/**
 * Every module goes through jiti's own `require`, which hands it the running copy of everyrun, whichever copy is
 * installed beside it. Only a spec with a top-level `await` takes the asynchronous way, where Node imports .mjs itself.
 */
async function evaluate(filename: string, modules: ModuleCache): Promise<unknown> {
  if (Object.hasOwn(modules, filename) && modules[filename]?.loaded) return modules[filename].exports;
  // Importing it would first have Node scan its whole bundle for exports.
  const { createJiti }: typeof import("jiti") = createRequire(import.meta.url)("jiti");
  const everyrun = await import("everyrun");
  const options = { virtualModules: { everyrun }, tsconfigPaths: true, interopDefault: false, moduleCache: false };
  const source = readFileSync(filename, "utf8");
  if (source.startsWith("\uFFFD")) throw new SpecError("the file is not in UTF-8. Save it as UTF-8.");
  const attempt = (async: boolean): unknown => {
    const cache = { ...modules };
    const jiti = createJiti(filename, options);
    const exported = guarded("its top level", LOAD_SECONDS, () =>
      jiti.evalModule(source, { filename, cache, async, forceTranspile: true }),
    );
    return Promise.resolve(exported).then((done) => (Object.assign(modules, cache), done));
  };
  try {
    return attempt(false);
  } catch (error) {
    if (error instanceof SyntaxError && /\bawait\b|reserved word/.test(error.message)) return attempt(true);
    throw error;
  }
}
