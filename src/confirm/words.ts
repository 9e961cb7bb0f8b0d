/** What real servers did with a trace, in words. */
import type { Confirmation } from "../report/confirmations.js";
import { indent, joinLines, type Pen, spaced, wrap } from "../report/terminal/pen.js";
import { headline } from "../report/words/steps.js";
import { counted, sentence } from "../report/words/text.js";
import { pathText } from "../report/words/values.js";
import type { Views } from "../spec/driver.js";
import { changesBetween, partsOf } from "../trace/changes.js";
import { toJson } from "../values/json.js";
import { lengthOf, type Execution } from "../trace/trace.js";
import { format } from "../values/format.js";
import type { Attempt, ConfirmResult } from "./result.js";

export function confirmationOf(attempt: Attempt): Confirmation {
  const { server, version, outcome, parting, evidence } = attempt;
  const details = [...(parting?.views ? differenceLines(parting.views) : []), ...evidence];
  return { server, version, confirmed: outcome === "confirmed", summary: summaryOf(attempt), details };
}

/** What `--json` says of the outcome. */
export function answerOf(result: ConfirmResult): object {
  if (!("trace" in result)) return { outcome: result.outcome };
  const { outcome, trace, engine, replay, server, version, compared, parting, evidence } = result;
  return {
    outcome,
    spec: trace.spec,
    engine,
    scenario: trace.scenario,
    property: replay.violation?.property,
    server,
    version,
    summary: summaryOf(result),
    steps: lengthOf(replay.story),
    compared,
    evidence,
    parted: parting && { ...parting, views: parting.views && toJson(parting.views) },
  };
}

function summaryOf({ parting, replay: { story, violation }, compared, isSettled, engine }: Attempt): string {
  if (parting) {
    const { step, whileSettling, reason } = parting;
    const where = whileSettling ? `after step ${step}, once they ran freely` : `at step ${step}`;
    return sentence(`The servers parted ways with the model ${where}${reason ? `: ${reason}` : ""}`);
  }
  const steps = counted(lengthOf(story), "step");
  const agreed = `agreed with the model ${compared === lengthOf(story) ? "after each" : `after the ${compared} that can be observed`}`;
  const followed = `The servers followed ${steps} and ${agreed}`;
  if (!violation) return `${followed}. On engine ${engine} these steps break nothing.`;
  const loop = violation.loop ? " The steps include one turn of the loop." : "";
  const stayed = isSettled ? " They stayed that way when they ran freely." : "";
  return `${followed}, so they break ${violation.property}.${loop}${stayed}`;
}

export function differenceLines({ model, real }: Views): string[] {
  return changesBetween(model, real).map((change) => {
    const side = (name: "from" | "to"): string => (name in change ? format(change[name]) : "nothing");
    return `${pathText(change.path) || "The view"}: the model has ${side("from")}, the servers have ${side("to")}.`;
  });
}

export function progressText(execution: Execution, step: number, isCompared: boolean, pen: Pen): string {
  if (step === 0) return "The servers are up.";
  return stepLine(execution, step, isCompared ? pen.green("agree ") : pen.dim("forced"), pen);
}

export function attemptText(attempt: Attempt, pen: Pen): string {
  const { outcome, parting, replay } = attempt;
  const { server, version, summary, details = [] } = confirmationOf(attempt);
  const [verdict, ink] = (
    {
      confirmed: ["Confirmed", pen.red],
      "ran-clean": ["Ran clean", pen.green],
      parted: ["Not confirmed", pen.yellow],
    } as const
  )[outcome];
  const paragraph = (text: string): string[] => indent(wrap([text], pen.width - 2).map(pen.plain));
  const explanation = outcome === "confirmed" ? replay.violation?.explanation : undefined;
  const view = (title: string, value: unknown): string[] => [
    pen.bold(title),
    ...(partsOf(value)?.map(([key, part]) => `${String(key)}: ${format(part)}`) ?? [format(value)]).flatMap(paragraph),
  ];
  return joinLines([
    ...(parting && !parting.whileSettling ? [stepLine(replay.story, parting.step, pen.yellow("parted"), pen)] : []),
    "",
    ...spaced(
      parting?.views ? view("The model", parting.views.model) : [],
      parting?.views ? view("The servers", parting.views.real) : [],
      [ink(`${verdict} on ${server} ${version}`), ...[summary, explanation ?? [], details].flat().flatMap(paragraph)],
    ),
  ]);
}

function stepLine(execution: Execution, step: number, mark: string, pen: Pen): string {
  return `${String(step).padStart(4)}  ${mark}  ${pen.plain(headline(execution.steps[step]))}`;
}
