/** A counterexample, ready to paste into an issue. */
import type { Trace } from "../../trace/trace.js";
import type { Confirmation } from "../confirmations.js";
import { SIGNATURE } from "../own-files.js";
import { checkCommand, replayCommand } from "../words/commands.js";
import { paramsText, runName } from "../words/runs.js";
import { type EffectLine, effectText } from "../words/steps.js";
import { type Timeline, timelineOf } from "../words/timeline.js";

import {
  claimLabel,
  comparisonGroups,
  confirmationTitle,
  endingOf,
  finalFigures,
  loopStart,
  NO_EFFECT,
  outcomeText,
  reasonOf,
  titleOf,
} from "../words/verdict.js";
import { blocks, bullets, fenced, plain, table } from "./escape.js";
import { mermaidLines } from "./mermaid.js";

/** `fileName` is that of the saved trace, without its folder. */
export function traceMarkdown(trace: Trace, fileName: string, confirmations: readonly Confirmation[]): string {
  const { violation } = trace;
  const timeline = timelineOf(trace);

  const why = [reasonOf(violation), finalFigures(timeline, violation), ...endingOf(trace, violation)];
  const document = blocks(
    SIGNATURE,
    `# ${plain(titleOf(trace))}`,
    `**${plain(runName(trace))}**`,
    violation.description && `${claimLabel(trace)}: ${plain(violation.description)}`,
    why.flatMap((line) => (line ? [`> ${plain(line)}`] : [])).join("\n>\n"),
    fenced("mermaid", mermaidLines(trace, timeline)),
    "## Steps",
    stepTable(trace, timeline),
    trace.comparisons.length > 0 && blocks("## The same steps on the other engines", comparisonTable(trace)),
    confirmations.length > 0 && blocks("## On real servers", ...confirmations.map(confirmationBlock)),
    "## Assumptions and bounds",
    bullets([
      `Parameters: ${plain(paramsText(trace.params)) || "none"}`,
      ...(trace.assumptions.length > 0
        ? trace.assumptions.map((text) => `Assumed: ${plain(text)}`)
        : ["No assumptions"]),
      ...(trace.bounds.length > 0 ? trace.bounds.map((text) => `Bound: ${plain(text)}`) : ["No declared bounds"]),
    ]),
    "## Reproduce",
    fenced("sh", [checkCommand(trace)]),
    "Or run just these steps, from the saved trace:",
    fenced("sh", [replayCommand(fileName)]),
  );
  return `${document}\n`;
}

function effectsCell(effects: readonly EffectLine[]): string {
  const line = (effect: EffectLine): string => {
    const text = plain(effectText(effect));
    return effect.kind === "event" ? `**${text}**` : effect.kind === "figure" ? `_${text}_` : text;
  };
  return effects.map(line).join("<br>");
}

function stepTable(trace: Trace, { frames }: Timeline): string {
  const loopsFrom = loopStart(trace, trace.violation) ?? Infinity;
  return table(
    ["#", ...(frames[0].time ? ["Time"] : []), "Step", "What it changed"],
    frames.map(({ number, step, headline, aside, effects }) => [
      `${number}${number >= loopsFrom ? " (loop)" : ""}`,
      ...(step.time === undefined ? [] : [String(step.time)]),
      plain(aside ? `${headline} (${aside})` : headline),
      effectsCell(effects),
    ]),
  );
}

function comparisonTable(trace: Trace): string {
  return table(
    ["Engine", "Outcome", `What ${plain(trace.engine)} does there`, "What this engine does"],
    comparisonGroups(trace).map((comparison) => {
      const { parting } = comparison;
      const sides = parting
        ? [parting.recorded, parting.instead].map((side) => effectsCell(side) || NO_EFFECT)
        : ["", ""];
      return [plain(comparison.engine), plain(outcomeText(trace, comparison)), ...sides];
    }),
  );
}

function confirmationBlock(confirmation: Confirmation): string {
  const { summary, details = [] } = confirmation;
  return blocks(`**${plain(confirmationTitle(confirmation))}.** ${plain(summary)}`, bullets(details.map(plain)));
}
