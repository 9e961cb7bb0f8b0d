import { element, type Markup } from "../markup.js";
import { shortened } from "../words/text.js";
import type { Grid, Point } from "./grid.js";

const LETTER_WIDTH = 6.8;

/** A word beside a step's mark; or under it, where it would pass the edge of the drawing. */
export function label(name: string, mark: Point, isOnRight: boolean, kind: string, grid: Grid): Markup {
  const text = shortened(name, 24);
  const width = text.length * LETTER_WIDTH;
  const wanted = mark.x + (isOnRight ? 11 : -11);
  const x = Math.round(isOnRight ? Math.min(wanted, grid.width - width) : Math.max(wanted, width));
  const y = mark.y + (Math.abs(x - wanted) < 3 ? 4 : 19);
  return element("text", { class: `label ${kind}`, x, y, "text-anchor": isOnRight ? "start" : "end" }, text);
}
