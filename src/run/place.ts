/** Finds the line of the user's code that an error is about. */
import { existsSync } from "node:fs";
import { Session } from "node:inspector";
import { SourceMap } from "node:module";
import { isAbsolute, normalize, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { parseStack } from "error-stack-parser-es/lite";
import { isOwnFile } from "../model/source/origin.js";
import { SpecError } from "../model/spec-error.js";
import type { SourcePlace } from "./result.js";

const SYNTAX_ERROR = /^ParseError: [^]*\n\s*(.*):(\d+):\d+$/;

/** Where to point when nothing in an error does. */
export interface Whereabouts {
  readonly file?: string;
  readonly code?: unknown;
}

/** Columns are left out: the loader keeps a file's lines, but not its columns. */
export function placeOf(error: SpecError, fallback: Whereabouts): SourcePlace | undefined {
  const chain: Error[] = [];
  for (let link: unknown = error; link instanceof Error && !chain.includes(link); link = link.cause) chain.push(link);
  for (const link of chain.reverse()) {
    const place =
      link instanceof SpecError && link.code
        ? (definitionOf(link.code) ?? thrownAt(link))
        : (syntaxErrorIn(link) ?? thrownAt(link));
    if (place) return place;
  }
  return definitionOf(fallback.code) ?? (fallback.file === undefined ? undefined : { file: fallback.file });
}

function syntaxErrorIn({ message }: Error): SourcePlace | undefined {
  const found = SYNTAX_ERROR.exec(message);
  return found ? { file: found[1], line: Number(found[2]) } : undefined;
}

/** Frames behind an `await` are those of whoever started the check, not of the spec. */
function thrownAt({ stack = "" }: Error): SourcePlace | undefined {
  const synchronous = stack.replace(/\n\s+at async [^]*/, "");
  return parseStack(synchronous)
    .map(({ file, line }) => inUserCode(file, line))
    .find(Boolean);
}

function inUserCode(address: string | undefined, line: number | undefined): SourcePlace | undefined {
  const file = normalize(address?.startsWith("file:") ? fileURLToPath(address) : (address ?? ""));
  const isUsers = isAbsolute(file) && !isOwnFile(file) && !file.includes(`${sep}node_modules${sep}`);
  return isUsers && existsSync(file) ? { file, line } : undefined;
}

/** Asks V8 where a function was written. This costs nothing until there is an error to explain. */
function definitionOf(code: unknown): SourcePlace | undefined {
  if (typeof code !== "function") return undefined;
  const scripts = new Map<string, { url: string; sourceMapURL?: string }>();
  let location: { scriptId: string; lineNumber: number; columnNumber: number } | undefined;
  const session = new Session();
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => scripts.set(params.scriptId, params));
  Object.assign(globalThis, { everyrunCode: code });
  // A session with its own thread answers at once.
  session.post("Debugger.enable");
  session.post("Runtime.evaluate", { expression: "everyrunCode" }, (_, { result: { objectId = "" } }) =>
    session.post("Runtime.getProperties", { objectId, ownProperties: true }, (_, { internalProperties }) => {
      location = internalProperties?.find(({ name }) => name === "[[FunctionLocation]]")?.value?.value;
    }),
  );
  session.disconnect();
  Reflect.deleteProperty(globalThis, "everyrunCode");
  const script = location && scripts.get(location.scriptId);
  if (!location || !script) return undefined;
  const map = /^data:.*;base64,(.*)$/.exec(script.sourceMapURL ?? "");
  const original =
    map &&
    new SourceMap(JSON.parse(Buffer.from(map[1], "base64").toString())).findEntry(
      location.lineNumber,
      location.columnNumber,
    );
  return inUserCode(
    script.url,
    (original && "originalLine" in original ? original.originalLine : location.lineNumber) + 1,
  );
}
