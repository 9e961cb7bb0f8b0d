/** Each step told in words, in a row beside its place in the diagram. */
import { isWitness, type Trace } from "../../trace/trace.js";
import { type Content, element, type Markup } from "../markup.js";
import { briefHeadline, type EffectLine, effectText } from "../words/steps.js";
import { groupBy } from "../words/text.js";
import type { Frame } from "../words/timeline.js";
import { labelOf } from "../words/values.js";
import { verbFor, isCured, loopStart, partingOf } from "../words/verdict.js";
import { during } from "./timed.js";

/** A row has room for little, so the most telling effects come first. The panel has them all. */
const TOLD: readonly EffectLine["kind"][] = ["fault", "event", "change", "figure", "loss"];

export function stepList(trace: Trace, frames: readonly Frame[]): Markup {
  const loopsFrom = loopStart(trace, trace.violation) ?? Infinity;
  const last = trace.steps.length - 1;
  const partings = groupBy(trace.comparisons.filter(isCured), (comparison) =>
    String(partingOf(trace, comparison)?.step ?? comparison.obstacle?.step),
  );
  const tag = (kind: string, text: string): Markup => element("span", { class: `tag ${kind}`, title: text }, text);
  const ending = trace.violation.loop
    ? loopsFrom > last
      ? "stays for ever"
      : `back to ${loopsFrom}`
    : trace.violation.rest
      ? "at rest, violated"
      : verbFor(trace);
  const rows = frames.map((frame, at) => {
    const { number, effects } = frame;
    const told = at === 0 ? [] : TOLD.flatMap((kind) => effects.filter((effect) => effect.kind === kind));
    const parting = partings.get(String(number))?.map(({ engine }) => engine);
    const title = [
      frame.time && tag("time", frame.time),
      element("span", { class: "headline", title: frame.headline }, at === 0 ? frame.headline : shortHeadline(frame)),

      number === loopsFrom && tag("loop", "loop starts"),
      number === last && tag(isWitness(trace) ? "good" : "bad", ending),
    ];
    const subtitle = [
      element(
        "span",
        { class: "effects" },
        told.map((effect) => element("span", { class: effect.kind }, effectText(effect))),
      ),
      parting && tag("good", parting.length > 1 ? `${parting.length} engines part ways` : `${parting[0]} parts ways`),
    ];
    return element(
      "li",
      { class: number >= loopsFrom && "in-loop", "data-go": number, ...during(number) },
      element("span", { class: "number" }, number),
      element(
        "div",
        { class: "told" },
        element("div", { class: "title" }, title),
        element("div", { class: "title" }, subtitle),
      ),
    );
  });
  return element("ol", { class: "steps" }, rows);
}

/** A message's fields go last, where a narrow row can cut them off. */
function shortHeadline({ step }: Frame): Content {
  const fields = step.delivered && labelOf(step.delivered.message).slice(step.name.length);
  return [briefHeadline(step), fields && element("span", { class: "name" }, fields)];
}
