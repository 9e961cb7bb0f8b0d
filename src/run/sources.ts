/** What a spec is made of, for a checkpoint or a worker to tell that it has the same one. */
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative, sep } from "node:path";
import { fingerprintOf } from "../checkers/partitioned/identity.js";
import type { SpecFile } from "./discover.js";
import type { ModuleGraph, ModuleNode } from "./modules/graph.js";

const PACKAGE_FOLDER = /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

/** By path from the spec's folder, so that a checkout may move; and for packages by name. */
export function digestsOf(spec: SpecFile, graph: ModuleGraph): Record<string, string> {
  const modules = modulesOf(spec, graph);
  const nameOf = (file: string): string => relative(dirname(spec.file), file).replaceAll(sep, "/");
  const own = modules.flatMap(({ file, data }) => [file, ...data]).map((file) => [nameOf(file), digestOfFile(file)]);
  const imported = modules.flatMap(({ installed }) => installed);
  const entries = imported.map((file) => [
    file.replace(/^.*node_modules[\\/]/, "").replaceAll(sep, "/"),
    digestOfFile(file),
  ]);
  return Object.fromEntries([...own, ...entries, ...packagesUnder(imported)]);
}

export function definesSpec(spec: SpecFile, graph: ModuleGraph): boolean {
  return modulesOf(spec, graph).some(({ facts }) => facts?.names.has("defineSpec"));
}

/** No search loads a driver. */
function modulesOf({ file }: SpecFile, graph: ModuleGraph): ModuleNode[] {
  return graph.closure([file], ({ eager, lazy, drivers, facts }) => [
    ...eager,
    ...lazy.filter((other) => facts?.hasTopLevelAwait || !drivers.includes(other)),
  ]);
}

/** The versions of the packages that hold these files, and of all that they depend on. */
function packagesUnder(files: readonly string[]): [string, string][] {
  const manifests = new Set(
    files.map((file) => join(PACKAGE_FOLDER.exec(file)?.[0] ?? "", "package.json")).filter((path) => existsSync(path)),
  );
  const versions = new Map<string, string[]>();
  for (const manifest of manifests) {
    const { name, version, dependencies = {} } = JSON.parse(readFileSync(manifest, "utf8"));
    versions.set(name, [...(versions.get(name) ?? []), version]);
    for (const dependency of Object.keys(dependencies)) {
      const folders = createRequire(manifest).resolve.paths(dependency) ?? [];
      const found = folders.map((folder) => join(folder, dependency, "package.json")).find((path) => existsSync(path));
      if (found) manifests.add(realpathSync(found));
    }
  }
  return Array.from(versions, ([name, all]) => [`the package ${name}`, [...new Set(all)].sort().join()]);
}

/** Git may check a file out with either line ending. */
function digestOfFile(file: string): string {
  return fingerprintOf(readFileSync(file, "latin1").replaceAll("\r\n", "\n"));
}
