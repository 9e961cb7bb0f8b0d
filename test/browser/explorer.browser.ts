import { join } from "node:path";
import { check, replay } from "everyrun";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { explore } from "../cli/explorer.js";
import { counter, LOCK, project, ROOT, specText } from "../cli/project.js";
import { openPage as open } from "./chromium.js";

const here = project({ "lock.ts": LOCK, "edited.ts": LOCK });
const lock = await explore(here, "lock.ts --engine buggy");
afterAll(lock.stop);

const STALE_GRANT = [
  "client1: acquire",
  "server receives ACQUIRE",
  "client1: release",
  "server receives RELEASE",
  "client1: acquire",
  "client2: acquire",
  /^server receives ACQUIRE \S+ 1. from client2/,
  "client1 receives GRANT",
  "client2 receives GRANT",
];

/** Hooks run last first, so a page that is opened afterwards is closed before its server is. */
async function serve(line) {
  const { address, stop } = await explore(here, line);
  onTestFinished(stop);
  return address;
}

const settled = (page) => page.locator('body[aria-busy="false"]').waitFor();
const waitForText = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
const offer = (page, name) => page.locator("#offers").getByRole("button", { name });

async function shown(page, selector) {
  await settled(page);
  return (await page.locator(`${selector}:visible`).allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
}

async function take(page, ...names) {
  for (const name of names) {
    await settled(page);
    await offer(page, name).dispatchEvent("click");
  }
  await settled(page);
}

test("one walks by hand into a bug, compares engines, saves the run, and a link rebuilds it", async () => {
  const page = await open(lock.address);
  expect(await offer(page, "client1: acquire").innerText()).toMatch(/phase idle → waiting\s+sends ACQUIRE/);
  await page.getByText("What cannot happen").click();
  await offer(page, "client1: acquire").click();
  expect((await shown(page, ".disabled"))[0]).toMatch(
    /^acquire of client1 its guard is false: client1.phase is waiting/,
  );

  await take(page, ...STALE_GRANT.slice(1, -1));
  expect(await shown(page, ".properties tr")).toEqual(["one-holder always true", "lock-is-taken sometimes reached"]);
  expect(await offer(page, "client2 receives GRANT").innerText()).toContain("breaks one-holder");
  await page.keyboard.press(await offer(page, "client2 receives GRANT").getAttribute("data-key"));
  expect(await shown(page, "#remarks")).toEqual([
    "one-holder is violated at step 9. Two clients hold the lock at once.",
  ]);

  await page.getByLabel("Compare with").selectOption("fixed");
  expect((await shown(page, ".properties tr"))[1]).toBe("one-holder violated true");
  expect(await shown(page, ".differences tr")).toEqual(["differs buggy fixed", "client1.phase holding waiting"]);

  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Save trace").click()]);
  await download.saveAs(here.path(download.suggestedFilename()));
  const replayed = await replay(here.path("lock-buggy-one-holder.json"), { spec: here.path("lock.ts") });
  expect(replayed.replay).toMatchObject({ outcome: "violated", differences: [] });

  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Previous step" }).click();
  const before = await shown(page, ".scene");
  expect(await shown(page, ".controls output")).toEqual(["8"]);
  const elsewhere = await open(await serve(`lock.ts --link ${page.url()}`));
  await elsewhere.getByText("What cannot happen").click();
  expect(await shown(elsewhere, ".scene")).toEqual(before);
  await page.reload();
  await page.getByText("What cannot happen").click();
  expect(await shown(page, ".scene")).toEqual(before);
});

test("a saved counterexample opens at a step, and a branch from it keeps the way back", async () => {
  const { runs } = await check(here.path("lock.ts"), { engine: "buggy", reports: here.path("reports"), workers: 1 });
  const steps = runs[0].properties[0].trace.steps.length - 1;
  const page = await open(await serve("reports/lock/slow-grant/buggy/one-holder.json --at 1 --spec lock.ts"));
  expect(await shown(page, ".controls .place")).toEqual([`step 1 of ${steps}`]);
  expect(await shown(page, ".offer .tag")).toEqual(["next in this run"]);

  await page.locator(".offer", { hasNotText: "next in this run" }).first().click();
  expect(await shown(page, ".controls .place")).toEqual(["step 2 of 2"]);
  expect((await shown(page, ".branch"))[0]).toMatch(
    new RegExp(`^${steps} steps, parts at step 2: .* breaks one-holder$`),
  );
  await page.locator(".branch").click();
  expect((await shown(page, "#remarks"))[0]).toContain(`one-holder is violated at step ${steps}`);
  expect((await shown(page, ".branch"))[0]).toMatch(/^2 steps/);
  await page.goBack();
  await waitForText(page, ".controls .place", "step 2 of 2");
});

test("a search from a step finds a violation or a witness, or that there is none, and can be stopped", async () => {
  const page = await open(lock.address);
  const search = async (label, outcome) => {
    await page.getByLabel("Search for").selectOption({ label });
    await page.getByText("Search from here").click();
    await waitForText(page, "#search", outcome);
  };
  await take(page, "client2: acquire");
  await search("a run that reaches lock-is-taken", "Found from step 1 on buggy: lock-is-taken is reached in 3 steps");
  await waitForText(page, ".controls .place", "step 3 of 3");
  await search("any violation", "Found from step 3 on buggy: one-holder is violated");
  await waitForText(page, "#remarks", "one-holder is violated");
  expect((await shown(page, ".steps .headline")).slice(1, 4).join()).toMatch(
    /^client2: acquire.*client2 receives GRANT/,
  );

  await page.getByLabel("Engine").selectOption("fixed");
  await page.locator('[data-go="3"]').click();
  await search("any violation", /No run from step 3 on fixed breaks these.*one-holder: holds/);
  expect(await shown(page, ".if-elsewhere")).toEqual([]);

  await page.getByText("Parameters").click();
  await page.getByLabel("attempts").fill("1000000");
  await page.keyboard.press("Enter");
  await waitForText(page, "#params summary", "attempts=1000000");
  expect(await shown(page, ".if-elsewhere")).toHaveLength(1);
  await search("any violation", /Searching from step 3 on fixed: [\d,]+ states/);
  await take(page, "client2: release");
  await page.getByRole("button", { name: "Stop" }).click();
  expect(await shown(page, "#search *")).toEqual([]);
  expect(await shown(page, ".controls .place")).toEqual(["step 4 of 4"]);
});

test("an edit keeps the place as far as the steps apply, and a broken spec leaves the page alive", async () => {
  const page = await open(await serve("edited.ts --engine buggy"));
  const edit = (old, text) => here.write({ "edited.ts": LOCK.replace(old, text) });
  await take(page, ...STALE_GRANT);

  edit('{ type: "ACQUIRE", attempt: me.attempt }', '{ type: "ACQUIRE", attempt: me.attempt, note: "<img src=x>" }');
  await waitForText(page, ".steps", 'note: "<img src=x>"');
  expect(await shown(page, "#remarks")).toEqual([
    "one-holder is violated at step 9. Two clients hold the lock at once.",
  ]);

  edit("attempts: 2", "attempts: 1");
  await waitForText(
    page,
    ".cut-short",
    "Step 5 (client1: acquire) cannot happen here: it is not enabled. The run keeps 4 of its 9 steps.",
  );

  edit("const buggy", "const const buggy");
  await waitForText(page, "#problem", /syntax error[^]*at edited.ts:23/);

  edit("if (me.holder === from)", 'throw new Error("oops"); if (me.holder === from)');
  await waitForText(page, "#offers .why", /Delivery from client1 to server threw Error: oops\s+at edited.ts:36/);
  expect(await shown(page, "#problem *")).toEqual([]);
  expect(await offer(page, "client2: acquire").count()).toBe(1);

  edit("", "");
  await waitForText(page, ".controls .place", "step 9 of 9");
  expect(await shown(page, ".cut-short")).toEqual([]);
});

test("a live node's call and its retry are told apart, and its reasons are in words", async () => {
  const page = await open(await serve(join(ROOT, "examples/wallet/index.ts")));
  await take(page, ...[500, 50, 500].map((length) => `client1: timeout of ${length} ms`));
  expect(await shown(page, ".offer .tag")).toEqual(["sent at step 0", "sent at step 2"]);
  await page.getByText("What cannot happen").click();
  expect(await shown(page, ".disabled")).toEqual(["timer of client1 no timer is set"]);
});

test("a spec that hangs or exits is shown, and an edit to a file that it imports mends it", async () => {
  const top = 'import { pause } from "./pause.js"; await pause();';
  here.write({
    "count.ts": specText("count", counter(3), { top }),
    "pause.ts": "export const pause = () => process.exit(7);",
  });
  const page = await open(await serve("count.ts"));
  await waitForText(page, "#problem", "ended with code 7");
  here.write({ "pause.ts": "export const pause = () => new Promise(() => undefined);" });
  await waitForText(page, 'body[aria-busy="true"] #toast', "The spec has changed");
  here.write({ "pause.ts": "export const pause = () => undefined;" });
  await take(page, "add");
  expect(await shown(page, ".changes.fresh")).toEqual(["0 1"]);
});
