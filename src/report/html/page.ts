/** The HTML reports: one file each, which loads nothing and runs no script but its own. */
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { CommandResult } from "../../run/result.js";
import { type Content, element, Markup } from "../markup.js";
import { SIGNATURE } from "../own-files.js";
import { ALONE, anchorOf, type Exhibit, type Surroundings, tabTitleOf } from "./exhibit.js";
import { overview, overviewTitle } from "./overview.js";
import { runView } from "./run.js";

const STYLES = ["page.css", "overview.css", "diagram.css", "panel.css", "calls.css", "print.css"];

/** A check that finds nothing does not pay for loading the diagrams. */
async function viewOf(exhibit: Exhibit, surroundings: Surroundings): Promise<Markup> {
  return (await import("./counterexample.js")).counterexampleView(exhibit, surroundings);
}

export async function indexPage(result: CommandResult, exhibits: readonly Exhibit[]): Promise<string> {
  const { runs, command } = result;
  const surroundings: Surroundings = { runs, index: "", addressOf: (trace) => `#${anchorOf(trace)}` };
  return page(overviewTitle(result), [
    overview(result, exhibits),
    runs.map((run) => runView(run, command === "verify")),
    await Promise.all(exhibits.map((exhibit) => viewOf(exhibit, surroundings))),
  ]);
}

export async function counterexamplePage(exhibit: Exhibit, surroundings = ALONE): Promise<string> {
  return page(tabTitleOf(exhibit.trace), await viewOf(exhibit, surroundings));
}

export function reportStyle(): string {
  return STYLES.map(browserFile).join("");
}

function browserFile(name: string): string {
  return readFileSync(createRequire(import.meta.url).resolve(`#browser/${name}`), "utf8").replaceAll("\r\n", "\n");
}

function page(title: string, body: Content): string {
  const script = browserFile("viewer.js").replace(/^import .*"\.\/timed\.js";$/m, () => browserFile("timed.js"));
  const style = reportStyle();
  const allow = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
  const policy = `default-src 'none'; img-src data:; style-src ${allow(style)}; script-src ${allow(script)}`;
  const head = [
    element("meta", { charset: "utf-8" }),
    element("meta", { "http-equiv": "Content-Security-Policy", content: policy }),
    element("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
    element("link", { rel: "icon", href: "data:," }),
    element("title", {}, title),
    element("style", {}, new Markup(style)),
  ];
  const html = element(
    "html",
    { lang: "en" },
    element("head", {}, head),
    element(
      "body",
      {},
      element("p", { class: "notice", role: "alert", hidden: true }),
      body,
      element("script", { type: "module" }, new Markup(script)),
    ),
  );
  return `<!doctype html>\n${SIGNATURE}\n${html.source}\n`;
}
