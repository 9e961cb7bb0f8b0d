/**
 * Runs the user's modules. Every import in them comes back here, so that each gets the running copy of everyrun,
 * whichever copy is installed beside it, and each file is run once.
 */
import assert from "node:assert";
import { isAbsolute, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { isModuleNamespaceObject } from "node:util/types";
import type { Jiti, JitiOptions, ModuleCache, TransformOptions } from "jiti";
import { SpecError } from "../../model/spec-error.js";
import { isObject } from "../../values/plain.js";
import { guarded } from "../guarded.js";
import { factsOf } from "./facts.js";
import { ModuleGraph } from "./graph.js";
import { compile, isCodeFile, isInstalled, isProvided, jitiAt, readSource } from "./jiti.js";
import { runningCopy } from "./running-copy.js";

/** Long enough to compile a large project that a spec imports. */
const LOAD_SECONDS = 60;
const LINK = "everyrun:link";

/** A module with a top-level `await` was met on the synchronous way. None of it has run. */
class MustAwait extends Error {}

export class ModuleLoader {
  readonly graph = new ModuleGraph();
  private readonly cache: ModuleCache = {};
  private readonly options: JitiOptions;

  constructor() {
    assert(runningCopy.exports, "The entry point has been imported");
    const virtualModules = { everyrun: runningCopy.exports, [LINK]: this.link.bind(this) };
    this.options = { virtualModules, fsCache: false, transform: linked };
  }

  /** The exports of one of the user's files. The synchronous way comes first, since only that can be watched. */
  async load(file: string): Promise<unknown> {
    if (readSource(file).startsWith("\uFFFD")) throw new SpecError("the file is not in UTF-8. Save it as UTF-8.");
    const undo = this.undoer();
    const evaluateAfresh = (): unknown => (undo(), this.evaluate(file, false, true));
    try {
      return await this.undoneOnError(() => guarded("its top level", LOAD_SECONDS, evaluateAfresh));
    } catch (error) {
      if (!(error instanceof MustAwait)) throw error;
      return this.undoneOnError(() => this.evaluate(file, true));
    }
  }

  /** A module that failed half way must not be handed to the next importer. */
  private async undoneOnError(work: () => unknown): Promise<unknown> {
    const undo = this.undoer();
    try {
      return await work();
    } catch (error) {
      undo();
      throw error;
    }
  }

  /** Returns a function that forgets the modules loaded from now on. */
  private undoer(): () => void {
    const earlier = new Set(Object.keys(this.cache));
    return () => {
      for (const key of Object.keys(this.cache)) if (!earlier.has(key)) delete this.cache[key];
    };
  }

  private evaluate(file: string, async: boolean, isEntry = false): unknown {
    const filename = cacheKeyOf(file);
    if (Object.hasOwn(this.cache, filename)) return this.cache[filename]?.exports;
    const source = readSource(file);
    // Left to itself jiti hands CommonJS to Node, which would find the installed everyrun.
    const forceTranspile = async || isEntry || source.includes("everyrun") || undefined;
    return jitiAt(file, this.options).evalModule(source, { filename, cache: this.cache, async, forceTranspile });
  }

  /** The `require` and `import()` of one module. In an asynchronous one, `import` statements call the second too. */
  private link(jiti: Jiti, importer: string, isAsync: boolean): object {
    const locate = (specifier: string): string =>
      (isProvided(specifier) ? undefined : this.graph.resolve(importer, specifier)) ?? specifier;
    const isOwn = (target: string): boolean => isAbsolute(target) && isCodeFile(target) && !isInstalled(target);
    /** Where Babel's idea of the default import of a CommonJS file would not be Node's. */
    const importable = (specifier: string, target: string, exports: unknown): unknown => {
      const isCompiledHere = isOwn(target) && Object.hasOwn(this.cache, cacheKeyOf(target));
      if (!isObject(exports) || !isCodeFile(target) || isCompiledHere) return exports;
      if ("__esModule" in exports && !("default" in exports)) {
        Reflect.defineProperty(exports, "default", { value: exports, writable: true, configurable: true });
      } else if (
        isInstalled(target) &&
        !("__esModule" in exports) &&
        "default" in exports &&
        exports.default !== exports
      ) {
        // A package with a build for each kind of module may have an unmarked default in the one for `require`.
        const forImport = jiti.esmResolve(specifier, { try: true, conditions: ["node", "import"] });
        if (forImport && fileURLToPath(forImport) !== target) return jiti(forImport);
      }
      return exports;
    };
    const require = (specifier: string): unknown => {
      const target = locate(specifier);
      return importable(specifier, target, isOwn(target) ? this.evaluate(target, false) : jiti(target));
    };
    const jitiImport = async (specifier: string): Promise<unknown> => {
      const target = locate(specifier);
      if (isOwn(target)) return importable(specifier, target, await this.evaluate(target, this.mayAwait(target)));
      if (isProvided(target)) return jiti(target);
      try {
        if (isAsync) return await this.undoneOnError(() => require(specifier));
      } catch (error) {
        if (!(error instanceof MustAwait)) throw error;
      }
      const namespace = await jiti.import(target);
      return isModuleNamespaceObject(namespace) ? { __esModule: true, ...(namespace as object) } : namespace;
    };
    return { require: Object.assign(require, { resolve: jiti.resolve, cache: jiti.cache }), jitiImport };
  }

  /** Whether a file may lead to a top-level `await`. Any package may have one. */
  private mayAwait(file: string): boolean {
    return this.graph
      .closure([file], ({ eager }) => eager)
      .some(({ facts, installed }) => facts?.hasTopLevelAwait || (facts?.isEsModule && installed.length > 0));
  }
}

/** jiti's cache has forward slashes on every system. */
function cacheKeyOf(file: string): string {
  return file.replaceAll(sep, "/");
}

/** Compiles a module, and on its first line puts the loader's functions in the place of jiti's. */
function linked(options: TransformOptions): { code: string } {
  const code = compile(options);
  if (!options.async && code.includes("await") && factsOf(code)?.hasTopLevelAwait) {
    throw new MustAwait(`${options.filename} has a top-level await, so it can be imported but not required`);
  }
  const link = `require("${LINK}")(require, __filename, ${options.async})`;
  return { code: `"use strict";({ require, jitiImport } = ${link});${code}` };
}
