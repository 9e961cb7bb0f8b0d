import picocolors from "picocolors";
import { visible } from "../words/text.js";
import { columnsOf } from "./columns.js";

export interface Style {
  readonly color?: boolean;
  /** Columns to wrap at. */
  readonly width?: number;
}

type Colour = "plain" | "bold" | "dim" | "red" | "green" | "yellow" | "cyan" | "magenta";

/** Every piece of text goes through one of the colours, which is where a user's text is made harmless. */
export type Pen = Readonly<Record<Colour, (text: string) => string>> & { readonly width: number };

export function penFor({ color = false, width = 120 }: Style): Pen {
  const colors = picocolors.createColors(color);
  const ink = (name: Exclude<Colour, "plain">) => (text: string) => colors[name](visible(text));
  return {
    plain: visible,
    bold: ink("bold"),
    dim: ink("dim"),
    red: ink("red"),
    green: ink("green"),
    yellow: ink("yellow"),
    cyan: ink("cyan"),
    magenta: ink("magenta"),
    width: Math.max(60, width),
  };
}

/** Breaks between pieces, and inside one only if it is longer than a line. Later lines hang by `hang`. */
export function wrap(pieces: readonly string[], width: number, hang = "  "): string[] {
  const lines: string[] = [];
  for (const piece of pieces.flatMap((whole) =>
    columnsOf(whole) > width - hang.length ? whole.split(" ") : [whole],
  )) {
    const last = lines.at(-1);
    if (last !== undefined && columnsOf(last) + 1 + columnsOf(piece) <= width) lines[lines.length - 1] += ` ${piece}`;
    else lines.push(last === undefined ? piece : hang + piece);
  }
  return lines;
}

export function indent(lines: readonly string[], by = "  "): string[] {
  return lines.map((line) => (line === "" ? line : by + line));
}

/** Puts an empty line between the blocks that are not empty. */
export function spaced(...blocks: readonly (readonly string[])[]): string[] {
  return blocks.filter((block) => block.length > 0).flatMap((block, at) => (at > 0 ? ["", ...block] : block));
}

/** GitHub Actions obeys a log line that starts with `::` or holds `##[`. */
export function joinLines(lines: readonly string[]): string {
  return lines.map((line) => line.replace(/^(\s*)::/, "$1\\::").replaceAll("##[", "##\\[")).join("\n");
}
