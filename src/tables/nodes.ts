/**
 * How decision trees lie in `code`, one Int32Array that all threads read. A node is the index of its first word,
 * and a cell is a word that points to a node.
 */

/** Nothing is known yet of what the rule does here. */
export const UNKNOWN = 0;
/** The rule is not enabled; or, under a sum, the item does not count. */
export const NOTHING = 1;
/** Under a sum, the item counts. */
export const COUNTS = 2;

/** `code[GENERATION]` rises when a tree is thrown away, `code[REVISION]` whenever anything is learned. */
export const GENERATION = 8;
export const REVISION = 9;
/** It rises when a tree gains a node of a shape that it did not have. */
export const SHAPES_REVISION = 10;
/** The head of a tree's list of shapes lies this many words after its root. */
export const RULE_COUNT = 11;
/** The words before this are reserved. */
export const FIRST_FREE = 12;

/** Node kinds, in a node's first word. */
export const TEST = 1;
export const SUM = 2;
export const FORK = 3;
/** A leaf that makes a step. */
export const STEP = 4;
/** A leaf that is only counted: a cut, an error, or a condition met. */
export const NOTE = 5;

/** A node's second word; see learn/shapes.ts. A sum has shape 0, and so, by the reserved words, have the constants above. */
export const SHAPE = 1;
export const NOTE_SHAPE = 1;
export const FORK_SHAPE = 2;
export const FIRST_SHAPE = 3;

/** An entry in a tree's list of shapes: a node of that shape, the entry before it, and how many such nodes there are. */
export const EXAMPLE = 0;
export const EARLIER = 1;
export const NODE_COUNT = 2;
export const SHAPE_ENTRY_SIZE = 3;

/** A map from small integers to words, where 0 means absent: an array for low keys, a hash table for the rest. */
export const DENSE = 0;
export const DENSE_LENGTH = 1;
export const HASHED = 2;
export const HASHED_MASK = 3;
export const MAP_COUNT = 4;
export const MAP_SIZE = 5;

/** TEST and SUM: the map from a result to the next node. */
export const EDGES = 2;
/** TEST: the result is the slot's id, or with a view that map's entry for the id. */
export const SLOT = 7;
export const VIEW = 8;
export const TEST_SIZE = 9;
/** SUM: the result is how many items lead to COUNTS, up to ENOUGH. */
export const ENOUGH = 7;
export const ITEM_COUNT = 8;
export const ITEMS = 9;

/** FORK: every branch is taken. */
export const BRANCH_COUNT = 2;
export const BRANCHES = 3;

/** STEP and NOTE. */
export const LABEL = 2;
export const RULE = 3;
export const FOOTPRINT = 4;
export const WRITE_COUNT = 5;
/** Pairs of a slot and either its new id or, negated, a map from its old id to its new id plus one. */
export const WRITES = 6;

/** A footprint: three masks of two words, with a bit for each of the first footprints. See footprints.ts. */
export const OWN_BIT = 0;
export const COMMUTES_WITH = 2;
export const COVERED_BY = 4;
export const FOOTPRINT_SIZE = 6;
/** The reserved words that stay zero serve as the footprint of a step that commutes with nothing. */
export const NO_FOOTPRINT = 0;

export function mapEntry(code: Int32Array, map: number, key: number): number {
  return key < code[map + DENSE_LENGTH] ? code[code[map + DENSE] + key] : lookUpHashed(code, map, key);
}

function lookUpHashed(code: Int32Array, map: number, key: number): number {
  return code[map + HASHED] === 0 ? 0 : code[hashedEntry(code, map, key) + 1];
}

/** The pair of words that holds the key and its value, or the empty pair where they belong. */
export function hashedEntry(code: Int32Array, map: number, key: number): number {
  const mask = code[map + HASHED_MASK];
  for (let position = Math.imul(key, 0x9e3779b1) >>> 7; ; position++) {
    const entry = code[map + HASHED] + 2 * (position & mask);
    if (code[entry] === key || code[entry + 1] === 0) return entry;
  }
}

export function entriesOf(code: Int32Array, map: number): [key: number, value: number][] {
  const entries: [number, number][] = [];
  for (let key = 0; key < code[map + DENSE_LENGTH]; key++) entries.push([key, code[code[map + DENSE] + key]]);
  const hashed = code[map + HASHED];
  for (let pair = 0; hashed !== 0 && pair <= code[map + HASHED_MASK]; pair++) {
    entries.push([code[hashed + 2 * pair], code[hashed + 2 * pair + 1]]);
  }
  return entries.filter(([, value]) => value !== 0);
}

/** Where a test leads when its slot has this id. */
export function childFor(code: Int32Array, test: number, id: number): number {
  const view = code[test + VIEW];
  const result = view === 0 ? id : mapEntry(code, view, id) - 1;
  return result < 0 ? UNKNOWN : mapEntry(code, test + EDGES, result);
}

/** The shapes in the tree at `root`, in the order in which they were met. */
export function shapesOf(code: Int32Array, root: number): { example: number; nodes: number }[] {
  const shapes = [];
  for (let entry = code[root + code[RULE_COUNT]]; entry !== 0; entry = code[entry + EARLIER]) {
    shapes.push({ example: code[entry + EXAMPLE], nodes: code[entry + NODE_COUNT] });
  }
  return shapes.reverse();
}
