import { expect, test } from "vitest";
import lease from "../../specs/lease/index.js";
import { outcomeOf } from "./outcome.js";

test("a majority lease with a margin for drift holds, and multiplying every length changes no count", async () => {
  const small = await outcomeOf(lease, { engine: "fixed" });
  expect(small).toMatchObject({ broken: {}, states: 12_379 });
  const params = { promise: 10_000_000, trust: 9_700_000 };
  expect(await outcomeOf(lease, { engine: "fixed", params })).toEqual(small);
});

test.each([
  ["fixed", { trust: 9_801 }, []],
  ["fixed", { trust: 9_802 }, ["one-holder"]],
  ["late", {}, ["one-holder"]],
  ["fixed", { trust: 9_999, driftPercent: 0 }, []],
  ["fixed", { trust: 10_000, driftPercent: 0 }, ["one-holder"]],
  ["unfenced", { writes: 2 }, []],
  ["unfenced", { writes: 2, writeDelay: 103 }, ["no-stale-write"]],
  ["unfenced", { writes: 2, pauses: 1 }, ["no-stale-write"]],
  ["fixed", { writes: 2, pauses: 1 }, []],
])("with one grantor, %s with %j breaks %j", async (engine, params, broken) => {
  const outcome = await outcomeOf(lease, { engine, params: { ...params, grantors: 1 } });
  expect(Object.keys(outcome.broken)).toEqual(broken);
});
