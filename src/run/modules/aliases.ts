/** The `paths` and `baseUrl` of the tsconfig that governs a file. */
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import type { TsConfigResult } from "get-tsconfig";

// Most specs import only everyrun and their neighbours, and so never load these.
const require = createRequire(import.meta.url);
const tsconfigs = (): typeof import("get-tsconfig") => require("get-tsconfig");
const jsonc = (): typeof import("jsonc-parser") => require("jsonc-parser");

/** The paths that a specifier may stand for, the likeliest first. */
export function aliasesOf(importer: string, specifier: string): string[] {
  const { createFilesMatcher, createPathsMatcher, findTsconfig } = tsconfigs();
  const nearest = findTsconfig(dirname(importer));
  const projects = nearest === undefined ? [] : projectsFrom(nearest, new Set());
  const owners = projects.filter((project) => createFilesMatcher(project)(importer));
  return (owners.length > 0 ? owners : projects).flatMap((project) => createPathsMatcher(project)?.(specifier) ?? []);
}

/** The projects that a tsconfig refers to, at any depth, and then its own. */
function projectsFrom(path: string, seen: Set<string>): TsConfigResult[] {
  if (seen.has(path) || !existsSync(path)) return [];
  seen.add(path);
  const config = configAt(path);
  const referred = (config.references ?? [])
    .map((reference) => resolve(dirname(path), reference.path))
    .map((target) => (target.endsWith(".json") ? target : join(target, "tsconfig.json")));
  return [...referred.flatMap((target) => projectsFrom(target, seen)), { path, config }];
}

/** What a tsconfig extends is often a development package, and may not be installed. Its own settings still count. */
function configAt(path: string): TsConfigResult["config"] {
  try {
    return tsconfigs().parseTsconfig(path);
  } catch {
    const own = { ...jsonc().parse(readFileSync(path, "utf8")) };
    delete own.extends;
    return own;
  }
}
