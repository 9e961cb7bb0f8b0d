/** Text as a terminal lays it out, where a Chinese character or an emoji takes two columns and an accent none. */
import stringWidth from "fast-string-width";

export function columnsOf(text: string): number {
  return stringWidth(text);
}

export function widestOf(texts: readonly string[]): number {
  return Math.max(0, ...texts.map(columnsOf));
}

export function padded(text: string, columns: number): string {
  return text + " ".repeat(Math.max(0, columns - columnsOf(text)));
}
