/** Finds the place that a link names, in the spec as it is now. */
import { briefHeadline } from "../../report/words/steps.js";
import { counted } from "../../report/words/text.js";
import type { LoadedSpec } from "../../run/load.js";
import type { PlannedRun } from "../../run/plan.js";
import type { Execution, Obstacle, Trace } from "../../trace/trace.js";
import type { PageLink } from "../link.js";
import { recordsOf } from "../walk/follower.js";
import { chosenRun, type Opening } from "../walk/opening.js";
import { firstStart } from "../walk/outlook.js";
import { idsTo, type Position, positionsTo } from "../walk/run-tree.js";
import { Stage } from "./stage.js";

/** Those of the engines and parameters that were last looked at. */
const MOST_STAGES = 8;

/** How a run went. One from a trace also says how it ends. */
export type Story = Execution & Partial<Pick<Trace, "violation">>;

export interface Stand {
  readonly stage: Stage;
  /** The run, as far as its steps apply. */
  readonly execution: Execution;
  readonly end: Position;
  /** At the step that is shown. */
  readonly position: Position;
  /** It keeps the steps that do not apply, and `story` how they went, so that they come back if the change is undone. */
  readonly link: PageLink;
  readonly story?: Execution;
  /** What of the link could not be had. */
  readonly notices: readonly string[];
}

export class Director {
  private readonly stages = new Map<string, Stage>();

  constructor(
    readonly loaded: LoadedSpec,
    private readonly opening: Opening,
  ) {}

  stageFor(run: PlannedRun): Stage {
    const key = JSON.stringify([run.engine, run.scenario, Object.entries(run.params).map(String)]);
    const stage = this.stages.get(key) ?? new Stage(run);
    this.stages.delete(key);
    this.stages.set(key, stage);
    for (const oldest of [...this.stages.keys()].slice(0, -MOST_STAGES)) this.stages.delete(oldest);
    return stage;
  }

  standAt(given: PageLink | undefined, recalled: Story | undefined): Stand {
    const { prefix } = this.opening;
    const notices: string[] = [];
    const link = given ? this.withKnownNames(given, notices) : { set: {}, steps: [], at: prefix?.step, branches: [] };
    const story = given ? recalled : prefix?.trace;
    const run = chosenRun(this.loaded, given ? link : this.opening);
    const stage = this.stageFor(run);
    stage.expectRestOf(story?.violation?.rest?.states ?? 0);

    const length = given ? link.steps.length : (story?.steps.length ?? 0);
    const { end: reached, obstacle } = farthest(stage, link.steps, length, story);
    const end = reached ?? stage.tree.ask(() => firstStart(stage.tree));
    const kept = reached ? reached.number + 1 : 0;
    if (kept < length) notices.push(cutShortText(kept, length, obstacle, story));
    // The steps of a trace that never applied have no ids.
    const dropped = Array.from({ length: length - end.number - 1 }, (_, at) => link.steps[end.number + 1 + at] ?? "-");
    const execution = stage.executionTo(end);
    const at = link.at ?? Math.max(0, length - 1);
    const set = Object.fromEntries(Object.entries(run.overrides).map(([name, value]) => [name, String(value)]));
    return {
      stage,
      execution,
      end,
      position: positionsTo(end)[Math.min(at, end.number)],
      link: { ...link, engine: run.engine, scenario: run.scenario, set, steps: [...idsTo(end), ...dropped], at },
      story: dropped.length > 0 ? story : execution,
      notices,
    };
  }

  private withKnownNames(link: PageLink, notices: string[]): PageLink {
    const { spec } = this.loaded;
    const known = (kind: "engine" | "scenario" | "param", name: string | undefined): string | undefined => {
      if (name === undefined || Object.hasOwn(spec[`${kind}s`], name)) return name;
      notices.push(
        `The link names the ${kind === "param" ? "parameter" : kind} "${name}", which this spec does not have.`,
      );
      return undefined;
    };
    return {
      ...link,
      engine: known("engine", link.engine),
      scenario: known("scenario", link.scenario),
      set: Object.fromEntries(Object.entries(link.set).filter(([name]) => known("param", name) !== undefined)),
      versus: known("engine", link.versus),
    };
  }
}

/** By their ids; and where those do not fit, by what happened in the steps, as a replay does. */
function farthest(
  stage: Stage,
  ids: readonly string[],
  length: number,
  story: Execution | undefined,
): { end?: Position; obstacle?: Obstacle } {
  const named = stage.along(ids);
  if (!story || (named?.number ?? -1) === length - 1) return { end: named };
  const { position, obstacle } = stage.follow(recordsOf(story));
  return (position?.number ?? -1) >= (named?.number ?? -1) ? { end: position, obstacle } : { end: named };
}

function cutShortText(kept: number, length: number, obstacle?: Obstacle, story?: Execution): string {
  const step = kept === 0 ? "The run's start" : `Step ${kept}`;
  const what = obstacle && story && kept > 0 ? ` (${briefHeadline(story.steps[kept])})` : "";
  const share = `${Math.max(0, kept - 1)} of its ${counted(length - 1, "step")}`;
  return `${step}${what} cannot happen here${obstacle ? `: ${obstacle.reason}` : ""}. The run keeps ${share}.`;
}
