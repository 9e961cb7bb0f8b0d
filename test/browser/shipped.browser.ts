/**
 * The shipped counterexamples on a laptop, on a phone and on paper: by default those that are committed, and with
 * REPORTS=folder every page that a command wrote there. SCREENSHOTS=folder keeps a picture of each.
 */
import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { simulate, verify } from "everyrun";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { counterexamplePage } from "../../src/report/html/page.js";
import { writeReports } from "../../src/report/write.js";
import { readTrace } from "../../src/trace/file.js";
import { project, ROOT } from "../cli/project.js";
import { expectTrueVerdicts } from "../report/claims.js";
import { isUncovered, openPage } from "./chromium.js";

const { REPORTS, SCREENSHOTS } = process.env;
const LAPTOP = { width: 1280, height: 720 };
const PHONE = { width: 390, height: 664 };
/** A4 within the page's margins. */
const PAPER = { width: 703, height: 1032 };

const here = project();
const suspicion = await verify("valkey-election", { scenario: "false-suspicion-of-five", workers: 1 });
const saved = await writeReports(suspicion, here.path("reports"));

async function drawn(name, trace) {
  here.write({ [`${name}.html`]: await counterexamplePage({ trace, file: "trace.json", confirmations: [] }) });
  return [name, here.path(`${name}.html`)];
}

async function committedPages() {
  const files = execFileSync("git", ["ls-files", "reports/*.json", ":!*.confirmed.json"], {
    cwd: ROOT,
    encoding: "utf8",
  });
  const pages = files
    .trim()
    .split("\n")
    .map(async (file) => drawn(file.replace(/^reports.|.json$/g, ""), await readTrace(join(ROOT, file))));
  const options = { engine: "buggy", set: { candidates: 3, primaries: 7 }, seed: 1, workers: 1 };
  const { trace } = (await simulate("valkey-election", options)).runs[0].properties.find((one) => one.trace);
  expect(trace.nodes).toHaveLength(9);
  return Promise.all([...pages, drawn("nine-nodes", trace)]);
}

const pages = REPORTS
  ? globSync("*/*/*/*.html", { cwd: REPORTS }).map((file) => [file.replace(/.html$/, ""), resolve(REPORTS, file)])
  : await committedPages();

async function keepPicture(page, name, medium) {
  if (!SCREENSHOTS) return;
  const stem = join(SCREENSHOTS, `${name.replaceAll("/", "_")}.${medium}`);
  await (medium === "paper"
    ? page.pdf({ path: `${stem}.pdf`, format: "A4" })
    : page.screenshot({ path: `${stem}.png` }));
}

/** Runs in the page. Names whatever is cut off, runs over something else, or has parted from its row. */
function flawsOfLayout() {
  const { document, innerWidth, matchMedia } = globalThis;
  const all = (selector) => [...document.querySelectorAll(`main:not([hidden]) :is(${selector})`)];
  const box = (one) => one.getBoundingClientRect();
  const overlap = (one, other) =>
    Math.min(one.right, other.right) - Math.max(one.left, other.left) > 1 &&
    Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top) > 1;
  const isClipped = (one) => one.scrollWidth > one.clientWidth + 1 || one.scrollHeight > one.clientHeight + 1;
  const isWithin = (inner, outer) => inner.left >= outer.left - 1 && inner.right <= outer.right + 1;
  const names = all(".lane-names span");
  const [diagram, panel] = [...all(".diagram"), ...all(".panel")].map(box);
  const isPanelBeside = panel?.left > diagram?.left + 1;
  const flaws = {
    "the page is too wide": document.documentElement.scrollWidth > innerWidth ? [document.body] : [],
    "is cut off": all(
      `.told .title, .matrix${matchMedia("print").matches ? ", .effects, .current, .scroll" : ""}`,
    ).filter(isClipped),
    "is off the page": all(".told, .matrix td, .nodes td").filter(
      (one) => !isWithin(box(one), { left: 0, right: innerWidth }),
    ),
    "has no room": all(".told").filter((one) => box(one).width < 180),
    "is shortened": names.filter((one) => one.textContent !== one.parentElement.title),
    "runs into another name": names.filter((one) =>
      names.some((other) => other !== one && overlap(box(one), box(other))),
    ),
    "runs under the panel": all(".drawing, .told").filter((one) => isPanelBeside && box(one).right > panel.left),
    "has parted from its drawing": all(".steps > li").filter((row) => {
      const [own, drawing] = [row, row.querySelector(".drawing")].map(box);
      return Math.abs(own.top - drawing.top) + Math.abs(own.bottom - drawing.bottom) > 1;
    }),
  };
  return Object.entries(flaws).flatMap(([flaw, found]) =>
    found.map((one) => `${one.textContent.slice(0, 60)}: ${flaw}`),
  );
}

test.each(pages)("%s can be followed on a laptop, on a phone and on paper", async (name, file) => {
  const page = await openPage(pathToFileURL(file).href);
  const last = Number(await page.getByRole("slider").getAttribute("max"));
  for (const [medium, viewport] of Object.entries({ laptop: LAPTOP, phone: PHONE })) {
    await page.setViewportSize(viewport);
    await page.goto("about:blank").then(() => page.goto(pathToFileURL(file).href));
    expect(await page.evaluate(flawsOfLayout), medium).toEqual([]);

    // The mouse stays where it is, so a button that moves is missed.
    const { x, y } = await page.getByRole("button", { name: "Next step" }).boundingBox();
    await page.mouse.move(x + 10, y + 10);
    for (let step = 0; step < last; step++) await Promise.all([page.mouse.down(), page.mouse.up()]);
    expect(await page.locator("output").textContent(), medium).toBe(String(last));
    await keepPicture(page, name, medium);
    for (const selector of ["h1", '[data-by="-1"]', '[data-by="1"]', ".steps > .now .told"])
      expect(await isUncovered(page, selector), `${selector} on a ${medium}`).toBe(true);
  }

  await page.setViewportSize(PAPER);
  await page.emulateMedia({ media: "print" });
  await keepPicture(page, name, "paper");
  expect(await page.evaluate(flawsOfLayout), "paper").toEqual([]);
  expect(await page.locator(".panel .field:visible").count()).toBeGreaterThan(0);
  expect(await page.evaluate('getComputedStyle(document.querySelector(".steps > li")).breakInside')).toBe("avoid");
});

test("the overview keeps every column on a laptop, on a phone and on paper", async () => {
  const page = await openPage(pathToFileURL(REPORTS ? resolve(REPORTS, "index.html") : saved.index).href);
  for (const [medium, viewport] of Object.entries({ laptop: LAPTOP, phone: PHONE, paper: PAPER })) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ media: medium === "paper" ? "print" : "screen" });
    await keepPicture(page, "overview", medium);
    expect(await page.evaluate(flawsOfLayout), medium).toEqual([]);
    expect(await page.locator("td[data-engine]:visible").count()).toBe(await page.locator("td[data-engine]").count());
  }
});

test("Valkey's fix, which avoids the steps of a false suspicion and still breaks the property, is never green", async () => {
  expect(expectTrueVerdicts(suspicion, saved, suspicion.runs)).toContainEqual(
    expect.stringMatching(/^breaks it by other/),
  );
  const page = await openPage(
    pathToFileURL(here.path("reports/valkey-election/false-suspicion-of-five/buggy/no-needless-reset.html")).href,
  );
  await page.locator('.card[data-engine="fixed"] a.verdict.bad').click({ trial: true });
  expect(await page.locator(".verdict.good, .cure").count()).toBe(0);
});
