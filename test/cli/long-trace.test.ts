import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { project } from "./project.js";

const here = project({
  "specs/count.ts": `import { always, defineSpec, machine } from "everyrun";
export default defineSpec({
  name: "count",
  model: () =>
    machine({ init: { x: 0 } })
      .action("add", { run: (state) => void state.x++ })
      .properties({ small: always(({ x }) => x < 20_000) }),
});`,
});

test("a counterexample of 20,000 steps is saved with all of them, after its start", async () => {
  await here.run("check specs");
  const saved = JSON.parse(readFileSync(here.path("reports/count/default/default/small.json"), "utf8"));
  expect(saved.steps).toHaveLength(1 + 20_000);
});
