/** Messages, drawn from the step that sends them to the step that delivers them, so that a late one crosses others. */
import { type Journey, typeOf } from "../../trace/messages.js";
import { type Attributes, element, type Markup } from "../markup.js";
import { WHY_DROPPED } from "../words/steps.js";
import { labelOf } from "../words/values.js";
import { between, coordinates, cross, type Grid, type Point, ROW, type Glyph } from "./grid.js";
import { label } from "./label.js";
import { during } from "./timed.js";

/** How many colours diagram.css has for message types. */
const HUES = 7;
/** An arrow stops this short of the middle of a step's mark. */
const CLEARANCE = 7;
const HEAD = 9;
const STUB = 34;
const BOWS = [0, 0.7, -0.7, 1.2, -1.2, 1.8, -1.8].map((rows) => rows * ROW);

export interface Arrows {
  /** What the arrows refer to, for some SVG element of the diagram to hold. */
  readonly heads: readonly Markup[];
  readonly strokes: readonly Glyph[];
  readonly labels: readonly Glyph[];
}

/** `id` keeps the heads of this diagram apart from those of others on the page. */
export function arrowsOf(journeys: readonly Journey[], grid: Grid, id: string): Arrows {
  const types = [...new Set(journeys.map(({ message }) => typeOf(message)))];
  const drawn = journeys.filter(({ message, sentAt, inFlightUntil }) => {
    const isSent = message.dropped !== "coalesced" && message.dropped !== "duplicate";
    return isSent && Math.max(sentAt, inFlightUntil) >= grid.first;
  });
  const hueOf = ({ message }: Journey): string => `hue${types.indexOf(typeOf(message)) % HUES}`;
  return {
    heads: [...new Set(drawn.map(hueOf))].map((hue) => head(`${id}-${hue}`, hue)),
    strokes: drawn.flatMap((journey) => strokesOf(journey, hueOf(journey), `${id}-${hueOf(journey)}`, grid)),
    labels: drawn.flatMap((journey) => labelsOf(journey, hueOf(journey), grid)),
  };
}

/** A marker turns with its line, however the row is stretched. */
function head(id: string, hue: string): Markup {
  return element(
    "marker",
    { id, class: hue, orient: "auto", markerUnits: "userSpaceOnUse", refX: CLEARANCE + HEAD, overflow: "visible" },
    element("path", { class: "head", d: `M0,-4L${HEAD},0L0,4z` }),
  );
}

function fateOf({ message, sentAt, deliveredAt, lostAt }: Journey): string {
  const fates = [
    ...deliveredAt.map((step) => `delivered at step ${step}`),
    ...(lostAt === undefined ? [] : [`lost at step ${lostAt}`]),
    ...(message.dropped ? [WHY_DROPPED[message.dropped]] : []),
  ];
  return `${labelOf(message.message)} to ${message.to}: sent at step ${sentAt}, ${fates.join(", ") || "still in flight"}`;
}

function strokesOf(journey: Journey, hue: string, headId: string, grid: Grid): Glyph[] {
  const { message, sentAt, deliveredAt, lostAt, inFlightUntil } = journey;
  const styled = (kind: string): Attributes => ({
    class: `message ${hue} ${kind}`.trimEnd(),
    ...during(sentAt, Math.max(sentAt, inFlightUntil + 1)),
  });
  const start = grid.at(message.from, sentAt);
  const receiver = grid.at(message.to, sentAt).x;
  const line = (end: Point, kind: string, control?: Point): Glyph => {
    const d = `M${coordinates(start)}${control ? `Q${coordinates(control)} ` : "L"}${coordinates(end)}`;
    const heights = [start.y, end.y, (control ?? end).y];
    const path = element("path", { ...styled(kind), d }, element("title", {}, fateOf(journey)));
    return grid.line(Math.min(...heights), Math.max(...heights), path);
  };
  const arrow = (end: Point): Glyph[] => {
    const control = controlPoint(start, end, grid);
    const share = Math.max(0, 1 - (CLEARANCE + HEAD) / Math.hypot(end.x - start.x, end.y - start.y));
    const base = between(between(start, control, share), between(control, end, share), share);
    const [{ x: x1, y: y1 }, { x: x2, y: y2 }] = [grid.shareOfRow(base, end), grid.shareOfRow(end)];
    const tip = element("line", { ...styled(""), x1, y1, x2, y2, "marker-end": `url(#${headId})` });
    return [line(end, "line", control), grid.inRowOf(end, tip)];
  };
  const lostIn = (y: number): Glyph[] => {
    const end = { x: receiver - ((receiver < start.x ? -1 : 1) * grid.laneWidth) / 4, y };
    return [line(end, "line broken"), grid.mark(end, cross(4.5), styled(""))];
  };
  if (message.dropped) return lostIn(start.y + ROW / 3);
  if (lostAt === undefined && deliveredAt.length === 0) {
    // Steeper for a nearer receiver, so that a broadcast fans out.
    const far = { x: receiver === start.x ? start.x + STUB : receiver, y: start.y + ROW * 1.2 };
    const end = between(start, far, Math.min(0.35, STUB / Math.hypot(far.x - start.x, far.y - start.y)));
    return [line(end, "line pending"), grid.mark(end, element("circle", { class: "open", r: 2.5 }), styled(""))];
  }
  return [
    ...deliveredAt.flatMap((step) => arrow(grid.at(message.to, step))),
    ...(lostAt === undefined ? [] : lostIn(grid.y(lostAt))),
  ];
}

/** An arrow bows to miss the marks of the steps that it passes, and a node's message to itself bows to the right. */
function controlPoint(start: Point, end: Point, { marks }: Grid): Point {
  const middle = between(start, end, 0.5);
  if (start.x === end.x) return { x: start.x + ROW, y: middle.y };
  const length = Math.hypot(end.x - start.x, end.y - start.y);
  const along = { x: (end.x - start.x) / length, y: (end.y - start.y) / length };
  const passed = marks.filter(({ y }) => start.y < y && y < end.y);
  const misses = (bow: number): boolean =>
    passed.every(({ x, y }) => {
      const share = ((x - start.x) * along.x + (y - start.y) * along.y) / length;
      const aside = (x - start.x) * along.y - (y - start.y) * along.x;
      return Math.abs(aside - 2 * share * (1 - share) * bow) > 2 * CLEARANCE;
    });
  const bow = BOWS.find(misses) ?? 0;
  return { x: middle.x + bow * along.y, y: middle.y - bow * along.x };
}

/** Beside the end of the arrow, on its far side. */
function labelsOf({ message, deliveredAt, lostAt }: Journey, hue: string, grid: Grid): Glyph[] {
  const isRightwards = grid.at(message.from, 0).x < grid.at(message.to, 0).x;
  // One step can lose many messages, whose labels would cover each other.
  const isLostAlone = lostAt !== undefined && grid.stepAt(lostAt)?.lost.length === 1;
  return [...deliveredAt, ...(isLostAlone ? [lostAt] : [])].map((step) =>
    label(typeOf(message), grid.at(message.to, step), isRightwards, hue, grid),
  );
}
