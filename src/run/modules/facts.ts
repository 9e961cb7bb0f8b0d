/** What a module imports and exports, read from its compiled code without running it. */
import { createRequire } from "node:module";
import type { AnyNode, CallExpression, Program } from "acorn";

export interface ModuleFacts {
  /** Specifiers of `import` statements and `require` calls. */
  readonly imports: readonly string[];
  /** Specifiers of `import()` calls. */
  readonly lazyImports: readonly string[];
  /** Those of them that stand under the key `driver`. If none does and a `driver` is named, any may be one. */
  readonly driverImports: readonly string[];
  readonly isEsModule: boolean;
  readonly hasExports: boolean;
  readonly hasDefaultExport: boolean;
  readonly hasTopLevelAwait: boolean;
  /** Every variable, property and key that it names. */
  readonly names: ReadonlySet<string>;
  /** The free functions that its top-level statements call, such as `describe`. */
  readonly topLevelCalls: readonly string[];
}

// A spec that is named by its file, and has no `await`, never loads the parser.
const require = createRequire(import.meta.url);

/** Undefined if the code does not parse. */
export function factsOf(code: string): ModuleFacts | undefined {
  const program = parsed(code);
  if (!program) return undefined;
  const { fullAncestor }: typeof import("acorn-walk") = require("acorn-walk");
  const imports: string[] = [];
  const lazyImports: string[] = [];
  const underDriver: string[] = [];
  const names = new Set<string>();
  const exported = new Set<string | undefined>();
  let hasTopLevelAwait = false;
  fullAncestor(program, (node: AnyNode, _, ancestors) => {
    if (node.type === "Identifier") names.add(node.name);
    if (node.type === "ObjectExpression" || node.type === "ObjectPattern") {
      for (const entry of node.properties) if (entry.type === "Property") names.add(textOf(entry.key) ?? "");
    }
    if (node.type === "MemberExpression") {
      const [owner, key] = [textOf(node.object), textOf(node.property)];
      names.add(key ?? "");
      if (owner === "exports") exported.add(key);
      if (owner === "module" && key === "exports") exported.add("default");
    }
    if (node.type === "CallExpression") {
      const [first, second] = node.arguments.map(textOf);
      if (first === "exports") exported.add(second);
      if (isImport(node, "require") && first) imports.push(first);
      if (isImport(node, "jitiImport") && first) {
        lazyImports.push(first);
        if (ancestors.some((outer: AnyNode) => outer.type === "Property" && textOf(outer.key) === "driver"))
          underDriver.push(first);
      }
    }
    if (node.type === "AwaitExpression" || (node.type === "ForOfStatement" && node.await)) {
      hasTopLevelAwait ||= !ancestors.some(({ type }) => type.includes("Function"));
    }
  });
  const topLevelCalls = program.body.flatMap((statement) =>
    statement.type === "ExpressionStatement" && statement.expression.type === "CallExpression"
      ? (textOf(statement.expression.callee) ?? [])
      : [],
  );
  const isEsModule = exported.delete("__esModule");
  const [hasExports, hasDefaultExport] = [exported.size > 0, exported.has("default")];
  const driverImports = underDriver.length === 0 && names.has("driver") ? lazyImports : underDriver;
  return {
    imports,
    lazyImports,
    driverImports,
    isEsModule,
    hasExports,
    hasDefaultExport,
    hasTopLevelAwait,
    names,
    topLevelCalls,
  };
}

function parsed(code: string): Program | undefined {
  const { parse }: typeof import("acorn") = require("acorn");
  try {
    return parse(code, { ecmaVersion: "latest", allowAwaitOutsideFunction: true, allowReturnOutsideFunction: true });
  } catch {
    return undefined;
  }
}

function isImport({ callee, arguments: [specifier] }: CallExpression, name: string): boolean {
  return textOf(callee) === name && specifier?.type === "Literal";
}

function textOf(node: AnyNode): string | undefined {
  if (node.type === "Identifier") return node.name;
  return node.type === "Literal" && typeof node.value === "string" ? node.value : undefined;
}
