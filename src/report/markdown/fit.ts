/** Keeps Markdown within the sizes that GitHub and Mermaid accept. */

export function lastThatFit<Item>(items: readonly Item[], room: number, sizeOf: (item: Item) => number): Item[] {
  let left = room;
  return items.slice(items.findLastIndex((item) => (left -= sizeOf(item)) < 0) + 1);
}

/** For Markdown with no fence in it. It is not cut within a character, an escape or a line break of a cell. */
export function clipped(markdown: string, most: number): string {
  if (markdown.length <= most) return markdown;
  return `${markdown.slice(0, most).replace(/(\p{Cs}|\\+|<b?r?)$/u, "")}… (the rest is in the saved trace)`;
}
