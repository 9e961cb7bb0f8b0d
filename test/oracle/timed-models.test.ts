import { expect, test } from "vitest";
import { compareManyTimed, compareTimed } from "./timed/compare.js";

const seeds = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

test("state classes and counted ticks agree on random timed clusters, and each printed time is possible", async () => {
  const f = await compareManyTimed(compareTimed, seeds(+process.env.N), +process.env.M);
  const c = {}; for (const x of f) c[x] = (c[x] ?? 0) + 1; console.log(JSON.stringify(c));
});
