/** The figures that a spec names, each as a strip along the steps. Numbers share one scale, so they can be compared. */
import { type Content, element, type Markup } from "../markup.js";
import { groupBy } from "../words/text.js";
import type { Frame } from "../words/timeline.js";
import { pathText } from "../words/values.js";
import { fieldsOf, valueCell } from "./fields.js";
import type { Stretch } from "./timed.js";

/** A strip takes the width that it is given, which is seldom less than this. */
const LEAST_WIDTH = 150;
const HEIGHT = 22;
const DIGIT_WIDTH = 6.5;

export function figuresView(frames: readonly Frame[]): Content {
  if (!frames[0].state.figures) return undefined;
  // One node's figures go together: bound.a and votes.a, then bound.b and votes.b.
  const leaves = fieldsOf(frames, [frames.map(({ state }) => state.figures)], 0);
  const fields = [...groupBy(leaves, ({ path }) => pathText(path.slice(1))).values()]
    .flat()
    .map(({ path, cells }) => ({ name: pathText(path), stretches: cells[0] }));
  const numbers = fields.flatMap(({ stretches }) => stretches.map(({ text }) => Number(text))).filter(Number.isFinite);
  const [low, high] = [Math.min(0, ...numbers), Math.max(1, ...numbers)];
  const share = (steps: number): string => `${Math.round((1000 * steps) / frames.length) / 10}%`;

  const bar = ({ text, from, to }: Stretch, at: number): Content => {
    const isNumber = Number.isFinite(Number(text));
    const height = isNumber ? Math.round(2 + ((HEIGHT - 2) * (Number(text) - low)) / (high - low)) : HEIGHT;
    const [before, steps] = [from - frames[0].number, to + 1 - from];
    const hasRoom = (LEAST_WIDTH * steps) / frames.length > text.length * DIGIT_WIDTH;
    const kind = isNumber ? "bar" : `band shade${at % 2}`;
    return element(
      "g",
      { "data-go": from },
      element("title", {}, `${text}, from step ${from}`),
      element("rect", { class: kind, x: share(before), y: HEIGHT - height, width: share(steps), height }),
      hasRoom && element("text", { x: share(before + steps / 2), y: HEIGHT - 6 }, text),
    );
  };
  const strip = (stretches: readonly Stretch[]): Markup =>
    element(
      "svg",
      { class: "strip", height: HEIGHT },
      stretches.map(bar),
      element("rect", {
        class: "cursor",
        "data-first": frames[0].number,
        "data-steps": frames.length,
        width: share(1),
        height: HEIGHT,
      }),
    );
  const rows = fields.map(({ name, stretches }) => [
    element("span", { class: "name" }, name),
    element("span", {}, valueCell(stretches, frames[0].number)),
    strip(stretches),
  ]);
  return element("section", {}, element("h3", {}, "Figures"), element("div", { class: "figures" }, rows));
}
