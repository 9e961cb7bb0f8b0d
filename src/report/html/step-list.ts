/** Each step told in words, in a row beside its slice of the diagram. */
import { isPartOfCall } from "../../model/live/calls.js";
import { type Content, element, type Markup } from "../markup.js";
import { briefHeadline, type EffectLine, effectText } from "../words/steps.js";
import { shortened } from "../words/text.js";
import type { Frame } from "../words/timeline.js";
import { labelOf } from "../words/values.js";
import { tag } from "./parts.js";
import { during } from "./timed.js";

/** A row has room for little, so the most telling effects come first. The panel has them all. */
const TOLD: readonly EffectLine["kind"][] = ["fault", "event", "change", "figure", "loss"];
const MAX_FIELDS = 200;

export interface RowNotes {
  readonly tagsAt?: (step: number) => Content;
  /** The first step of a loop that the run goes round for ever. */
  readonly loopsFrom?: number;
}

export function stepList(frames: readonly Frame[], drawings: readonly Markup[], notes: RowNotes): Markup {
  const { tagsAt, loopsFrom = Infinity } = notes;
  const rows = frames.map((frame, at) => {
    const { number, effects } = frame;
    const told = at === 0 ? [] : TOLD.flatMap((kind) => effects.filter((effect) => effect.kind === kind));
    const title = [
      frame.time && tag("time", frame.time),
      element("span", { class: "headline" }, at === 0 ? frame.headline : rowHeadline(frame)),
      number === loopsFrom && tag("loop", "loop starts"),
      tagsAt?.(number),
    ];
    const effectsInBrief = told.map((effect) => [element("span", { class: effect.kind }, effectText(effect)), " "]);
    return element(
      "li",
      { class: number >= loopsFrom && "in-loop", "data-go": number, ...during(number) },
      element("span", { class: "number" }, number),
      drawings[at],
      element(
        "div",
        { class: "told" },
        element("p", { class: "title" }, title),
        element("p", { class: "effects" }, effectsInBrief),
      ),
    );
  });
  return element("ol", { class: "steps" }, rows);
}

/** Who did what is in bold, and a message's fields follow. */
function rowHeadline({ step }: Frame): Content {
  const { delivered } = step;
  // The headline of a remote call, or of its reply, has them already.
  const fields =
    delivered &&
    !isPartOfCall(delivered.message) &&
    shortened(labelOf(delivered.message).slice(step.name.length), MAX_FIELDS);
  return [briefHeadline(step), fields && element("span", { class: "name" }, fields)];
}
