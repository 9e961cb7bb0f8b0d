/** Searches what can follow the step that is shown, as `check --from` and `find --from` do. */
import { perform } from "../../run/perform.js";
import { UsageError } from "../../run/problem.js";
import type { RunRequest } from "../../run/request.js";
import { onRun } from "../link.js";
import { outcomeView, progressView, type Quest } from "../page/search.js";
import type { Stand } from "../scene/director.js";
import { recordsOf } from "../walk/follower.js";
import { plainTraceTo } from "../walk/saving.js";
import { idsTo } from "../walk/run-tree.js";
import type { Answer } from "./protocol.js";

export async function searchFrom(
  { stage, position, link }: Stand,
  property: string | undefined,
  workers: number,
  onProgress: (html: string) => void,
): Promise<Answer> {
  const { tree } = stage;
  const readings = stage.soundReadingsAt(position);
  // From the only start, a search needs no prefix, and so keeps its symmetry and finds a shortest run.
  const isWhole = position.number === 0 && stage.outlookAt(undefined).offers.length === 1;
  const withPast = isWhole ? [] : stage.propertiesWithPastAt(position);
  const wanted = readings.filter(({ name, kind, status }) =>
    property === undefined ? kind !== "sometimes" && status === "open" && !withPast.includes(name) : name === property,
  );
  if (wanted.length === 0) {
    throw new UsageError(
      property === undefined
        ? "No property is left that a search from here could break. Go back, or choose one."
        : `There is no property "${property}".`,
    );
  }
  const quest: Quest = {
    engine: tree.run.engine,
    step: position.number,
    isWitness: wanted[0].kind === "sometimes",
    leftOut: readings.filter((one) => property === undefined && one.kind !== "sometimes" && !wanted.includes(one)),
  };
  const prefix = isWhole ? undefined : { trace: plainTraceTo(tree, position), step: position.number };
  const request: RunRequest = {
    command: quest.isWitness ? "find" : "check",
    properties: wanted.map(({ name }) => name),
  };
  onProgress(progressView(quest).source);
  const result = await perform({ ...tree.run, prefix }, request, {
    workers,
    onProgress: (progress) => onProgress(progressView(quest, progress).source),
  });
  const story = result.properties.find(({ trace }) => trace)?.trace ?? result.error?.story;
  const end = story && stage.follow(recordsOf(story)).position;
  return { html: outcomeView(quest, result).source, link: end && onRun(link, idsTo(end)), story };
}
