import { always, check, defineSpec, machine } from "everyrun";
import { expect, test } from "vitest";

test("a model that sets up outside data each time it is built gets every trace, on every engine", async () => {
  const settings = { limits: { most: 0 } };
  const spec = defineSpec({
    name: "case",
    engines: { one: { most: 5 }, two: { most: 3 }, three: { most: 2 } },
    model({ engine }) {
      settings.limits = { ...engine };
      return machine({ init: { n: 0 } })
        .action("add", { when: ({ n }) => n < settings.limits.most, run: (state) => void state.n++ })
        .properties({ p: always(({ n }) => n < 2), q: always(({ n }) => n < 3), r: always(({ n }) => n < 4) });
    },
  });
  const [{ error, properties }] = (await check(spec, { engine: "one", keepGoing: true, workers: 1 })).runs;
  expect(error).toBeUndefined();
  const outcomes = properties.map(({ trace }) => trace.comparisons.map(({ outcome }) => outcome));
  expect(outcomes).toEqual([
    ["violated", "violated"],
    ["violated", "blocked"],
    ["blocked", "blocked"],
  ]);
});
