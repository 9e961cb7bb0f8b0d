import { expect, test } from "vitest";
import { compareHistories } from "./consistency/compare.js";
import { PLAIN_OBJECTS } from "./consistency/orders.js";

test.for(Object.keys(PLAIN_OBJECTS))(
  "on random histories of a %s, both tests agree with trying every order",
  (name) => {
    const [strict, lenient] = ["linearizable", "sequentiallyConsistent"].map((it) => compareHistories(name, it, 75));
    const pairs = new Set(strict.map((verdict, at) => `${verdict} ${lenient[at]}`));
    expect(pairs).toEqual(new Set(["holds holds", "violated holds", "violated violated"]));
  },
);
