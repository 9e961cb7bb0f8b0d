import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { verify } from "everyrun";
import { marked } from "marked";
import { expect, test } from "vitest";
import { writeReports } from "../../src/report/write.js";
import { project } from "../cli/project.js";
import { blinkerSpec, counterSpec, hostileSpec, paymentSpec, ringSpec } from "../report/specs.js";
import { browser, isUncovered, openPage } from "./chromium.js";

const { folder } = project();
const result = await verify([paymentSpec(), blinkerSpec, hostileSpec(), ringSpec, counterSpec(1000)], {
  maxDepth: 1000,
});
const { index, files } = await writeReports(result, folder);
const beside = (spec, extension) => [...files].find(([trace]) => trace.spec === spec)[1].replace(/json$/, extension);

const open = (file, options) => openPage(pathToFileURL(file).href, options);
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

test("each view has its own title, a link that leads nowhere says so, and the way back keeps the row", async () => {
  const page = await open(index, { viewport: { width: 1280, height: 720 } });
  expect(await page.title()).toBe("everyrun verify");
  expect((await shown(page, ".guide"))[0]).toMatch(/engine: one version[^]*As expected includes red cells/);
  await page.locator(".contents").getByRole("link", { name: "ring" }).click();
  await follow(page, page.getByRole("link", { name: "uneventful" }));
  expect(await page.title()).toBe("uneventful · ring");
  expect(await shown(page, ".keys")).toEqual(["Keys ← → Home End"]);

  await page.keyboard.press("End");
  await page.reload();
  for (const selector of ["h1", ".steps > .now"]) expect(await isUncovered(page, selector), selector).toBe(true);

  const step = page.url();
  await follow(page, page.getByRole("link", { name: "All runs" }));
  expect((await shown(page, "td:target"))[0]).toContain("uneventful");
  expect(await isUncovered(page, "td:target")).toBe(true);

  await page.goto(step.replace(/\d+$/, "999"));
  await page.getByText("This page has no such step").waitFor();
  await page.goto(step.replace(/#.*/, "#trace-gone"));
  await page.getByText("This report has nothing at that link").waitFor();
});

test("a run of 60 steps among 8 nodes fits the window, and marks each fault", async () => {
  const page = await open(beside("ring", "html"));
  expect(await page.locator(".lane-names li").count()).toBe(8);
  for (const mark of [".crash", ".restart", ".lifeline.down", ".cut-off", ".heal", ".broken", ".drawing path.event"]) {
    expect(await page.locator(mark).count(), mark).toBeGreaterThan(0);
  }
  await page.keyboard.press("End");
  const [row, dot, panel] = await Promise.all(
    [".steps > .now", ".receive >> nth=-1", ".controls"].map((selector) => page.locator(selector).boundingBox()),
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
  await follow(page, page.locator(".matrix a.bad", { hasText: "injected" }).first());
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
