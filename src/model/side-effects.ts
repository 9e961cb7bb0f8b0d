/**
 * What a predicate's source says about its side effects: `none`; `unknown`, because it calls a function of the spec's;
 * or `likely`, because it assigns or mutates something.
 */
export type SideEffects = "none" | "unknown" | "likely";

const DECLARATION = /\b(?:const|let|var)\s+(?:[\w$]+|\{[^=]*\}|\[[^=]*\])\s*=/g;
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

const bySource = new Map<string, SideEffects>();

export function sideEffectsOf(predicate: (item: never) => unknown): SideEffects {
  const source = predicate.toString();
  let verdict = bySource.get(source);
  if (verdict === undefined) bySource.set(source, (verdict = judge(source)));
  return verdict;
}

function judge(source: string): SideEffects {
  if (CHANGE.test(source.replace(DECLARATION, ""))) return "likely";
  return [...source.matchAll(CALLEE)].every(([, callee]) => HARMLESS_CALLEES.has(callee)) ? "none" : "unknown";
}
