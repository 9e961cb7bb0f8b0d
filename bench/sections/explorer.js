import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chromium } from "playwright-core";
import { MAIN, ROOT } from "../measure.js";
import { heading, row, whole } from "../table.js";

const TRACE = "reports/nats-catchup/any-timing-bug/buggy/acked-messages-survive.json";
const STEPS = 30;
const SECONDS = 60;

/** Runs in the page. Takes steps that it has not seen before, and times each from the click to the frame that shows it. */
async function takeSteps(count) {
  const { document, MutationObserver, requestAnimationFrame } = globalThis;
  const times = [];
  for (let step = 0; step < count; step++) {
    const offers = document.querySelectorAll("#offers > .offer");
    const control = offers[0] ?? document.querySelector('[data-go="0"]');
    const started = performance.now();
    (offers[step % Math.min(3, offers.length)] ?? control).click();
    await new Promise((done) => {
      const observer = new MutationObserver(() => document.body.ariaBusy === "false" && done(observer.disconnect()));
      observer.observe(document.body, { attributes: true });
    });
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - started);
  }
  const answers = performance.getEntriesByType("resource").filter(({ name }) => name.endsWith("/view"));
  return [answers.slice(-count).map(({ duration }) => duration), times];
}

export default async function explorer() {
  heading(`The explorer on NATS: ${STEPS} new steps`, "Page", "Answer, median", "Slowest", "Drawn, median", "Slowest");
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  for (const isBeside of [false, true]) {
    const options = { cwd: ROOT, stdio: ["ignore", "pipe", "ignore"], timeout: SECONDS * 1000 };
    const server = spawn(process.execPath, [MAIN, "explore", TRACE, "--at", "0"], options);
    const [address] = await once(server.stdout, "data", { signal: AbortSignal.timeout(SECONDS * 1000) });
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.goto(String(address).trim());
    if (isBeside) await page.getByLabel("Compare with").selectOption("fixed");
    await page.locator('body[aria-busy="false"] .scene').waitFor();
    const figures = (await page.evaluate(takeSteps, STEPS)).flatMap((times) => {
      const sorted = times.toSorted((left, right) => left - right);
      return [sorted[STEPS >> 1], sorted.at(-1)].map((milliseconds) => `${whole(milliseconds)} ms`);
    });
    row(isBeside ? "Two engines" : "One engine", ...figures);
    await page.close();
    server.kill();
  }
  await browser.close();
}
