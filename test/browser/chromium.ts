import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";

export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
});
afterAll(() => browser.close());

/** The test fails if the page logs anything, throws, or asks for anything from elsewhere. */
export async function openPage(address, options = {}) {
  const isFile = address.startsWith("file:");
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, offline: isFile, ...options });
  const home = isFile ? address : new URL(address).origin;
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => request.url().includes(home) || complaints.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(complaints).toEqual([]);
  });
  await page.goto(address);
  return page;
}

/** Whether the element is in the window, with nothing over its middle or over either end of its diagonal. */
export function isUncovered(page, selector) {
  return page.locator(`${selector}:visible`).evaluate((target) => {
    const { x, y, width, height } = target.getBoundingClientRect();
    return [0.1, 0.5, 0.9].every((share) =>
      target.contains(target.ownerDocument.elementFromPoint(x + share * width, y + share * height)),
    );
  });
}
