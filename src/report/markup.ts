/** HTML and XML, built so that text is escaped unless it is markup already. */
import { escape } from "html-escaper";
import { visible } from "./words/text.js";

export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | undefined | readonly Content[];
export type Attributes = Readonly<Record<string, string | number | boolean | undefined>>;

const VOID_ELEMENTS = ["meta", "link", "input"];

/** An attribute that is `false` or `undefined` is left out. */
export function element(name: string, attributes: Attributes = {}, ...children: Content[]): Markup {
  const written = Object.entries(attributes)
    .filter(([, value]) => value !== undefined && value !== false)
    .map(([key, value]) => ` ${key}="${value === true ? "" : serialized(value as string | number)}"`);
  const opening = `<${name}${written.join("")}>`;
  return new Markup(VOID_ELEMENTS.includes(name) ? opening : `${opening}${serialized(children)}</${name}>`);
}

/** Text whose line breaks are meant. */
export function lines(text: string): Markup {
  return new Markup(text.split("\n").map(serialized).join("\n"));
}

export function serialized(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === "object") return content.map(serialized).join("");
  return content === undefined || content === false ? "" : escape(visible(String(content)));
}
