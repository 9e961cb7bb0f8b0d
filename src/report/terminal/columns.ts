/** Text as a terminal lays it out, where a Chinese character or an emoji takes two columns and an accent none. */
import measure from "fast-string-truncated-width";

export function columnsOf(text: string): number {
  return measure(text).width;
}

export function cutTo(text: string, columns: number): string {
  return text.slice(0, measure(text, { limit: columns }).index);
}

export function widestOf(texts: readonly string[]): number {
  return Math.max(0, ...texts.map(columnsOf));
}

export function padded(text: string, columns: number): string {
  return text + " ".repeat(Math.max(0, columns - columnsOf(text)));
}
