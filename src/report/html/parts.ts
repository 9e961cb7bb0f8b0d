/** Small pieces that every view uses. */
import type { Problem } from "../../run/result.js";
import { type Content, element, lines, type Markup } from "../markup.js";
import { problemText } from "../terminal/index.js";

/** With an address it is a link. */
export function tag(tone: string, text: string, href?: string): Markup {
  return element(href === undefined ? "span" : "a", { class: `tag ${tone}`, href }, text);
}

export function note(...content: Content[]): Markup {
  return element("p", { class: "name" }, content);
}

export function listCard(title: string, items: readonly Content[]): Markup {
  const list = element(
    "ul",
    {},
    items.map((item) => element("li", {}, item)),
  );
  return element("div", { class: "card" }, element("h3", {}, title), items.length > 0 ? list : note("none"));
}

/** It stays at the top of the window. Since it is the first thing in its view, what is in it never moves. */
export function titleBar(crumbs: Content, title: string, controls?: Content): Markup {
  const heading = element("div", {}, element("p", { class: "crumbs" }, crumbs), element("h1", {}, title));
  return element("header", { class: "title-bar" }, heading, controls);
}

export function problemView(problem: Problem): Markup {
  return element("pre", { class: "why" }, lines(problemText(problem)));
}
