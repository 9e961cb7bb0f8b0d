/** Which of the user's files import which, found without running any. */
import { dirname, extname } from "node:path";
import { factsOf, type ModuleFacts } from "./facts.js";
import { compile, isCodeFile, isInstalled, isProvided, resolveImport, readSource } from "./jiti.js";

export interface ModuleNode {
  readonly file: string;
  /** Undefined for a file that does not parse. */
  readonly facts: ModuleFacts | undefined;
  /** The user's own files that it imports, at once and through `import()`. */
  readonly eager: readonly string[];
  readonly lazy: readonly string[];
  readonly drivers: readonly string[];
  /** The user's own files that it imports and that hold no code, such as JSON. */
  readonly data: readonly string[];
  /** The files of installed packages that it imports. They are not followed. */
  readonly installed: readonly string[];
  readonly hasBrokenImport: boolean;
}

export class ModuleGraph {
  private readonly nodes = new Map<string, ModuleNode>();
  private readonly neighbours = new Map<string, string | undefined>();

  at(file: string): ModuleNode {
    const node = this.nodes.get(file) ?? read(file, this);
    this.nodes.set(file, node);
    return node;
  }

  /** Like `resolveImport`, which takes milliseconds. Files of one kind in one folder find the same neighbours. */
  resolve(importer: string, specifier: string): string | undefined {
    if (!specifier.startsWith(".")) return resolveImport(importer, specifier);
    const key = [dirname(importer), extname(importer), specifier].join("\0");
    const found = this.neighbours.get(key) ?? resolveImport(importer, specifier);
    this.neighbours.set(key, found);
    return found;
  }

  /** These files, and all that `next` leads to from them. */
  closure(files: readonly string[], next: (node: ModuleNode) => readonly string[]): ModuleNode[] {
    const reached = new Set(files);
    for (const file of reached) for (const other of next(this.at(file))) reached.add(other);
    return Array.from(reached, (file) => this.at(file));
  }
}

function read(file: string, graph: ModuleGraph): ModuleNode {
  const source = readSource(file);
  const compiled = factsOf(compile({ filename: file, source }));
  // Babel reads every file as an ES module, and so refuses some CommonJS.
  const facts = compiled?.names.has("__JITI_ERROR__") ? factsOf(source) : compiled;
  const [eager, lazy, drivers] = [facts?.imports, facts?.lazyImports, facts?.driverImports].map((specifiers = []) =>
    specifiers.filter((specifier) => !isProvided(specifier)).map((specifier) => graph.resolve(file, specifier)),
  );
  const code = (files: readonly (string | undefined)[]): string[] =>
    files.filter((other) => other !== undefined).filter(isCodeFile);
  const imported = [...eager, ...lazy].filter((other) => other !== undefined);
  return {
    file,
    facts,
    eager: code(eager).filter((other) => !isInstalled(other)),
    lazy: code(lazy).filter((other) => !isInstalled(other)),
    drivers: code(drivers).filter((other) => !isInstalled(other)),
    data: imported.filter((other) => !isCodeFile(other) && !isInstalled(other)),
    installed: imported.filter(isInstalled),
    hasBrokenImport: eager.includes(undefined),
  };
}
