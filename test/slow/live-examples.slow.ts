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

async function checkNode(top, setUp, before = "0") {
  const model = `((made) => cluster({ roles: { node: live(${setUp}) } }).properties({ fine: always(() => true) }))(${before})`;
  const text = specText("early", model, { top: `import { live } from "everyrun";\n${top}` });
  return project({ "early.ts": text }).run("check early.ts");
}

const WAIT = "new Promise((resolve) => setTimeout(resolve, 60_000))";

test.concurrent.each([
  ["loading early.ts leaves real work running (Timeout)", `const ready = ${WAIT};`, "() => void ready.then(() => 1)"],
  ["building it leaves real work running (Timeout)", "", "() => void made.then(() => 1)", WAIT],
  [
    "leaves real work running (FSEventWrap, Worker)",
    `import { watch } from "node:fs";
     import { Worker } from "node:worker_threads";
     watch(".").unref();
     new Worker("setInterval(() => {}, 1000)", { eval: true }).unref();`,
    "() => {}",
  ],
  ["node goes by a random value from outside live", "const id = Math.random();", "() => ({ view: () => ({ id }) })"],
  [
    "with a file's readableWebStream()",
    `import { open } from "node:fs/promises";\nconst file = await open("early.ts");`,
    "() => void file.readableWebStream().getReader().read()",
  ],
])("refuses: %s", async (message, ...parts) => {
  const { code, output } = await checkNode(...parts);
  expect(output).toContain(message);
  expect(code).toBe(2);
});

test("a random value that a module draws may go into a log", async () => {
  const { code, output } = await checkNode("const id = Math.random();", "() => console.log(id)");
  expect(code, output).toBe(0);
});
