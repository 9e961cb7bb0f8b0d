/**
 * Quantifiers whose predicate keeps a tally in a local of the caller, which is right only as a plain loop. Each says
 * whether two or more items pass, so none depends on their order.
 */
import type { Tape } from "./tape.js";

/** A declaration, an expression that adds one to the tally and gives the sum, and one that reads it. */
const TALLIES = [
  ["let hits = 0;", "++hits", "hits"],
  ["let hits = 0;", "([hits] = [hits + 1])[0]", "hits"],
  ["let hits = 0;", "({ hits } = { hits: hits + 1 }).hits", "hits"],
  ["let hits = 0; function note() { return ++hits; }", "note()", "hits"],
  ["let hits = 0; const note = () => ++hits;", "note``", "hits"],
  ["let hits = 0; const node = () => ++hits;", "node()", "hits"],
  ["let hits = 0; const notes = { count: () => ++hits };", "notes.count()", "hits"],
  ["const tally = { hits: 0 };", "bump(tally)", "tally.hits"],
  ["const tally = { hits: 0 };", "[tally].map(bump)[0]", "tally.hits"],
  ["const tally = { hits: 0, get() { return ++this.hits; } };", "tally.get(0)", "tally.hits"],
  ["const tally = { hits: 0, has() { return ++this.hits; } };", "tally.has(0)", "tally.hits"],
  ["const tally = { hits: 0, get size() { return ++this.hits; } };", "tally.size", "tally.hits"],
  ["const tally = { hits: 0, get next() { return ++this.hits; } };", "(({ next }) => next)(tally)", "tally.hits"],
  ["const tally = { hits: 0, valueOf() { return ++this.hits; } };", "(tally * 1)", "tally.hits"],
  ["const seen = [];", "seen.push(0)", "seen.length"],
  ["const seen = new Set();", "seen.add(seen.size).size", "seen.size"],
  ["let hits = 0; const ticks = { *[Symbol.iterator]() { yield ++hits; } };", "[...ticks][0]", "hits"],
  ["let hits = 0; const ticks = new Proxy({}, { get: () => ++hits });", "ticks.length", "hits"],
];

export function twoOrMore(tape: Tape, items: string, name: string, passes: string): string {
  const [declaration, add, sum] = tape.pick(TALLIES);
  const run = (body: string) => `(() => { ${declaration} ${body} })()`;
  return tape.pick([
    run(`return some(${items}, (${name}) => (${passes}) && ${add} > 1);`),
    run(`return !every(${items}, (${name}) => !(${passes}) || ${add} < 2);`),
    run(`return filter(${items}, (${name}) => (${passes}) && ${add} === 2).length > 0;`),
    run(`count(${items}, (${name}) => (${passes}) && ${add} > 0); return ${sum} > 1;`),
    `((twice) => some(${items}, (${name}) => (${passes}) && twice()))(fromSecondCall())`,
    // A function of the user's under the name of a quantifier.
    /\bcontains\(/.test(items + passes)
      ? `count(${items}, (${name}) => ${passes}) > 1`
      : `((contains) => some(${items}, (${name}) => (${passes}) && contains()))(fromSecondCall())`,
  ]);
}
