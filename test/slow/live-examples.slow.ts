import { check } from "everyrun";
import { expect, test } from "vitest";
import yjs from "../../examples/yjs/index.js";
import { testSpecs } from "../../src/vitest.js";
import { project, specText } from "../cli/project.js";
import cases from "../live/cases.js";

await testSpecs(yjs);
await testSpecs("examples/wallet", {
  scenario: "two-clients",
  engine: ["fixed", "no-version-check"],
  workers: 1,
});
await testSpecs("examples/redlock", { scenario: "two-servers" });

test("a node that never comes to rest is ended and named", async () => {
  const { runs } = await check(cases, { set: { name: "stuck" } });
  expect(runs[0].error.message).toContain("node did not come to rest within 10 s");
});

test("a module that leaves real work running as it loads is refused", async () => {
  const top = `import { live } from "everyrun";\nconst ready = new Promise((resolve) => setTimeout(resolve, 60_000));`;
  const model =
    "cluster({ roles: { node: live(() => void ready.then(() => 1)) } }).properties({ fine: always(() => true) })";
  const { code, output } = await project({ "early.ts": specText("early", model, { top }) }).run("check early.ts");
  expect(output).toContain("loading early.ts leaves real work running (Timeout)");
  expect(code).toBe(2);
});
