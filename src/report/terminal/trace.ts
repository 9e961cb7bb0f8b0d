/** A run, step by step, and why it breaks its property. */

import { agree } from "../../trace/step-matching.js";
import type { Replay } from "../../trace/replay.js";
import { isWitness, lengthOf, type Obstacle, type Execution, type Trace, type Violation } from "../../trace/trace.js";
import { avoids, NO_EFFECT, outcomeText, type Parting, partingOf } from "../words/comparisons.js";
import { runName } from "../words/runs.js";
import { type EffectLine, headline } from "../words/steps.js";
import { standingsOf } from "../words/standing.js";
import { counted, groupBy, sentence } from "../words/text.js";
import { timelineOf } from "../words/timeline.js";

import { finalFigures, reasonOf, endingOf, loopStart, titleOf } from "../words/verdict.js";
import { callLines } from "./calls.js";
import { padded, widestOf } from "./columns.js";
import { indent, type Pen, spaced, wrap } from "./pen.js";

const MAX_ALTERNATIVES = 8;

const LOOKS = {
  change: { mark: " ", colour: "plain" },
  event: { mark: "◆", colour: "magenta" },
  send: { mark: "→", colour: "cyan" },
  loss: { mark: "×", colour: "red" },
  fault: { mark: "×", colour: "red" },
  ghost: { mark: " ", colour: "dim" },
  figure: { mark: "#", colour: "yellow" },
} as const;

function effectLines(effects: readonly EffectLine[], pen: Pen, margin: number, quiet = false): string[] {
  return effects.flatMap(({ kind, owner, phrases }) => {
    const pieces = phrases.map((phrase, at) => (at < phrases.length - 1 ? `${phrase},` : phrase));
    const { mark, colour } = LOOKS[kind];
    return wrap(owner === undefined ? pieces : [`${owner}:`, ...pieces], pen.width - margin - 2).map((line, at) =>
      pen[quiet && kind === "change" ? "dim" : colour](`${at === 0 ? mark : " "} ${line}`),
    );
  });
}

export function executionLines(execution: Execution, pen: Pen, loopsFrom = Infinity): string[] {
  const digits = String(lengthOf(execution)).length;
  const { frames } = timelineOf(execution);
  const clock = widestOf(frames.map(({ time }) => (time ? `${time}  ` : "")));
  const gutter = " ".repeat(digits + 2 + clock);
  return frames.flatMap(({ number, time = "", headline, aside, effects }, at) => {
    const margin = gutter.length + 4;
    const [first, ...rest] = wrap([headline], pen.width - margin, "    ").map(pen.bold);
    const title = [
      `${pen.dim(String(number).padStart(digits))}  ${time && pen.cyan(padded(time, clock))}${first}`,
      ...indent(rest, gutter),
    ];
    if (aside) title[title.length - 1] += pen.dim(` (${aside})`);
    const lines = [...title, ...indent(effectLines(effects, pen, margin, at === 0), gutter)];
    if (number < loopsFrom) return lines;
    return [
      ...(number === loopsFrom ? [pen.yellow("╭─ the loop")] : []),
      ...indent(lines, pen.yellow("│ ")),
      ...(number === lengthOf(execution) ? [pen.yellow(`╰─ back to step ${loopsFrom}`)] : []),
    ];
  });
}

function prose(text: string | undefined, pen: Pen): string[] {
  return text === undefined ? [] : wrap([text], pen.width - 6, "");
}

function violationLines(execution: Execution, violation: Violation, pen: Pen): string[] {
  const figures = finalFigures(timelineOf(execution), violation);
  const isGood = violation.kind === "sometimes";
  return [
    ...wrap([`${isGood ? "✓" : "✗"} ${reasonOf(violation)}`], pen.width - 4).map(isGood ? pen.green : pen.red),
    ...indent([
      ...prose(figures, pen).map(pen.yellow),
      ...endingOf(execution, violation).flatMap((text) => prose(text, pen).map(pen.plain)),
    ]),
  ];
}

function partingLines(parting: Parting | undefined, names: readonly [string, string], pen: Pen): string[] {
  if (!parting) return [];
  const width = widestOf(names) + 2;
  return [parting.recorded, parting.instead].flatMap((effects, side) => {
    const lines = effects.length > 0 ? effectLines(effects, pen, width + 8) : [pen.dim(`  ${NO_EFFECT}`)];
    return lines.map((line, at) => pen.dim(padded(at === 0 ? names[side] : "", width)) + line);
  });
}

/** Engines on which the steps go alike are told together. Their own runs may be yet to come, so none is cleared here. */
function comparisonLines(trace: Trace, pen: Pen): string[] {
  const told = standingsOf(trace, []).map(({ comparison }) => {
    const isLoose = avoids(comparison) && comparison.expected === "violated";
    return {
      engine: comparison.engine,
      text: outcomeText(trace, comparison) + (isLoose ? " But it is expected to break it by other steps." : ""),
      parting: avoids(comparison) ? partingOf(trace, comparison) : undefined,
    };
  });
  const groups = groupBy(told, ({ text, parting }) => JSON.stringify([text, parting]));
  const lines = [...groups.values()].flatMap((group) => {
    const [{ text, parting }] = group;
    const engines = group.map(({ engine }) => engine).join(", ");
    return [
      ...wrap([`${engines}:`, ...text.split(" ")], pen.width - 6).map(pen.plain),
      ...indent(partingLines(parting, [trace.engine, "instead"], pen)),
    ];
  });
  const caution = trace.comparisons.some(avoids)
    ? [pen.dim("Only a check of an engine shows that no other steps break it.")]
    : [];
  return lines.length > 0 ? [pen.bold("The same steps on the other engines"), ...indent([...lines, ...caution])] : [];
}

export function traceLines(trace: Trace, pen: Pen): string[] {
  const { violation } = trace;
  return spaced(
    [pen.bold(titleOf(trace)), ...prose(violation.description, pen).map(pen.dim)],
    indent(executionLines(trace, pen, loopStart(trace, violation))),
    indent(callLines(violation.calls, pen)),
    indent(violationLines(trace, violation, pen)),
    indent(comparisonLines(trace, pen)),
  );
}

function obstacleLines(trace: Trace, { step, reason, instead }: Obstacle, pen: Pen): string[] {
  const more = instead.length - MAX_ALTERNATIVES;
  return [
    pen.yellow(`Step ${step} cannot happen: ${reason}.`),
    ...indent([pen.bold(headline(trace.steps[step]))]),
    instead.length > 0 ? "What could happen in its place:" : "Nothing else can happen either.",
    ...indent(instead.slice(0, MAX_ALTERNATIVES).map((happening) => pen.plain(headline(happening)))),
    ...(more > 0 ? [`  and ${counted(more, "other step")}`] : []),
  ];
}

function brokenText(trace: Trace, { property }: Violation): string {
  if (property === trace.violation.property) return `${property} is violated again.`;
  if (isWitness(trace)) return `${property} is violated on the way.`;
  return `${trace.violation.property} is not violated, but ${property} is.`;
}

function passedText({ violation }: Trace, { isReached }: Replay): string {
  if (violation.byHand) return "none broke a property of states or steps";
  return `${violation.property} was ${isReached ? "reached again" : "not violated"}`;
}

export function replayLines(trace: Trace, replay: Replay, engine: string, pen: Pen): string[] {
  const { story: execution, violation, obstacle, remark } = replay;
  const { property } = trace.violation;
  const parting = partingOf(trace, replay);
  const sides = engine === trace.engine ? (["saved", "now"] as const) : ([trace.engine, engine] as const);
  return spaced(
    [pen.bold(`Replaying ${trace.violation.byHand ? "a walk" : property} on ${runName({ ...trace, engine })}`)],
    indent(executionLines(execution, pen, violation && loopStart(execution, violation))),
    execution.steps.length > 0 && !agree(trace.initial, execution.initial)
      ? [pen.yellow("The start is not the one in the trace.")]
      : [],
    parting ? [`Step ${parting.step} goes differently:`, ...indent(partingLines(parting, sides, pen))] : [],
    indent(callLines(violation?.calls, pen)),
    violation ? indent(violationLines(execution, violation, pen)) : [],
    violation ? [pen.red(brokenText(trace, violation))] : [],
    obstacle ? obstacleLines(trace, obstacle, pen) : [],
    replay.outcome === "undecided"
      ? [pen.yellow(`Undecided: ${remark}.`), pen.plain('  "everyrun check" on this engine can tell.')]
      : [],
    replay.outcome === "passed"
      ? [
          replay.isReached === false
            ? pen.red(`✗ Every step ran, but ${property} was not reached.`)
            : pen.green(`✓ Every step ran, and ${passedText(trace, replay)}.`),
          ...(remark ? [pen.plain(`  ${sentence(remark)}`)] : []),
        ]
      : [],
  );
}
