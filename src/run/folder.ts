/**
 * Which files of a folder are imported: those that export something and use `defineSpec`, `cluster` or `machine`,
 * themselves or through what they import. Tests and drivers are left alone. Importing a file runs it, so this is
 * decided by reading.
 */
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { globSync } from "tinyglobby";
import type { ModuleGraph, ModuleNode } from "./modules/graph.js";
import { CODE_EXTENSIONS } from "./modules/jiti.js";

const TEST_RUNNERS = ["vitest", "everyrun/vitest", "node:test", "@jest/globals"];
const TEST_FUNCTIONS = ["describe", "test", "it"];

export interface FolderEntry {
  /** Under the folder, with links as they are. */
  readonly path: string;
  /** It need not be a spec, for another file imports it or it has only named exports. */
  readonly mayBeHelper: boolean;
}

export function filesToImport(folder: string, graph: ModuleGraph): FolderEntry[] {
  const ignore = ["**/node_modules/**", "**/*.d.{ts,mts,cts}"];
  const entries = globSync(`**/*{${CODE_EXTENSIONS}}`, { cwd: folder, ignore, expandDirectories: false })
    .sort()
    .map((name) => join(folder, name))
    .map((path) => ({ path, node: graph.at(realpathSync(path)) }));
  const imported = new Set(entries.flatMap(({ node }) => importsOf(node)));
  const reaches = (node: ModuleNode, isWanted: (other: ModuleNode) => boolean): boolean =>
    graph.closure([node.file], importsOf).some(isWanted);

  const isCandidate = (node: ModuleNode): boolean => {
    const { file, facts, hasBrokenImport } = node;
    if (isTest(node)) return false;
    // A file that cannot be read, or whose import is missing, may be a spec. Importing it gives the error.
    if (!facts || definesSpec(node)) return true;
    if (basename(file).includes(".config.")) return false;
    if (hasBrokenImport && facts.hasDefaultExport && !imported.has(file)) return true;
    return facts.hasExports && reaches(node, (other) => definesSpec(other) || buildsModel(other));
  };
  const candidates = entries.filter(({ node }) => isCandidate(node));

  const drivers = graph
    .closure(
      candidates.map(({ node }) => node.file),
      ({ eager }) => eager,
    )
    .flatMap((node) => node.drivers)
    .filter((file) => !definesSpec(graph.at(file)));
  // A driver may import from its spec, which is no part of it.
  const mayBeSpec = (node: ModuleNode): boolean =>
    definesSpec(node) || (node.facts?.hasDefaultExport === true && reaches(node, definesSpec));
  const driverParts = graph.closure(drivers, (node) => importsOf(node).filter((file) => !mayBeSpec(graph.at(file))));

  return candidates
    .filter(({ node }) => !driverParts.includes(node))
    .map(({ path, node }) => ({
      path,
      mayBeHelper: imported.has(node.file) || !(node.facts?.hasDefaultExport || definesSpec(node)),
    }));
}

function importsOf({ eager, lazy }: ModuleNode): string[] {
  return [...eager, ...lazy];
}

function definesSpec({ facts }: ModuleNode): boolean {
  return facts?.names.has("defineSpec") ?? false;
}

function buildsModel({ facts, installed }: ModuleNode): boolean {
  if (!facts) return false;
  const importsEveryrun = [...facts.imports, ...facts.lazyImports].includes("everyrun");
  return (
    (importsEveryrun && (facts.names.has("cluster") || facts.names.has("machine"))) || installed.some(isBuiltOnEveryrun)
  );
}

/** The code of an installed package is not read, so its manifest speaks for it. */
function isBuiltOnEveryrun(file: string): boolean {
  const parts = file.split(sep);
  const at = parts.lastIndexOf("node_modules") + 1;
  const manifest = [...parts.slice(0, at + (parts[at].startsWith("@") ? 2 : 1)), "package.json"].join(sep);
  const { dependencies, peerDependencies, devDependencies } = existsSync(manifest)
    ? JSON.parse(readFileSync(manifest, "utf8"))
    : {};
  return "everyrun" in { ...dependencies, ...peerDependencies, ...devDependencies };
}

function isTest({ file, facts }: ModuleNode): boolean {
  if (facts?.hasDefaultExport) return false;
  return (
    basename(file).includes(".test.") ||
    TEST_RUNNERS.some((runner) => facts?.imports.includes(runner)) ||
    TEST_FUNCTIONS.some((name) => facts?.topLevelCalls.includes(name) && !facts.hasExports)
  );
}
