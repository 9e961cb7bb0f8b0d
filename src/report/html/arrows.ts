/** Messages, drawn from the step that sends them to the step that delivers them, so that a late one crosses others. */
import { type Journey, typeOf } from "../../trace/messages.js";
import { type Content, element, type Markup } from "../markup.js";
import { WHY_DROPPED } from "../words/steps.js";
import { labelOf } from "../words/values.js";
import { between, coordinates, crossPath, type Grid, type Point, ROW } from "./grid.js";
import { label } from "./label.js";
import { during } from "./timed.js";

/** How many colours diagram.css has for message types. */
const HUES = 7;
/** An arrow stops this short of the middle of a step's mark. */
const CLEARANCE = 7;
const HEAD = 9;
const STUB = 34;
const BOWS = [0, 0.7, -0.7, 1.2, -1.2, 1.8, -1.8].map((rows) => rows * ROW);

export function arrowsOf(journeys: readonly Journey[], grid: Grid): { lines: Content; labels: Content } {
  const types = [...new Set(journeys.map(({ message }) => typeOf(message)))];
  const drawn = journeys.filter(({ message, sentAt, inFlightUntil }) => {
    const isSent = message.dropped !== "coalesced" && message.dropped !== "duplicate";
    return isSent && Math.max(sentAt, inFlightUntil) >= grid.first;
  });
  const hueOf = ({ message }: Journey): string => `hue${types.indexOf(typeOf(message)) % HUES}`;
  return {
    lines: drawn.map((journey) =>
      element(
        "g",
        {
          class: `message ${hueOf(journey)}`,
          ...during(journey.sentAt, Math.max(journey.sentAt, journey.inFlightUntil + 1)),
        },
        element("title", {}, fateOf(journey)),
        strokesOf(journey, grid),
      ),
    ),
    labels: drawn.map((journey) => labelsOf(journey, hueOf(journey), grid)),
  };
}

function fateOf({ message, sentAt, deliveredAt, lostAt }: Journey): string {
  const fates = [
    ...deliveredAt.map((step) => `delivered at step ${step}`),
    ...(lostAt === undefined ? [] : [`lost at step ${lostAt}`]),
    ...(message.dropped ? [WHY_DROPPED[message.dropped]] : []),
  ];
  return `${labelOf(message.message)} to ${message.to}: sent at step ${sentAt}, ${fates.join(", ") || "still in flight"}`;
}

function strokesOf({ message, sentAt, deliveredAt, lostAt }: Journey, grid: Grid): Content {
  const start = grid.at(message.from, sentAt);
  const receiver = grid.at(message.to, sentAt).x;
  const towards = receiver < start.x ? -1 : 1;
  const line = (end: Point, kind: string): Markup =>
    element("path", { class: kind, d: `M${coordinates(start)}L${coordinates(end)}` });
  const lostIn = (end: Point): Content => [
    line(end, "line broken"),
    element("path", { class: "cross", d: crossPath(end, 4.5) }),
  ];
  const short = receiver - (towards * grid.laneWidth) / 4;
  if (message.dropped) return lostIn({ x: short, y: start.y + ROW / 3 });
  if (lostAt === undefined && deliveredAt.length === 0) {
    // Steeper for a nearer receiver, so that a broadcast fans out.
    const far = { x: receiver === start.x ? start.x + STUB : receiver, y: start.y + ROW * 1.2 };
    const end = between(start, far, STUB / Math.hypot(far.x - start.x, far.y - start.y));
    return [
      line(end, "line pending"),
      element("circle", { class: "open", cx: end.x.toFixed(1), cy: end.y.toFixed(1), r: 2.5 }),
    ];
  }
  return [
    deliveredAt.map((step) => arrow(start, grid.at(message.to, step), grid)),
    lostAt !== undefined && lostIn({ x: short, y: grid.y(lostAt) }),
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

function arrow(start: Point, end: Point, grid: Grid): Content {
  const control = controlPoint(start, end, grid);
  const length = Math.hypot(end.x - control.x, end.y - control.y) || 1;
  const [tip, base] = [CLEARANCE, CLEARANCE + HEAD].map((back) => between(end, control, back / length));
  const barb = (side: number): string =>
    coordinates({ x: base.x + side * (tip.y - base.y), y: base.y - side * (tip.x - base.x) });
  return [
    element("path", { class: "line", d: `M${coordinates(start)}Q${coordinates(control)} ${coordinates(base)}` }),
    element("polygon", { class: "head", points: `${coordinates(tip)} ${barb(0.42)} ${barb(-0.42)}` }),
  ];
}

/** Beside the end of the arrow, on its far side. */
function labelsOf({ message, deliveredAt, lostAt }: Journey, hue: string, grid: Grid): Content {
  const isRightwards = grid.at(message.from, 0).x < grid.at(message.to, 0).x;
  // One step can lose many messages, whose labels would cover each other.
  const isLostAlone = lostAt !== undefined && grid.stepAt(lostAt)?.lost.length === 1;
  return [...deliveredAt, ...(isLostAlone ? [lostAt] : [])].map((step) =>
    label(typeOf(message), grid.at(message.to, step), isRightwards, hue, grid),
  );
}
