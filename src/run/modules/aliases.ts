/** The `paths` and `baseUrl` of the tsconfig that governs a file. */
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import type { TsConfigResult } from "get-tsconfig";

// Most specs import only everyrun and their neighbours, and so never load these.
const require = createRequire(import.meta.url);
const tsconfigs = (): typeof import("get-tsconfig") => require("get-tsconfig");
const jsonc = (): typeof import("jsonc-parser") => require("jsonc-parser");

/** A tsconfig, and then the bases that could not be merged into it, the weightiest first. */
type Project = readonly TsConfigResult[];

/** The paths that a specifier may stand for, the likeliest first. */
export function aliasesOf(importer: string, specifier: string): string[] {
  const { createFilesMatcher, createPathsMatcher, findTsconfig } = tsconfigs();
  const nearest = findTsconfig(dirname(importer));
  const projects = nearest === undefined ? [] : projectsFrom(nearest, new Set());
  const owners = projects.filter(([own]) => createFilesMatcher(own)(importer));
  return (owners.length > 0 ? owners : projects).flatMap((project) => {
    const withPaths = project.find(({ config }) => config.compilerOptions?.paths);
    return (withPaths ? [withPaths] : project).flatMap((tsconfig) => createPathsMatcher(tsconfig)?.(specifier) ?? []);
  });
}

/** The projects that a tsconfig refers to, at any depth, and then its own. */
function projectsFrom(path: string, seen: Set<string>): Project[] {
  if (seen.has(path) || !existsSync(path)) return [];
  seen.add(path);
  const project = projectAt(path, []);
  const referred = (project[0].config.references ?? [])
    .map((reference) => resolve(dirname(path), reference.path))
    .map((target) => (target.endsWith(".json") ? target : join(target, "tsconfig.json")));
  return [...referred.flatMap((target) => projectsFrom(target, seen)), project];
}

/** What a tsconfig extends is often a development package, and may not be installed. The project's own files still count. */
function projectAt(path: string, heirs: readonly string[]): Project {
  try {
    return [{ path, config: tsconfigs().parseTsconfig(path) }];
  } catch {
    const { extends: bases = [], ...config } = { ...jsonc().parse(readFileSync(path, "utf8")) };
    const files = [bases]
      .flat()
      .map((base: string) => resolve(dirname(path), base.endsWith(".json") ? base : `${base}.json`))
      .filter((file) => existsSync(file) && !heirs.includes(file));
    return [{ path, config }, ...files.reverse().flatMap((file) => projectAt(file, [...heirs, path]))];
  }
}
