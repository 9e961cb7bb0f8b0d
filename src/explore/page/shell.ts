/** The page before it shows anything, with its script and its styles. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { reportStyle } from "../../report/html/page.js";
import { element } from "../../report/markup.js";

const STYLES = ["frame", "offers", "run", "narrow"];

export function shell(name: string): ReadonlyMap<string, { type: string; text: string }> {
  const read = (specifier: string): string => readFileSync(createRequire(import.meta.url).resolve(specifier), "utf8");
  const head = [
    element("meta", { charset: "utf-8" }),
    element("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
    element("link", { rel: "icon", href: "data:," }),
    element("link", { rel: "stylesheet", href: "explorer.css" }),
    element("title", {}, `${name} - everyrun explore`),
    element("script", { type: "module", src: "explorer.js" }),
  ];
  const body = [
    element("div", { id: "problem", role: "alert" }),
    element("main", { id: "scene" }, element("p", { class: "name loading" }, `Loading ${name}…`)),
    element("div", { id: "search", role: "status" }),
    element("p", { id: "toast", role: "status" }),
  ];
  const html = element("html", { lang: "en" }, element("head", {}, head), element("body", { class: "explorer" }, body));
  return new Map([
    ["/", { type: "text/html", text: `<!doctype html>\n${html.source}\n` }],
    ["/explorer.js", { type: "text/javascript", text: read("#explorer-script") }],
    [
      "/explorer.css",
      { type: "text/css", text: reportStyle() + STYLES.map((style) => read(`#explorer-styles/${style}.css`)).join("") },
    ],
  ]);
}
