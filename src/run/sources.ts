/** What a spec is made of, for a checkpoint or a worker to tell that it has the same one. */
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative, sep } from "node:path";
import { globSync } from "tinyglobby";
import type { Constants } from "../checkers/partitioned/format/schema.js";
import { constantsOf, fingerprintOf } from "../checkers/partitioned/identity.js";
import { buildModel, outline } from "./build-model.js";
import type { SpecFile } from "./discover.js";
import type { ModuleGraph, ModuleNode } from "./modules/graph.js";
import type { PlannedRun } from "./plan.js";

const PACKAGE_FOLDER = /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;
/** What can be imported, and not what an install builds for one machine. */
const PACKAGE_FILES = "**/*.{js,cjs,mjs,jsx,ts,cts,mts,tsx,json,wasm}";
const NEVER_RUN = ["**/node_modules", "**/*.d.{ts,cts,mts}"];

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

/** No model of this load of the spec may have run. */
export function constantsOfRun({ spec, engine, params }: PlannedRun): Constants {
  return constantsOf(outline(spec, buildModel(spec, engine, params)));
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

/** The packages that hold these files, and all that they depend on. A patch changes no version, so their code is read. */
function packagesUnder(files: readonly string[]): [string, string][] {
  const manifests = new Set(
    files.map((file) => join(PACKAGE_FOLDER.exec(file)?.[0] ?? "", "package.json")).filter((path) => existsSync(path)),
  );
  const copies = new Map<string, string[]>();
  for (const manifest of manifests) {
    const { name, version, dependencies, peerDependencies } = JSON.parse(readFileSync(manifest, "utf8"));
    // A shipped spec is made of everyrun's own files, which go by its release.
    const isOwn = name === "everyrun";
    copies.set(name, [...(copies.get(name) ?? []), isOwn ? version : digestOfPackage(dirname(manifest))]);
    for (const dependency of isOwn ? [] : Object.keys({ ...dependencies, ...peerDependencies })) {
      if (dependency === "everyrun") continue;
      const folders = createRequire(manifest).resolve.paths(dependency) ?? [];
      const found = folders.map((folder) => join(folder, dependency, "package.json")).find((path) => existsSync(path));
      if (found) manifests.add(realpathSync(found));
    }
  }
  return Array.from(copies, ([name, all]) => [`the package ${name}`, [...new Set(all)].sort().join()]);
}

function digestOfPackage(folder: string): string {
  const names = globSync(PACKAGE_FILES, { cwd: folder, ignore: NEVER_RUN }).sort();
  return fingerprintOf(names.map((name) => `${name} ${digestOfFile(join(folder, name))}`).join("\n"));
}

/** Git may check a file out with either line ending. */
function digestOfFile(file: string): string {
  return fingerprintOf(readFileSync(file, "latin1").replaceAll("\r\n", "\n"));
}
