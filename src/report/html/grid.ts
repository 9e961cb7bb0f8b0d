/**
 * Where things go in the sequence diagram: a column for each lane and a row for each step. The sizes are nominal. Each
 * row draws its own slice, stretched to the room that it gets, so text can wrap and a page can break between any two.
 */
import type { TraceStep } from "../../trace/trace.js";
import { type Attributes, type Content, element, type Markup } from "../markup.js";
import type { Lanes } from "../words/lanes.js";
import type { Frame } from "../words/timeline.js";

export const ROW = 46;

const WIDTH_TO_SHARE = 400;
const MIN_LANE = 40;
const MAX_LANE = 130;

export interface Point {
  readonly x: number;
  readonly y: number;
}

/** A part of the drawing, and the steps whose rows it touches. */
export interface Glyph {
  readonly from: number;
  readonly to: number;
  /** A line is drawn in the grid's own coordinates, and stretches with its rows. A mark keeps its size. */
  readonly layer: "lines" | "marks";
  readonly markup: Markup;
}

export class Grid {
  readonly laneWidth: number;
  readonly width: number;
  readonly height: number;
  readonly first: number;
  readonly last: number;
  /** The place of each step that acts on one lane. */
  readonly marks: readonly Point[];

  constructor(
    readonly lanes: Lanes,
    private readonly frames: readonly Frame[],
  ) {
    this.laneWidth = Math.max(MIN_LANE, Math.min(MAX_LANE, Math.floor(WIDTH_TO_SHARE / lanes.names.length)));
    this.width = this.laneWidth * lanes.names.length;
    this.height = ROW * frames.length;
    this.first = frames[0].number;
    this.last = this.first + frames.length - 1;
    this.marks = frames.flatMap(({ step, number }) => {
      const [lane, last] = lanes.spanOf(step);
      return lane === last ? [{ x: this.x(lane), y: this.y(number) }] : [];
    });
  }

  x(lane: number): number {
    return (lane + 0.5) * this.laneWidth;
  }

  y(step: number): number {
    return (Math.max(step, this.first) - this.first + 0.5) * ROW;
  }

  stepAt(number: number): TraceStep | undefined {
    return this.frames[number - this.first]?.step;
  }

  at(node: string, step: number): Point {
    return { x: this.x(this.lanes.names.indexOf(node)), y: this.y(step) };
  }

  /** A line that stays between two heights. */
  line(top: number, bottom: number, markup: Markup): Glyph {
    return { from: this.rowAt(top), to: this.rowAt(bottom), layer: "lines", markup };
  }

  /** A mark, drawn in pixels around the origin, and set at a point. */
  mark(point: Point, content: Content, attributes: Attributes = {}): Glyph {
    return this.inRowOf(point, element("svg", { ...this.shareOfRow(point), ...attributes }, content));
  }

  /** For markup that places itself by `shareOfRow`. */
  inRowOf({ y }: Point, markup: Markup): Glyph {
    return { from: this.rowAt(y), to: this.rowAt(y), layer: "marks", markup };
  }

  /** A point as percentages of its own row, or of the row of another. */
  shareOfRow({ x, y }: Point, other: Point = { x, y }): { x: string; y: string } {
    const percent = (share: number): string => `${Math.round(1000 * share) / 10}%`;
    return { x: percent(x / this.width), y: percent(y / ROW - (this.rowAt(other.y) - this.first)) };
  }

  /** The drawing of each row. */
  slices(glyphs: readonly Glyph[]): Markup[] {
    const rows = this.frames.map(() => ({ lines: [] as Markup[], marks: [] as Markup[] }));
    for (const { from, to, layer, markup } of glyphs) {
      for (let step = from; step <= to; step++) rows[step - this.first][layer].push(markup);
    }
    return rows.map(({ lines, marks }, row) =>
      element(
        "svg",
        { class: "drawing", width: this.width, "aria-hidden": "true" },
        element(
          "svg",
          { class: "lines", viewBox: `0 ${row * ROW} ${this.width} ${ROW}`, preserveAspectRatio: "none" },
          lines,
        ),
        marks,
      ),
    );
  }

  private rowAt(y: number): number {
    return Math.max(this.first, Math.min(this.last, this.first + Math.floor(y / ROW)));
  }
}

export function between(start: Point, end: Point, share: number): Point {
  return { x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share };
}

export function coordinates({ x, y }: Point): string {
  return `${Math.round(x * 10) / 10},${Math.round(y * 10) / 10}`;
}

export function cross(arm: number, kind = "cross"): Markup {
  return element("path", { class: kind, d: `M${-arm},${-arm}L${arm},${arm}M${arm},${-arm}L${-arm},${arm}` });
}
