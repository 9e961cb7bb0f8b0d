/** A counterexample, ready to paste into an issue. */
import type { RunResult } from "../../run/result.js";
import type { Trace } from "../../trace/trace.js";
import type { Confirmation } from "../confirmations.js";
import { SIGNATURE } from "../own-files.js";
import { callLines } from "../terminal/calls.js";
import { penFor } from "../terminal/pen.js";
import { recipesFor } from "../words/commands.js";
import { avoids, NO_EFFECT, omissionText, outcomeText, partingOf } from "../words/comparisons.js";
import { paramsText, runName } from "../words/runs.js";
import { cureAmong, cureTitle, type Standing, standingsOf, standingText, unforeseenRuns } from "../words/standing.js";
import { type EffectLine, effectText } from "../words/steps.js";
import { counted, orNone } from "../words/text.js";
import { type Timeline, timelineOf } from "../words/timeline.js";
import {
  claimLabel,
  confirmationTitle,
  endingOf,
  finalFigures,
  loopStart,
  reasonOf,
  titleOf,
} from "../words/verdict.js";
import { blocks, bullets, fenced, plain, table } from "./escape.js";
import { clipped, lastThatFit } from "./fit.js";
import { mermaidLines } from "./mermaid.js";

/** GitHub refuses an issue of more than 65,536 characters. This leaves room for confirmations, and for the sender's words. */
const MAX_CHARACTERS = 55_000;
/** For a heading or a cell, and for a section other than the steps. */
const MAX_PHRASE = 2000;
const MAX_SECTION = 7000;
/** Of the room that is left, where the diagram and the table of steps cannot both be whole. */
const TABLE_SHARE = 0.6;

const SERVERS = "On real servers";
const PREMISES = "Assumptions and bounds";

/** `fileName` is that of the saved trace, without its folder. `runs` are those of the command that found it. */
export function traceMarkdown(
  trace: Trace,
  fileName: string,
  confirmations: readonly Confirmation[],
  runs: readonly RunResult[] = [],
): string {
  const timeline = timelineOf(trace);
  const standings = standingsOf(trace, unforeseenRuns(trace, runs));
  const before = blocks(SIGNATURE, opening(trace, timeline, standings));
  const after = blocks(
    section("The other engines", standings.length > 0 ? comparisonTable(trace, standings) : ""),
    section(PREMISES, premises(trace)),
    "## Reproduce",
    ...recipesFor(trace, fileName, true).flatMap(({ purpose, command }) => [plain(purpose), fenced("sh", [command])]),
  );
  const room = MAX_CHARACTERS - before.length - after.length;
  const diagram = (most: number): string => fenced("mermaid", mermaidLines(trace, timeline, most));
  const steps = stepTable(trace, timeline, Math.max(TABLE_SHARE * room, room - diagram(room).length));
  return markdownWith(`${blocks(before, diagram(room - steps.length), "## Steps", steps, after)}\n`, confirmations);
}

/** Brings the confirmations up to date. A user's text is escaped, so it cannot pass for one of the headings. */
export function markdownWith(markdown: string, confirmations: readonly Confirmation[]): string {
  const slot = new RegExp(`^(## ${SERVERS}$[^]*?^)?## ${PREMISES}$`, "m");
  const outcomes = section(SERVERS, blocks(...confirmations.map(confirmationBlock)));
  return markdown.replace(slot, () => blocks(outcomes, `## ${PREMISES}`));
}

function section(title: string, body: string): string | false {
  return body !== "" && blocks(`## ${title}`, clipped(body, MAX_SECTION));
}

function phrase(text: string): string {
  return clipped(plain(text), MAX_PHRASE);
}

function opening(trace: Trace, timeline: Timeline, standings: readonly Standing[]): string {
  const { violation, engineDescription } = trace;
  const why = [reasonOf(violation), finalFigures(timeline, violation), ...endingOf(trace, violation)];
  const cure = cureAmong(standings);
  return blocks(
    `# ${phrase(titleOf(trace))}`,
    `**${phrase(runName(trace))}**`,
    engineDescription && phrase(`The engine ${trace.engine}: ${engineDescription}`),
    violation.description && `${claimLabel(trace)}: ${phrase(violation.description)}`,
    clipped(why.flatMap((line) => (line ? [`> ${plain(line)}`] : [])).join("\n>\n"), MAX_SECTION),
    violation.calls && fenced("text", callLines(violation.calls, penFor({}))),
    cure &&
      `${cureTitle(cure)} is **${phrase(cure.comparison.engine)}**. ${phrase(omissionText(trace, cure.comparison))}`,
  );
}

function premises({ params, assumptions, bounds }: Trace): string {
  const labelled = (label: string, items: readonly string[]): string[] =>
    orNone(items).map((text) => `${label}: ${plain(text)}`);
  return bullets([
    ...labelled("Parameters", [paramsText(params)].filter(Boolean)),
    ...labelled("Assumed", assumptions),
    ...labelled("Bound", bounds),
  ]);
}

function effectsCell(effects: readonly EffectLine[]): string {
  const line = (effect: EffectLine): string => {
    const text = plain(effectText(effect));
    return effect.kind === "event" ? `**${text}**` : effect.kind === "figure" ? `_${text}_` : text;
  };
  return clipped(effects.map(line).join("<br>"), MAX_PHRASE);
}

function stepTable(trace: Trace, { frames }: Timeline, room: number): string {
  const loopsFrom = loopStart(trace, trace.violation) ?? Infinity;
  const rows = frames.map(({ number, step, headline, aside, effects }) => [
    `${number}${number >= loopsFrom ? " (loop)" : ""}`,
    ...(step.time === undefined ? [] : [String(step.time)]),
    phrase(aside ? `${headline} (${aside})` : headline),
    effectsCell(effects),
  ]);
  const shown = lastThatFit(rows, room, (cells) => `| ${cells.join(" | ")} |\n`.length);
  const omitted = trace.steps.length - shown.length - 1;
  return blocks(
    shown.length < rows.length &&
      `To fit in a GitHub issue, this leaves out the start and the first ${counted(omitted, "step")}. They are in the saved trace.`,
    table(["#", ...(frames[0].time ? ["Time"] : []), "Step", "What it changed"], shown),
  );
}

function comparisonTable(trace: Trace, standings: readonly Standing[]): string {
  const rows = standings.map((standing) => {
    const { comparison } = standing;
    const { engine, description } = comparison;
    const parting = avoids(comparison) ? partingOf(trace, comparison) : undefined;
    const sides = parting
      ? [parting.recorded, parting.instead].map((side) => effectsCell(side) || NO_EFFECT)
      : ["", ""];
    const verdict = standing.verdict === "unsearched" && !comparison.expected ? "not known" : standingText(standing);
    return [
      phrase(description ? `${engine}: ${description}` : engine),
      verdict,
      phrase(outcomeText(trace, comparison)),
      ...sides,
    ];
  });
  return table(
    [
      "Engine",
      "In this scenario",
      "On these steps",
      `What only ${phrase(trace.engine)} does there`,
      "What only this engine does",
    ],
    rows,
  );
}

function confirmationBlock(confirmation: Confirmation): string {
  const { summary, details = [] } = confirmation;
  return blocks(`**${plain(confirmationTitle(confirmation))}.** ${plain(summary)}`, bullets(details.map(plain)));
}
