import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { verify } from "everyrun";
import { marked } from "marked";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { writeReports } from "../../src/report/write.js";
import { blinkerSpec, counterSpec, hostileSpec, paymentSpec, ringSpec } from "../report/specs.js";

const folder = mkdtempSync(join(tmpdir(), "everyrun-browser-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
});
afterAll(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

const result = await verify([paymentSpec(), blinkerSpec, hostileSpec(), ringSpec, counterSpec(1000)], {
  maxDepth: 1000,
});
const { index, files } = await writeReports(result, folder);
const beside = (spec, extension) => [...files].find(([trace]) => trace.spec === spec)[1].replace(/json$/, extension);

/** The test fails if the page logs anything, throws, or asks for anything but itself. */
async function open(file, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, offline: true, ...options });
  const url = pathToFileURL(file).href;
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => request.url().startsWith(url) || complaints.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(complaints).toEqual([]);
  });
  await page.goto(url);
  return page;
}

const shown = (page, selector) => page.locator(`${selector}:visible`).allInnerTexts();

async function follow(page, link) {
  const href = await link.getAttribute("href");
  await link.click();
  await page.locator(href === "#" ? "main >> nth=0" : href).waitFor();
}

test("the matrix leads to a counterexample, which steps by key, button and click", async () => {
  const page = await open(index);
  await follow(page, page.getByRole("link", { name: "charged-once" }));
  expect(await shown(page, "h1")).toEqual(["charged-once is violated in 4 steps"]);
  expect(await shown(page, ".in-flight li")).toEqual(["nothing"]);

  await page.keyboard.press("ArrowRight");
  await page.getByRole("button", { name: "Next step" }).click();
  expect(await shown(page, ".current .headline")).toEqual(["client: retry"]);
  expect(await shown(page, ".changes.fresh")).toEqual(["1 2"]);
  expect(await shown(page, ".in-flight li")).toEqual(
    [1, 2].map((step) => `client → server PAY {id: 7} from step ${step}`),
  );

  await page.locator(".steps li:visible").nth(4).click();
  expect(await shown(page, ".figures .value")).toEqual(["2", "1"]);
  expect((await shown(page, ".current .side-by-side"))[0]).toMatch(/buggy[^]*charged 1 → 2[^]*fixed[^]*ignored/);

  await page.keyboard.press("ArrowLeft");
  await page.reload();
  expect(await shown(page, "output")).toEqual(["3"]);
  await follow(page, page.getByRole("link", { name: "All runs" }));
  await follow(page, page.getByRole("link", { name: "states" }).first());
  expect((await shown(page, ".fired"))[0]).toMatch(/server on PAY\s+\d+/);
});

test("a run of 60 steps among 8 nodes fits the window, and marks each fault", async () => {
  const page = await open(beside("ring", "html"));
  expect(await page.locator(".lane-names li").count()).toBe(8);
  for (const mark of [".crash", ".restart", ".lifeline.down", ".cut-off", ".heal", ".broken", ".drawing path.event"]) {
    expect(await page.locator(mark).count(), mark).toBeGreaterThan(0);
  }
  await page.keyboard.press("End");
  const [row, dot, panel] = await Promise.all(
    [".steps .now", ".receive >> nth=-1", ".controls"].map((selector) => page.locator(selector).boundingBox()),
  );
  expect(await shown(page, "output")).toEqual(["61"]);
  expect(dot.y + dot.height / 2).toBeCloseTo(row.y + row.height / 2, 0);
  for (const { y } of [row, panel]) expect(y > 0 && y < 900).toBe(true);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(1440);
});

test("a machine's loop is marked, and a very long run shows its end", async () => {
  expect(await shown(await open(beside("blinker", "html")), ".in-loop .tag")).toEqual(["loop starts", "back to 1"]);
  const long = await open(beside("counter", "html"));
  await long.keyboard.press("End");
  expect(await shown(long, ".changes.fresh")).toEqual(["999 1000"]);
});

test("the page follows the reader's light or dark theme", async () => {
  const brightness = async (colorScheme) => {
    const page = await open(index, { colorScheme });
    return Number((await page.evaluate("getComputedStyle(document.body).backgroundColor")).match(/\d+/)[0]);
  };
  expect(await brightness("light")).toBeGreaterThan(200);
  expect(await brightness("dark")).toBeLessThan(50);
});

test("hostile names are shown and never run, even without the page's content policy", async () => {
  const page = await open(index, { bypassCSP: true });
  await follow(page, page.locator(".matrix a.bad").first());
  await page.keyboard.press("End");
  expect((await shown(page, ".current"))[0]).toContain("</script><script>injected=1</script>");
  expect(await page.evaluate("[globalThis.injected, document.scripts.length, document.images.length]")).toEqual([
    undefined,
    1,
    0,
  ]);
});

test("Mermaid draws every diagram, with hostile names as text", async () => {
  const page = await browser.newPage({ offline: true });
  await page.addScriptTag({ path: createRequire(import.meta.url).resolve("mermaid/dist/mermaid.min.js") });
  for (const [trace, file] of files) {
    const { text } = marked
      .lexer(readFileSync(file.replace(/json$/, "md"), "utf8"))
      .find(({ lang }) => lang === "mermaid");
    await page.setContent((await page.evaluate((source) => globalThis.mermaid.render("drawn", source), text)).svg);
    expect(await page.locator("svg").textContent()).toContain(trace.violation.property.slice(0, 40));
  }
  expect(await page.evaluate("globalThis.injected")).toBeUndefined();
});
