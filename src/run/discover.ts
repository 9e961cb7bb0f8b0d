/** Turns a `<spec>` argument into the files that hold specs. */
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { suggest } from "../values/nearest.js";
import { PACKAGE_ROOT } from "./package.js";
import { UsageError } from "./problem.js";

export interface SpecFile {
  readonly file: string;
  /** What to type for it: a shipped spec's name, or a path from the working directory. */
  readonly source: string;
  /** Compiled with the package, so it needs no loader. */
  readonly isShipped?: boolean;
  /** Found in a folder, with nothing in its text to say that it must be a spec. */
  readonly isGuess?: boolean;
}

const SHIPPED = fileURLToPath(new URL("../../specs", import.meta.url));
const CODE = /\.[cm]?[jt]s$/;
const EXPORTS_DEFAULT = /\bexport\s+default\b|\bexport\s*\{[^}]*\bdefault\b|\bmodule\.exports\s*=|\bexport\s*=/;
const DEFINES_SPEC = /^\uFEFF?(?:export\s+default\s+|module\.exports\s*=\s*|(?:export\s+)?const\s.*=\s*)?defineSpec\b/m;
const IMPORTS_OWN_CODE = /\b(?:from|require\()\s*["'](?:[.#~@]|everyrun)/;
const IS_TEST = /\b(?:from|require\()\s*["'](?:vitest|everyrun\/vitest|node:test|@jest\/globals)["']/;

export function shippedNames(): string[] {
  return readdirSync(SHIPPED).sort();
}

export async function discover(argument: string): Promise<SpecFile[]> {
  const path = resolve(argument);
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isDirectory()) {
    const files = await specsUnder(path);
    if (files.length > 0) return files;
  } else if (found) {
    if (CODE.test(path)) return [specFile(path)];
    throw new UsageError(`${argument} is not a spec. A spec is a .ts, .mts, .js or .mjs file.`);
  }
  if (shippedNames().includes(argument)) {
    // In everyrun's own repository, both ways to name a spec must write the same reports.
    const source = process.cwd() === PACKAGE_ROOT ? `specs/${argument}/index.ts` : argument;
    return [{ file: join(SHIPPED, argument, "index.js"), source, isShipped: true }];
  }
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
    .filter((entry) => CODE.test(entry.name) || entry.isDirectory())
    .filter(({ name }) => name !== "node_modules" && !name.startsWith("."))
    .map(({ name }) => join(folder, name));
  const names = folder === "." ? [...shippedNames(), ...neighbours] : neighbours;
  if (argument === "specs") return 'Name a spec, or run "everyrun init" to write a first one.';
  return names.length > 0 ? suggest(argument, names) : "Check the path.";
}

/**
 * Importing a file runs it, so a folder's files are first told apart by their text. One that may pass on a spec built
 * elsewhere is imported too: a spec that was silently left out would look like a pass.
 */
async function specsUnder(folder: string): Promise<SpecFile[]> {
  const { globSync } = await import("tinyglobby");
  const ignore = ["**/node_modules/**", "**/*.d.{ts,mts,cts}"];
  const files = globSync("**/*.{ts,mts,cts,js,mjs,cjs}", { cwd: folder, ignore, expandDirectories: false }).sort();
  return files.flatMap((name) => {
    const path = join(folder, name);
    // Without its zero bytes a spec in UTF-16 is recognised, and so refused by name.
    const text = readFileSync(path, "utf8").replaceAll("\0", "");
    const exportsDefault = EXPORTS_DEFAULT.test(text);
    if (!exportsDefault && (name.includes(".test.") || IS_TEST.test(text))) return [];
    if (DEFINES_SPEC.test(text)) return [specFile(path)];
    const mayBeSpec =
      exportsDefault && !name.includes(".config.") && (text.includes("defineSpec") || IMPORTS_OWN_CODE.test(text));
    return mayBeSpec ? [{ ...specFile(path), isGuess: true }] : [];
  });
}

function specFile(path: string): SpecFile {
  return { file: realpathSync(path), source: relative(process.cwd(), path).replaceAll(sep, "/") };
}
