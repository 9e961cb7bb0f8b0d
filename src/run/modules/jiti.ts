/** The user's files as jiti compiles and finds them. */
import { readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { extname, normalize, sep } from "node:path";
import type { Jiti, JitiOptions, TransformOptions } from "jiti";
import { aliasesOf } from "./aliases.js";

export const CODE_EXTENSIONS = [".js", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".jsx"];

export function jitiAt(file: string, options: JitiOptions): Jiti {
  // Importing it would first have Node scan its whole bundle for exports.
  const { createJiti }: typeof import("jiti") = createRequire(import.meta.url)("jiti");
  // jiti's own interop puts a proxy around each module, which freezes live bindings. `compile` has Babel's instead.
  return createJiti(file, { extensions: CODE_EXTENSIONS, interopDefault: false, moduleCache: false, ...options });
}

/** To CommonJS, line for line and without the imports of types. The result is cached on disk. */
export function compile({ filename = "", source, async = false }: TransformOptions): string {
  const ts = /\.[cm]?tsx?$/.test(filename);
  return jitiAt(filename, {}).transform({ filename, source, ts, async, jsx: true, interopDefault: true });
}

export function readSource(file: string): string {
  return readFileSync(file, "utf8");
}

export function isCodeFile(file: string): boolean {
  return CODE_EXTENSIONS.includes(extname(file));
}

export function isInstalled(file: string): boolean {
  return normalize(file).includes(`${sep}node_modules${sep}`);
}

export function isProvided(specifier: string): boolean {
  return specifier === "everyrun" || isBuiltin(specifier);
}

/** Undefined if there is no such file. */
export function resolveImport(importer: string, specifier: string): string | undefined {
  const jiti = jitiAt(importer, { fsCache: false });
  const isBare = !specifier.startsWith(".") && !isInstalled(importer);
  for (const candidate of [...(isBare ? aliasesOf(importer, specifier) : []), specifier]) {
    try {
      return normalize(jiti.resolve(candidate));
    } catch {
      // The next candidate may be there.
    }
  }
  return undefined;
}
