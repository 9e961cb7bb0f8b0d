/** What restarts have taught a check, to and from the form in which it is stored. States mean nothing without it. */
import { type SlotPath, WITHOUT_REACTIONS } from "../../model/slots.js";
import { fromJson, toJson } from "../../values/json.js";
import type { Orders } from "../../values/places.js";
import type { Lessons } from "../lessons.js";
import type { SavedLessons } from "./format/schema.js";

/** The same lessons always come out alike. Those that only shape the tables are left out. */
export function savedLessons({ flattenExcept, doubts, keepsSymmetry }: Lessons, orders: Orders): SavedLessons {
  const paths = flattenExcept.filter((path) => path.length > 0 && path !== WITHOUT_REACTIONS);
  return {
    unflattened: inOrder(paths.map((path) => toJson(path))),
    orders: inOrder(orders.lessons),
    keepsSymmetry,
    suspects: inOrder([...doubts.suspects]),
    refusals: inOrder([...doubts.refusals]),
  };
}

export function recallLessons(saved: SavedLessons, lessons: Lessons, orders: Orders): void {
  lessons.flattenExcept.push(...saved.unflattened.map((path) => fromJson(path) as SlotPath));
  for (const lesson of saved.orders) orders.teach(lesson);
  lessons.keepsSymmetry = saved.keepsSymmetry;
  for (const subject of saved.suspects) lessons.doubts.suspects.add(subject);
  for (const [subject, reason] of saved.refusals) lessons.doubts.refusals.set(subject, reason);
}

function inOrder<Item>(items: readonly Item[]): Item[] {
  const byText = new Map(items.map((item) => [JSON.stringify(item), item]));
  return [...byText].sort(([one], [other]) => (one < other ? -1 : 1)).map(([, item]) => item);
}
