/** The HTML reports: one file each, which loads nothing and runs no script but its own. */
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { CommandResult } from "../../run/result.js";
import { type Content, element, Markup } from "../markup.js";
import { SIGNATURE } from "../own-files.js";
import { titleOf } from "../words/verdict.js";
import type { Exhibit } from "./exhibit.js";
import { overview } from "./overview.js";

/** A check that finds nothing does not pay for loading the diagrams. */
async function viewOf(exhibit: Exhibit, isInIndex: boolean): Promise<Markup> {
  return (await import("./counterexample.js")).counterexampleView(exhibit, isInIndex);
}

export async function indexPage(result: CommandResult, exhibits: readonly Exhibit[]): Promise<string> {
  const views = await Promise.all(exhibits.map((exhibit) => viewOf(exhibit, true)));
  return page(`everyrun ${result.command}`, [overview(result, exhibits), views]);
}

export async function counterexamplePage(exhibit: Exhibit): Promise<string> {
  return page(titleOf(exhibit.trace), await viewOf(exhibit, false));
}

function browserFile(name: string): string {
  return readFileSync(createRequire(import.meta.url).resolve(`#browser/${name}`), "utf8").replaceAll("\r\n", "\n");
}

function page(title: string, body: Content): string {
  const script = browserFile("viewer.js");
  const style = ["page.css", "diagram.css", "panel.css"].map(browserFile).join("");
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
    element("body", {}, body, element("script", { type: "module" }, new Markup(script))),
  );
  return `<!doctype html>\n${SIGNATURE}\n${html.source}\n`;
}
