/** The shapes of what a checkpoint's manifest holds. docs/long-searches.md describes the format. */
import * as v from "valibot";
import type { Json } from "../../../values/json.js";
import { OWN_FILE } from "./folder.js";

export function arrayOf<Item>(item: v.GenericSchema<Item>): v.GenericSchema<readonly Item[]> {
  return v.array(item);
}

export const whole = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
export const fileName = v.pipe(v.string(), v.regex(OWN_FILE));
const json = v.custom<Json>(() => true);
const texts = v.record(v.string(), v.string());

export const packing = v.object({
  words: v.pipe(whole, v.minValue(1)),
  fields: arrayOf(v.pipe(v.tuple([whole, whole, whole, whole]), v.readonly())),
});

export const levelFile = v.object({ name: fileName, checksum: whole, depth: whole, counts: arrayOf(whole) });

/** What the loaded model holds, by name. */
const constants = v.object({
  /** Only the same release would take the same again. */
  digests: texts,
  /** Of the sorted set of primitives that are read under a name, which any release would find. */
  primitives: texts,
});

/** Which search this is. */
const identity = v.object({
  /** Such as the engine and each parameter, by what a message calls them. */
  settings: texts,
  /** A digest of each file that the spec is made of. */
  files: texts,
  /** The one that took the digests of the constants. */
  release: v.string(),
  constants,
});

/** How the model's state is divided into slots and ordered, and which reductions apply. */
const lessons = v.object({
  unflattened: arrayOf(json),
  orders: arrayOf(
    v.object({
      root: v.string(),
      path: arrayOf(v.union([v.string(), v.literal(0), v.literal(1)])),
      order: v.picklist(["sorted", "kept"]),
    }),
  ),
  keepsSymmetry: v.boolean(),
  suspects: arrayOf(v.string()),
  refusals: arrayOf(v.tuple([v.string(), v.string()])),
});

/** What the finished levels have shown. Rules go by their kinds and keys, and never by their numbers. */
const results = v.object({
  counts: arrayOf(
    v.object({ kind: v.string(), action: v.optional(v.string()), cutBy: v.optional(v.string()), count: whole }),
  ),
  removals: arrayOf(v.object({ kind: v.string(), assumption: v.string() })),
  /** The properties about calls for which one has returned, if there are any. */
  answered: v.optional(arrayOf(v.string())),
  verdicts: arrayOf(
    v.object({
      name: v.string(),
      verdict: v.picklist(["holds", "violated"]),
      route: v.optional(
        v.object({ start: arrayOf(whole), moves: arrayOf(v.object({ rule: v.string(), choices: arrayOf(whole) })) }),
      ),
    }),
  ),
});

const journal = v.object({ name: fileName, bytes: whole, checksum: whole });

/** Every level up to `depth`. That one has yet to be judged and expanded, and is empty at the end of the search. */
const levels = v.object({ depth: whole, packing, partitions: arrayOf(arrayOf(levelFile)) });

const progress = v.object({ lessons, journal, levels, results });

export const manifest = v.object({ identity, progress: v.optional(progress) });

export type Manifest = v.InferOutput<typeof manifest>;
export type Constants = v.InferOutput<typeof constants>;
export type Identity = v.InferOutput<typeof identity>;
export type SavedProgress = v.InferOutput<typeof progress>;
export type SavedLessons = v.InferOutput<typeof lessons>;
export type SavedResults = v.InferOutput<typeof results>;
export type SavedLevels = v.InferOutput<typeof levels>;
export type JournalEnd = v.InferOutput<typeof journal>;
