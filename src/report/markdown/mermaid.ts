/** A trace as a Mermaid sequence diagram. Mermaid's arrows are level, so each is drawn at the step that ends it. */
import { lengthOf, type Trace, type TraceMessage } from "../../trace/trace.js";
import { lanesOf } from "../words/lanes.js";
import { type EffectLine, effectText, WHY_DROPPED } from "../words/steps.js";
import { shortened, firstFew, visible } from "../words/text.js";
import type { Frame, Timeline } from "../words/timeline.js";
import { labelOf } from "../words/values.js";
import { verbFor, loopStart } from "../words/verdict.js";
import { lastThatFit } from "./fit.js";

/** Mermaid refuses a diagram of more than 50,000 characters. */
const MAX_CHARACTERS = 45_000;
const MAX_LINE = 56;
const MAX_NOTE_LINES = 5;
/** A note is short, so the most telling effects come first. The table of steps has them all. */
const NOTED: readonly EffectLine["kind"][] = ["fault", "event", "send", "change", "figure"];

/** Whatever could mean something to Mermaid or to HTML becomes one of Mermaid's numeric entities. */
function text(raw: string): string {
  const escaped = shortened(visible(raw).trim(), MAX_LINE).replace(
    /[^\p{L}\p{N} .,:_(){}[\]=+/|→…◆-]|:(?! )|(?<=wrap):/giu,
    (character) => `#${character.codePointAt(0)};`,
  );
  return escaped || "#32;";
}

export function mermaidLines(trace: Trace, { frames }: Timeline, room = MAX_CHARACTERS): string[] {
  const lanes = lanesOf(trace);
  const actor = (id: string): string => `n${lanes.names.indexOf(id)}`;
  const note = ([first, last]: readonly [number, number], lines: readonly string[]): string[] => {
    const over = first === last ? `n${first}` : `n${first},n${last}`;
    return lines.length > 0 ? [`Note over ${over}: ${firstFew(lines.map(text), MAX_NOTE_LINES, "<br/>")}`] : [];
  };
  const arrow = (message: TraceMessage, line: string, ...labels: string[]): string =>
    `${actor(message.from)}${line}${actor(message.to)}: ${labels.map(text).join("<br/>")}`;

  const draw = ({ number, time, step, headline, aside, effects }: Frame): string[] => {
    const { delivered, node } = step;
    const kinds = number > 0 ? NOTED : ["send"];
    const told = kinds.flatMap((kind) => effects.filter((effect) => effect.kind === kind)).flatMap(noteLines);
    const lead = time ? `${number}. [${time}]` : `${number}.`;
    const title = `${lead} ${node === undefined ? headline : headline.slice(node.length + 1).trim()}`;
    const isTitled = !delivered && (number > 0 || told.length > 0);
    return [
      ...(delivered
        ? [arrow(delivered, "->>", `${lead} ${labelOf(delivered.message)}`, ...(aside ? [aside] : []))]
        : []),
      ...note(lanes.spanOf(step), isTitled ? [title, ...told] : told),
      ...step.lost.map((lost) => arrow(lost, "--x", labelOf(lost.message), "lost")),
      ...step.sent.flatMap((sent) =>
        sent.dropped === "down" || sent.dropped === "partition"
          ? [arrow(sent, "--x", labelOf(sent.message), WHY_DROPPED[sent.dropped])]
          : [],
      ),
    ];
  };

  const all = [0, lanes.names.length - 1] as const;
  const participants = lanes.names.map((name, lane) => `participant n${lane} as ${text(name)}`);
  const sizeOf = (lines: readonly string[]): number => lines.join("\n    ").length + 5;
  const drawn = lastThatFit(
    frames.map((frame) => ({ number: frame.number, lines: draw(frame) })),
    Math.min(room, MAX_CHARACTERS) - sizeOf(participants),
    ({ lines }) => sizeOf(lines),
  );
  const loopsFrom = loopStart(trace, trace.violation) ?? Infinity;
  const linesOf = (isInLoop: boolean): string[] =>
    drawn.filter(({ number }) => number >= loopsFrom === isInLoop).flatMap(({ lines }) => lines);
  const stutter = note(all, [`nothing happens after step ${lengthOf(trace)}`]);
  const loop = loopsFrom === Infinity ? stutter : linesOf(true);
  const body = [
    ...participants,
    ...note(all, drawn[0]?.number === 0 ? [] : ["the earlier steps are left out"]),
    ...linesOf(false),
    ...(trace.violation.loop ? ["loop for ever", ...loop.map((line) => `  ${line}`), "end"] : []),
    ...note(all, [`${trace.violation.property} is ${verbFor(trace)}`]),
  ];
  return ["sequenceDiagram", ...body.map((line) => `  ${line}`)];
}

function noteLines(effect: EffectLine): string[] {
  const mark = effect.kind === "event" ? "◆ " : "";
  // A message's fields are on its arrow.
  const brief = (phrase: string): string => (effect.kind === "send" ? phrase.replace(/ \{.*\}/s, "") : phrase);
  return effect.phrases.map((phrase) => mark + effectText({ ...effect, phrases: [brief(phrase)] }));
}
