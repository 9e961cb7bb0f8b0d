/**
 * What a predicate's source says about its side effects: `none`; `unknown`, because it calls a function of the spec's;
 * or `likely`, because it assigns or mutates something.
 */
export type SideEffects = "none" | "unknown" | "likely";

const DECLARATION = /\b(?:const|let|var)\s+(?:[\w$]+|\{[^=]*\}|\[[^=]*\])\s*=/g;
const LOCAL_NAME = /\b(?:const|let|var|function)\s+([\w$]+)/g;
const CHANGE =
  /(?<![=!<>])=(?![=>])|<<=|>>=|\+\+|--|\bdelete\b|\[native code\]|\b(?:add|set|push|pop|shift|unshift|splice|clear|fill|sort|reverse|assign|next|send|reply|broadcast|emit|choose|cut)\s*\(/;
/** The name before a call. A loader may have rewritten an import's as `(0, module.name)(`. */
const CALLEE = /([\w$]+|\])\)?\s*(?:\?\.)?\(/g;
const HARMLESS_CALLEES = new Set([
  ...["if", "for", "while", "switch", "return", "typeof", "function", "Boolean", "Number", "String"],
  ...["count", "some", "every", "filter", "contains", "node", "link", "inFlight", "connected", "ids", "peers"],
  ...[Array.prototype, Set.prototype, Map.prototype, String.prototype, Math, Object].flatMap((builtIn) =>
    Object.getOwnPropertyNames(builtIn),
  ),
]);

/** By the caller's source, and then the predicate's. */
const verdicts = new Map<string, Map<string, SideEffects>>();

/** `caller` is the handler, guard or property that is running. A helper declared in it can share its variables. */
export function sideEffectsOf(predicate: (item: never) => unknown, caller: unknown): SideEffects {
  const [source, callerSource] = [predicate.toString(), String(caller)];
  let bySource = verdicts.get(callerSource);
  if (!bySource) verdicts.set(callerSource, (bySource = new Map()));
  let verdict = bySource.get(source);
  if (verdict === undefined) bySource.set(source, (verdict = judge(source, callerSource)));
  return verdict;
}

function judge(source: string, callerSource: string): SideEffects {
  if (changesSomething(source)) return "likely";
  const helpers = Array.from(source.matchAll(CALLEE), ([, callee]) => callee);
  const locals = Array.from(callerSource.matchAll(LOCAL_NAME), ([, name]) => name);
  if (helpers.some((helper) => locals.includes(helper)) && changesSomething(callerSource)) return "likely";
  return helpers.every((helper) => HARMLESS_CALLEES.has(helper)) ? "none" : "unknown";
}

function changesSomething(source: string): boolean {
  return CHANGE.test(source.replace(DECLARATION, ""));
}
