/** Where things go in the sequence diagram: a column for each lane and a row for each step. */
import type { TraceStep } from "../../trace/trace.js";
import type { Lanes } from "../words/lanes.js";
import type { Frame } from "../words/timeline.js";

/** The height of a row of the step list in diagram.css, which the drawing lies over. */
export const ROW = 46;

const WIDTH_TO_SHARE = 460;
const MIN_LANE = 62;
const MAX_LANE = 130;
/** Room beside the outer lanes, for the labels of messages. */
const MARGIN = 26;

export interface Point {
  readonly x: number;
  readonly y: number;
}

export class Grid {
  readonly laneWidth: number;
  readonly width: number;
  readonly height: number;
  readonly first: number;
  /** The place of each step that acts on one lane. */
  readonly marks: readonly Point[];

  constructor(
    readonly lanes: Lanes,
    private readonly frames: readonly Frame[],
  ) {
    this.laneWidth = Math.max(MIN_LANE, Math.min(MAX_LANE, Math.floor(WIDTH_TO_SHARE / lanes.names.length)));
    this.width = this.laneWidth * lanes.names.length + 2 * MARGIN;
    this.height = ROW * frames.length;
    this.first = frames[0].number;
    this.marks = frames.flatMap(({ step, number }) => {
      const [lane, last] = lanes.spanOf(step);
      return lane === last ? [{ x: this.x(lane), y: this.y(number) }] : [];
    });
  }

  x(lane: number): number {
    return MARGIN + (lane + 0.5) * this.laneWidth;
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
}

export function between(start: Point, end: Point, share: number): Point {
  return { x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share };
}

export function coordinates({ x, y }: Point): string {
  return `${Math.round(x * 10) / 10},${Math.round(y * 10) / 10}`;
}

export function crossPath(centre: Point, arm: number): string {
  return `M${coordinates(centre)}m${-arm},${-arm}l${2 * arm},${2 * arm}m0,${-2 * arm}l${-2 * arm},${2 * arm}`;
}
