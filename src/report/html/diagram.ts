/** The sequence diagram, with each step told in words beside its row. */
import type { StepKind } from "../../model/step.js";
import type { Trace } from "../../trace/trace.js";
import { type Content, element, type Markup } from "../markup.js";
import { lanesOf, nodesTouchedBy } from "../words/lanes.js";
import { crashedIn } from "../words/steps.js";
import { shortened } from "../words/text.js";
import type { Frame, Timeline } from "../words/timeline.js";
import { labelOf } from "../words/values.js";
import { arrowsOf } from "./arrows.js";
import { coordinates, crossPath, Grid, ROW } from "./grid.js";
import { label } from "./label.js";
import { stepList } from "./step-list.js";
import { stretchesOf } from "./timed.js";

const LETTER_WIDTH = 7;

export function diagramView(trace: Trace, { frames, journeys }: Timeline): Markup {
  const grid = new Grid(lanesOf(trace), frames);
  const { lines, labels } = arrowsOf([...journeys.values()], grid);
  const names = grid.lanes.names.map((name, lane) =>
    element(
      "text",
      { x: grid.x(lane), y: 22 },
      element("title", {}, name),
      shortened(name, Math.floor(grid.laneWidth / LETTER_WIDTH)),
    ),
  );
  const drawing = [
    partitions(frames, grid),
    lifelines(frames, grid),
    lines,
    frames.map((frame) => marks(frame, grid)),
    labels,
  ];
  return element(
    "div",
    { class: "diagram" },
    element("div", { class: "lanes" }, element("svg", { width: grid.width, height: 34 }, names), legend(trace, frames)),
    stepList(trace, frames),
    element("svg", { class: "drawing", width: grid.width, height: grid.height, "aria-hidden": "true" }, drawing),
  );
}

function legend(trace: Trace, frames: readonly Frame[]): Markup {
  const steps = frames.map(({ step }) => step);
  const entries = [
    steps.some(({ kind }) => kind === "environment") && "□ environment",
    steps.some(({ events }) => events.length > 0) && "◆ event",
    steps.some((step) => step.lost.length + crashedIn(step).length > 0) && "✕ crash or loss",
    trace.steps[trace.steps.length - 1].inFlight.length > 0 && "┄○ still in flight",
  ];
  return element(
    "p",
    { class: "legend" },
    entries.map((entry) => entry && element("span", {}, entry)),
  );
}

function partitions(frames: readonly Frame[], grid: Grid): Content {
  const smallerSide = ({ state }: Frame): string | undefined =>
    state.partition && JSON.stringify(state.partition.toSorted((left, right) => left.length - right.length)[0]);
  return stretchesOf(frames, smallerSide).map(({ text, from, to }) =>
    (JSON.parse(text) as string[]).map((id) => {
      const { x, y } = grid.at(id, from);
      const [width, height] = [grid.laneWidth - 14, Math.min(grid.y(to + 1), grid.height) - y];
      return [
        element("rect", { class: "cut-off", x: x - width / 2, y, width, height, rx: 8 }),
        element("text", { class: "label fault", x, y: y - 4, "text-anchor": "middle" }, "cut off"),
      ];
    }),
  );
}

function lifelines(frames: readonly Frame[], grid: Grid): Content {
  return grid.lanes.names.map((name, lane) =>
    stretchesOf(frames, ({ state }) => ([state.down, state.paused].flat().includes(name) ? "down" : "up")).map(
      ({ text, from, to }) => {
        const [top, bottom] = [from === grid.first ? 0 : grid.y(from), Math.min(grid.y(to + 1), grid.height)];
        return element("path", { class: `lifeline ${text}`, d: `M${grid.x(lane)},${top}V${bottom}` });
      },
    ),
  );
}

function marks({ number, step }: Frame, grid: Grid): Content {
  const y = grid.y(number);
  const [first, last] = grid.lanes.spanOf(step).map((lane) => grid.x(lane));
  const across = (kind: string): Markup =>
    element("path", { class: kind, d: `M${first - ROW / 2},${y}H${last + ROW / 2}` });
  const crashed = crashedIn(step);
  const touched = [...new Set(nodesTouchedBy(step))]
    .filter((id) => !crashed.includes(id) && !step.events.some(({ node }) => node === id))
    .map((id) => grid.at(id, number).x);
  const emitters = step.events.map(({ node }) => (node === undefined ? first : grid.at(node, number).x));
  const dot = (x: number, kind: string): Markup => element("circle", { class: kind, cx: x, cy: y, r: 5 });
  const square = (x: number): Markup =>
    element("rect", { class: "outside", x: x - 5, y: y - 5, width: 10, height: 10 });
  const own: Record<StepKind, Content> = {
    start: step.sent.map(({ from }) => dot(grid.at(from, number).x, "act")),
    action: dot(first, "act"),
    deliver: dot(first, "receive"),
    environment: nodesTouchedBy(step).length > 0 ? touched.map(square) : across("everywhere"),
    restart: dot(first, "restart"),
    timer: dot(first, "act"),
    pause: dot(first, "restart"),
    overdue: dot(first, "receive"),
    resume: dot(first, "restart"),
    heal: across("heal"),
    // These show as crosses, and as the band of a partition.
    lose: undefined,
    reset: undefined,
    crash: undefined,
    partition: undefined,
  };
  // A delivery's mark has the message's label already.
  const named = step.delivered ? undefined : step.events.at(-1);
  const place = { x: emitters[emitters.length - 1], y };
  return [
    own[step.kind],
    named && label(labelOf(named.event).split(" {")[0], place, place.x < grid.width / 2, "event", grid),
    crashed.map((id) => element("path", { class: "cross crash", d: crossPath(grid.at(id, number), 7) })),
    [...new Set(emitters)].map((x) =>
      element("path", { class: "event", d: `M${coordinates({ x, y })}m0,-8l8,8l-8,8l-8,-8z` }),
    ),
  ];
}
