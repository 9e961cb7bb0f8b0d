/** Turns a `<spec>` argument into the files that hold specs. */
import { readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { OWN_CODE } from "../model/own-code.js";
import { suggest } from "../values/nearest.js";
import type { ModuleGraph } from "./modules/graph.js";
import { isCodeFile } from "./modules/jiti.js";
import { PACKAGE_ROOT } from "./package.js";
import { UsageError } from "./problem.js";

export interface SpecFile {
  readonly file: string;
  /** What to type for it: a shipped spec's name, or a path from the working directory. */
  readonly source: string;
  /** Compiled with the package, so it needs no loader. */
  readonly isShipped?: boolean;
  /** Absent for a file that was named. */
  readonly inFolder?: { readonly mayBeHelper: boolean };
}

const SHIPPED = fileURLToPath(new URL("../specs", OWN_CODE));

export function shippedNames(): string[] {
  return readdirSync(SHIPPED).sort();
}

export function shippedSpec(name: string): SpecFile {
  // In everyrun's own repository, both ways to name a spec must write the same reports.
  const source = process.cwd() === PACKAGE_ROOT ? `specs/${name}/index.ts` : name;
  return { file: join(SHIPPED, name, "index.js"), source, isShipped: true };
}

export async function discover(argument: string, graph: ModuleGraph): Promise<SpecFile[]> {
  const path = resolve(argument);
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isDirectory()) {
    const entries = (await import("./folder.js")).filesToImport(path, graph);
    if (entries.length > 0)
      return entries.map(({ path, mayBeHelper }) => ({ ...specFile(path), inFolder: { mayBeHelper } }));
  } else if (found) {
    if (isCodeFile(path)) return [specFile(path)];
    throw new UsageError(`${argument} is not a spec. A spec is a .ts, .mts, .js or .mjs file.`);
  }
  if (shippedNames().includes(argument)) return [shippedSpec(argument)];
  if (found) throw noSpecIn(argument);
  throw new UsageError(`There is no file, folder or shipped spec "${argument}". ${advice(argument)}`);
}

export function noSpecIn(folder: string): UsageError {
  return new UsageError(`There is no spec in ${folder}. A spec has "export default defineSpec({ ... })".`);
}

function advice(argument: string): string {
  const folder = dirname(argument);
  const entries = statSync(folder, { throwIfNoEntry: false })?.isDirectory()
    ? readdirSync(folder, { withFileTypes: true })
    : [];
  const neighbours = entries
    .filter((entry) => isCodeFile(entry.name) || entry.isDirectory())
    .filter(({ name }) => name !== "node_modules" && !name.startsWith("."))
    .map(({ name }) => join(folder, name));
  const names = folder === "." ? [...shippedNames(), ...neighbours] : neighbours;
  if (argument === "specs") return 'Name a spec, or run "everyrun init" to write a first one.';
  return names.length > 0 ? suggest(argument, names) : "Check the path.";
}

function specFile(path: string): SpecFile {
  return { file: realpathSync(path), source: relative(process.cwd(), path).replaceAll(sep, "/") };
}
