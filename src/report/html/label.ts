import { element } from "../markup.js";
import { shortened } from "../words/text.js";
import type { Grid, Point, Glyph } from "./grid.js";

const LETTER_WIDTH = 6.8;

/** A word beside a step's mark; or under it, where it would pass the edge of the drawing. */
export function label(name: string, mark: Point, isOnRight: boolean, kind: string, grid: Grid): Glyph {
  const text = shortened(name, Math.min(24, Math.floor(grid.width / LETTER_WIDTH)));
  const width = text.length * LETTER_WIDTH;
  const wanted = mark.x + (isOnRight ? 11 : -11);
  const x = isOnRight ? Math.min(wanted, grid.width - width) : Math.max(wanted, width);
  const place = { x: Math.round(x - mark.x), y: Math.abs(x - wanted) < 3 ? 4 : 19 };
  const anchor = isOnRight ? "start" : "end";
  return grid.mark(mark, element("text", { class: `label ${kind}`, ...place, "text-anchor": anchor }, text));
}
