/** Whether a quantifier's predicate is known to leave nothing behind, from one call, for the next or for its caller. */

type Predicate = (item: never) => unknown;

const PURE = Symbol.for("everyrun.pure");

/**
 * Promises that a predicate, with every function that it calls, changes nothing outside itself. A quantifier then
 * learns its items apart even though it calls helpers. A false promise can give a wrong verdict.
 */
export function pure<Item>(predicate: (item: Item) => boolean): (item: Item) => boolean {
  return Object.assign((item: Item) => predicate(item), { [PURE]: true });
}

const DECLARATION = /\b(?:const|let|var)\s+(?:[\w$]+|\{[^=]*\}|\[[^=]*\])\s*=/g;
const CHANGE =
  /(?<![=!<>])=(?![=>])|<<=|>>=|\+\+|--|\bdelete\b|\[native code\]|\b(?:add|set|push|pop|shift|unshift|splice|clear|fill|sort|reverse|assign|next|send|reply|broadcast|emit|choose|cut)\s*\(/;
/** The name before a call, with its dot if it is a method. A loader may have made an import's `(0, module.name)(`. */
const CALLEE = /(\.?[\w$]+|\])\)?\s*(?:\?\.)?\(/g;
/** A function handed over by name is a call whose source cannot be seen. */
const NAMED_CALLBACK =
  /\b(?:count|some|every|filter|map|flatMap|forEach|find\w*|reduce\w*|toSorted|from)\)?\s*\((?:[^()]*,)?\s*[\w$.]+\s*\)/;
const OWN_FUNCTIONS = [
  "count",
  "some",
  "every",
  "filter",
  "contains",
  "node",
  "link",
  "inFlight",
  "connected",
  "ids",
  "peers",
];
const HARMLESS_CALLEES = new Set([
  ...["if", "for", "while", "switch", "return", "typeof", "function", "Boolean", "Number", "String"],
  ...OWN_FUNCTIONS.flatMap((name) => [name, `.${name}`]),
  ...[Array.prototype, Set.prototype, Map.prototype, String.prototype, Math, Object].flatMap((builtIn) =>
    Object.getOwnPropertyNames(builtIn).map((name) => `.${name}`),
  ),
]);

const bySource = new Map<string, boolean>();

/** True if it was promised, or if its source neither changes anything nor calls a function that might. */
export function isKnownPure(predicate: Predicate, _items: readonly unknown[] = []): boolean {
  if (PURE in predicate) return true;
  const source = predicate.toString();
  let verdict = bySource.get(source);
  if (verdict === undefined) bySource.set(source, (verdict = looksPure(source)));
  return verdict;
}

function looksPure(source: string): boolean {
  if (CHANGE.test(source.replace(DECLARATION, "")) || NAMED_CALLBACK.test(source)) return false;
  return [...source.matchAll(CALLEE)].every(([, callee]) => HARMLESS_CALLEES.has(callee));
}
