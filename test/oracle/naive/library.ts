/** The functions that a model's code may call, as the plain loops that they stand for. None stops early. */
import { equal } from "./values.js";

const filter = (items, predicate) => [...items].filter((item) => predicate(item));

export const PLAIN_LIBRARY = {
  filter,
  count: (items, predicate) => filter(items, predicate).length,
  some: (items, predicate) => filter(items, predicate).length > 0,
  every: (items, predicate) => filter(items, (item) => !predicate(item)).length === 0,
  contains: (items, wanted) => [...items].some((item) => equal(item, wanted)),
  pure: (predicate) => predicate,
  equal,
};
