/** What the source of a random model can call, besides the public API and the language's own built-ins. */
import { inspect, isDeepStrictEqual, types } from "node:util";
import { deserialize, serialize } from "node:v8";

export const NODE_BUILT_INS = { inspect, isDeepStrictEqual, types, serialize, deserialize };

const HELPERS = {
  ODD: '[0, -0, NaN, "0", undefined, null, 0n, false]',
  fail: '() => { throw new Error("planned"); }',
  fromSecondCall: "() => { let calls = 0; return () => ++calls > 1; }",
  bump: "(tally) => (tally.hits += 1)",
  atLeast: "(least) => (value) => value >= least",
  either: "(one, other) => (item) => one(item) || other(item)",
  fieldNamed: "(name) => (owner) => owner[name]",
  update: "(owner, name, change) => { owner[name] = change(owner[name]); }",
  show: "(value) => inspect(value, { depth: null, breakLength: Infinity, compact: true })",
  json: '(value) => String(JSON.stringify(value, (_, it) => typeof it === "bigint" ? "big" : it instanceof Set || it instanceof Map ? [...it] : it))',
  digest: "(text) => [...text].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 1009, 0) % 3",
  isTurn: '(step) => step.name.startsWith("turn")',
  keysIn: "(record) => { const keys = []; for (const key in record) keys.push(key); return keys; }",
};

/** Declares the helpers that the source uses. */
export function withHelpers(source: string): string {
  const words = new Set(source.match(/\w+/g));
  const used = Object.keys(HELPERS).filter((name) => words.has(name));
  return used.map((name) => `const ${name} = ${HELPERS[name]};\n`).join("") + source;
}
