/** The sequence diagram, with each step told in words beside its row. */
import type { StepKind } from "../../model/step.js";
import type { Execution } from "../../trace/trace.js";
import { element, type Markup } from "../markup.js";
import { lanesOf, nodesTouchedBy } from "../words/lanes.js";
import { crashedIn } from "../words/steps.js";
import { groupBy, shortened } from "../words/text.js";
import type { Frame, Timeline } from "../words/timeline.js";
import { eventName } from "../words/values.js";
import { arrowsOf } from "./arrows.js";
import { cross, Grid, ROW, type Glyph } from "./grid.js";
import { label } from "./label.js";
import { type RowNotes, stepList } from "./step-list.js";
import { stretchesOf } from "./timed.js";

const LETTER_WIDTH = 7.4;
const MAX_NAME = 24;

export interface DiagramOptions extends RowNotes {
  /** A word that no other diagram on the page has. */
  readonly id: string;
}

export function diagramView(execution: Execution, { frames, journeys }: Timeline, options: DiagramOptions): Markup {
  const grid = new Grid(lanesOf(execution), frames);
  const { heads, strokes, labels } = arrowsOf([...journeys.values()], grid, options.id);
  const drawings = grid.slices([
    ...partitions(frames, grid),
    ...lifelines(frames, grid),
    ...strokes,
    ...frames.flatMap((frame) => marks(frame, grid)),
    ...labels,
  ]);
  const lanes = element(
    "div",
    { class: "lanes" },
    element("svg", { width: grid.width, "aria-hidden": "true" }, heads),
    laneNames(grid),
    legend(frames),
  );
  // A table's head is printed again on each sheet.
  const sheet = [element("div", { class: "table-head" }, lanes), stepList(frames, drawings, options)];
  return element("div", { class: "diagram" }, element("div", { class: "table" }, sheet));
}

/** Names that are wider than their lanes take two lines by turns, or stand upright. Initials fit any lane. */
function laneNames({ lanes, laneWidth }: Grid): Markup {
  const widest = LETTER_WIDTH * Math.max(...lanes.names.map((name) => Math.min(name.length, MAX_NAME)));
  const layout =
    widest <= laneWidth ? "level" : widest <= 2 * laneWidth && lanes.names.length > 2 ? "staggered" : "upright";
  const names = lanes.names.map((name) =>
    element("li", { title: name }, element("span", {}, shortened(name, MAX_NAME))),
  );
  return element("ul", { class: `lane-names ${widest <= 2 * LETTER_WIDTH ? "initials" : layout}` }, names);
}

function legend(frames: readonly Frame[]): Markup {
  const steps = frames.map(({ step }) => step);
  const entries = [
    steps.some(({ kind }) => kind === "action") && "● action",
    steps.some(({ kind }) => kind === "timer") && "● timer",
    steps.some(({ kind }) => kind === "deliver") && "○ delivery",
    steps.some(({ kind }) => kind === "environment") && "□ environment",
    steps.some(({ events }) => events.length > 0) && "◆ event",
    steps.some((step) => step.lost.length + crashedIn(step).length > 0) && "✕ crash or loss",
    steps[steps.length - 1].inFlight.length > 0 && "┄○ still in flight",
  ];
  return element(
    "p",
    { class: "legend" },
    entries.map((entry) => entry && element("span", {}, entry)),
  );
}

function partitions(frames: readonly Frame[], grid: Grid): Glyph[] {
  const smallerSide = ({ state }: Frame): string | undefined =>
    state.partition && JSON.stringify(state.partition.toSorted((left, right) => left.length - right.length)[0]);
  return stretchesOf(frames, smallerSide).flatMap(({ text, from, to }) =>
    (JSON.parse(text) as string[]).flatMap((id) => {
      const { x, y } = grid.at(id, from);
      const [width, height] = [grid.laneWidth - 10, Math.min(grid.y(to + 1), grid.height) - y];
      return [
        grid.line(y, y + height, element("rect", { class: "cut-off", x: x - width / 2, y, width, height })),
        grid.mark({ x, y }, element("text", { class: "label fault", y: -4, "text-anchor": "middle" }, "cut off")),
      ];
    }),
  );
}

function lifelines(frames: readonly Frame[], grid: Grid): Glyph[] {
  const kindOf = ({ state }: Frame, node: string): string =>
    state.down?.includes(node) ? "down" : state.paused?.includes(node) ? "paused" : "up";
  const stretches = grid.lanes.names.flatMap((name, lane) =>
    stretchesOf(frames, (frame) => kindOf(frame, name)).map(({ text, from, to }) => {
      const [top, bottom] = [from === grid.first ? 0 : grid.y(from), Math.min(grid.y(to + 1), grid.height)];
      return { kind: text, d: `M${grid.x(lane)},${top}V${bottom}` };
    }),
  );
  return Array.from(
    groupBy(stretches, ({ kind }) => kind),
    ([kind, alike]) =>
      grid.line(0, grid.height, element("path", { class: `lifeline ${kind}`, d: alike.map(({ d }) => d).join("") })),
  );
}

function marks({ number, step }: Frame, grid: Grid): Glyph[] {
  const y = grid.y(number);
  const [first, last] = grid.lanes.spanOf(step).map((lane) => grid.x(lane));
  const across = (kind: string): Glyph =>
    grid.line(y, y, element("path", { class: kind, d: `M${first - ROW / 3},${y}H${last + ROW / 3}` }));
  const crashed = crashedIn(step);
  const touched = [...new Set(nodesTouchedBy(step))]
    .filter((id) => !crashed.includes(id) && !step.events.some(({ node }) => node === id))
    .map((id) => grid.at(id, number).x);
  const emitters = step.events.map(({ node }) => (node === undefined ? first : grid.at(node, number).x));
  const dot = (x: number, kind: string): Glyph => grid.mark({ x, y }, element("circle", { class: kind, r: 5 }));
  const square = (x: number): Glyph =>
    grid.mark({ x, y }, element("rect", { class: "outside", x: -5, y: -5, width: 10, height: 10 }));
  const own: Record<StepKind, Glyph[]> = {
    start: step.sent.map(({ from }) => dot(grid.at(from, number).x, "act")),
    action: [dot(first, "act")],
    deliver: [dot(first, "receive")],
    environment: nodesTouchedBy(step).length > 0 ? touched.map(square) : [across("everywhere")],
    restart: [dot(first, "restart")],
    timer: [dot(first, "act")],
    pause: [dot(first, "pause")],
    overdue: [dot(first, "receive")],
    resume: [dot(first, "restart")],
    heal: [across("heal")],
    // These show as crosses, and as the band of a partition.
    lose: [],
    reset: [],
    crash: [],
    partition: [],
  };
  // A delivery's mark has the message's label already.
  const named = step.delivered ? undefined : step.events.at(-1);
  const place = { x: emitters[emitters.length - 1], y };
  const diamond = element("path", { class: "event", d: "M0,-8L8,0L0,8L-8,0z" });
  return [
    ...own[step.kind],
    ...(named ? [label(eventName(named.event), place, place.x < grid.width / 2, "event", grid)] : []),
    ...crashed.map((id) => grid.mark(grid.at(id, number), cross(7, "cross crash"))),
    ...[...new Set(emitters)].map((x) => grid.mark({ x, y }, diamond)),
  ];
}
