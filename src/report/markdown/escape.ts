import { visible } from "../words/text.js";

/** Text that stays text in a paragraph, a heading, a list or a table of GitHub's Markdown. */
export function plain(text: string): string {
  return visible(text.trim())
    .replace(/[\\`*[\]<>|~&$#]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|^[-+=]|:(?=\/\/|\w+:)|(?<=www)\./gi, "\\$&")
    .replace(/^(\d+)([.)])/, "$1\\$2")
    .replaceAll("@", "@&#8203;");
}

function longestTicks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

export function fenced(language: string, lines: readonly string[]): string {
  const body = lines.map(visible).join("\n");
  const fence = "`".repeat(Math.max(3, longestTicks(body) + 1));
  return `${fence}${language}\n${body}\n${fence}`;
}

/** The cells are Markdown already. */
export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}

/** Joins the blocks that are there. */
export function blocks(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}
