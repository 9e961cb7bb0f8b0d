import { fileURLToPath, pathToFileURL } from "node:url";
import { blame, SpecError } from "../model/spec-error.js";
import { isSpec } from "../spec/define-spec.js";
import type { Spec } from "../spec/spec.js";
import { foldCase } from "../spec/names.js";
import { isObject } from "../values/plain.js";
import { discover, noSpecIn, type SpecFile } from "./discover.js";
import { specFiles } from "./live/home.js";
import { ModuleLoader } from "./modules/loader.js";
import { problemOf, UsageError } from "./problem.js";
import type { Problem } from "./result.js";

const DEFAULT_EXPORT = '"export default defineSpec({ ... })"';

/** What a file turned out to hold. */
type Contents = "specs" | "helper";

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
  const loading = new Loading();
  for (const argument of specArguments) await loading.noting(() => loading.addArgument(argument));
  return loading.finish();
}

class Loading {
  private readonly specs: LoadedSpec[] = [];
  private readonly errors: Problem[] = [];
  private readonly loader = new ModuleLoader();
  /** Specs that a file in a folder exports in some way, and that have not been met as a default export. */
  private readonly strays = new Map<Spec, SpecFile>();
  private readonly met = new Set<Spec>();

  async noting<T>(work: () => Promise<T>, file?: string): Promise<T | undefined> {
    return work().catch(async (error: unknown) => void this.errors.push(await problemOf(error, { file })));
  }

  async addArgument(argument: SpecArgument): Promise<void> {
    if (isSpec(argument)) return this.add({ spec: argument, source: argument.name });
    const path = argument instanceof URL ? fileURLToPath(argument) : argument;
    const contents: (Contents | undefined)[] = [];
    for (const from of await discover(path, this.loader.graph)) {
      contents.push(await this.noting(() => this.addFile(from), from.file));
    }
    if (contents.every((held) => held === "helper")) throw noSpecIn(path);
  }

  finish(): Loaded {
    for (const [{ name }, { file, source }] of this.strays) {
      const message = `${source} does not export a spec as its default: "${name}" would go unchecked. Give each spec a file of its own, with ${DEFAULT_EXPORT}.`;
      this.errors.push({ message, place: { file } });
    }
    return { specs: this.specs, errors: this.errors };
  }

  private async addFile(from: SpecFile): Promise<Contents> {
    const exports = await exportsOf(from, this.loader);
    const all = from.inFolder ? specsIn(exports) : [];
    for (const spec of all) if (!this.met.has(spec) && !this.strays.has(spec)) this.strays.set(spec, from);
    const spec = defaultSpecOf(exports);
    if (spec) this.add({ spec, source: from.source, from });
    if (spec || all.length > 0) return "specs";
    if (from.inFolder?.mayBeHelper) return "helper";
    throw notASpec(from);
  }

  private add(loaded: LoadedSpec): void {
    if (this.met.has(loaded.spec)) return;
    this.met.add(loaded.spec);
    if (loaded.from) specFiles.set(loaded.spec, loaded.from);
    this.strays.delete(loaded.spec);
    const { name } = loaded.spec;
    const twin = this.specs.find(({ spec }) => foldCase(spec.name) === foldCase(name));
    if (!twin) return void this.specs.push(loaded);
    const other = twin.spec.name;
    const named = other === name ? `both named "${name}"` : `named "${other}" and "${name}", alike but for case`;
    throw new UsageError(`${twin.source} and ${loaded.source} are ${named}, so their reports would clash. Rename one.`);
  }
}

/** For a thread that loads a spec which the main thread has found. */
export async function importSpec(from: SpecFile): Promise<Spec> {
  const spec = defaultSpecOf(await exportsOf(from, new ModuleLoader()));
  if (!spec) throw notASpec(from);
  specFiles.set(spec, from);
  return spec;
}

/** The same for one that may have been handed over as an object, and so be any export of its file. */
export async function importSpecNamed(from: SpecFile, name: string): Promise<Spec | undefined> {
  const exports = await exportsOf(from, new ModuleLoader());
  const named = new Set([defaultSpecOf(exports), ...specsIn(exports)].filter((spec) => spec?.name === name));
  return named.size === 1 || defaultSpecOf(exports)?.name === name ? [...named][0] : undefined;
}

async function exportsOf(from: SpecFile, loader: ModuleLoader): Promise<unknown> {
  try {
    return await (from.isShipped ? import(pathToFileURL(from.file).href) : loader.load(from.file));
  } catch (error) {
    throw blame(`Loading ${from.source}`, error);
  }
}

function defaultSpecOf(exports: unknown): Spec | undefined {
  return [isObject(exports) && "default" in exports && exports.default, exports].find(isSpec);
}

/** The specs among a module's exports, and in the lists and records that it exports. */
function specsIn(value: unknown, depth = 2): Spec[] {
  if (isSpec(value)) return [value];
  if (depth === 0 || !isObject(value)) return [];
  const parts = value instanceof Map || value instanceof Set ? [...value.values()] : Object.values(value);
  return parts.flatMap((part) => specsIn(part, depth - 1));
}

function notASpec({ source }: SpecFile): SpecError {
  return new SpecError(`${source} does not export a spec as its default. Write ${DEFAULT_EXPORT}.`);
}
