/** The whole page at one step: what can happen on the left, the run in the middle, and the state on the right. */
import type { SpecError } from "../../model/spec-error.js";
import { diagramView } from "../../report/html/diagram.js";
import { controlsView, panelView } from "../../report/html/panel.js";
import { problemView, tag } from "../../report/html/parts.js";
import { type Content, element, type Markup } from "../../report/markup.js";
import { runName } from "../../report/words/runs.js";
import { MAX_SHOWN_STEPS, type Timeline, timelineOf } from "../../report/words/timeline.js";
import type { PlannedRun } from "../../run/plan.js";
import { problemOf } from "../../run/problem.js";
import type { Director, Stand } from "../scene/director.js";
import { branchesView } from "./branches.js";
import { disabledView, offersView, startsView } from "./offers.js";
import { propertiesView, violationsView } from "./properties.js";
import { searchForm } from "./search.js";
import { settingsView } from "./settings.js";
import { Versus } from "./versus.js";

const HINT =
  "Click a step that can happen, or press its digit. The run is drawn here, and a click on a row goes back to it.";

export async function sceneView(director: Director, stand: Stand): Promise<{ title: string; markup: Markup }> {
  const { stage, position, link } = stand;
  const { run } = stage.tree;
  const beside = link.versus === run.engine ? undefined : link.versus;
  const versus = beside === undefined ? undefined : new Versus(stand, director.stageFor({ ...run, engine: beside }));
  // A timeline has the end of a long run, which must not leave out the step that is shown.
  const shown = stand.execution.steps.slice(0, Math.max(MAX_SHOWN_STEPS, position.number + MAX_SHOWN_STEPS / 2) + 1);
  const timeline = timelineOf({ ...stand.execution, steps: shown });
  const columns = [
    await choicesColumn(stand, timeline, versus),
    await runColumn(stand, timeline, versus),
    stateColumn(stand, timeline, versus),
  ];
  const steps = { "data-step": position.number, "data-last": stand.execution.steps.length - 1 };
  return {
    title: `${runName({ ...run, spec: run.spec.name })}, step ${position.number} - everyrun explore`,
    markup: element(
      "div",
      { class: "scene", ...steps },
      settingsView(run, beside),
      element("div", { class: "columns" }, columns),
    ),
  };
}

async function choicesColumn(stand: Stand, { journeys }: Timeline, versus: Versus | undefined): Promise<Markup> {
  const { stage, position, link } = stand;
  const outlook = stage.outlookAt(position);
  const starts = position.number === 0 ? stage.outlookAt(undefined) : undefined;
  const notes = { nextId: link.steps.at(position.number + 1), journeys, extraFor: versus?.offerView.bind(versus) };
  const choices = [
    element(
      "h2",
      {},
      position.number === 0 ? "What can happen first" : `What can happen after step ${position.number}`,
    ),
    await mistakesView([...outlook.errors, ...(starts?.errors ?? [])], stage.tree.run),
    offersView(outlook, notes),
    starts && startsView(starts, position.id),
    versus?.ownOffersView(),
    disabledView(outlook.disabled),
  ];
  return element(
    "div",
    { class: "column choices" },
    element("section", { id: "offers" }, choices),
    branchesView(stand),
  );
}

async function runColumn(stand: Stand, timeline: Timeline, versus: Versus | undefined): Promise<Markup> {
  const { stage, position, execution, end, notices } = stand;
  const readings = stage.readingsAt(position);
  const errors = readings.flatMap((reading) => ("error" in reading ? [reading.error] : []));
  const settled = stage.readingsAt(end).flatMap((one) => ("error" in one || one.status === "open" ? [] : [one]));
  const tagsAt = (number: number): Content => [
    settled.map(
      ({ name, status, step }) =>
        step === number && (status === "reached" ? tag("good", `reaches ${name}`) : tag("bad", `breaks ${name}`)),
    ),
    versus?.tagAt(number),
  ];
  return element(
    "div",
    { class: "column run" },
    controlsView(timeline),
    element(
      "div",
      { id: "sheet" },
      diagramView(execution, timeline, { id: "run", tagsAt }),
      end.number === 0 && element("p", { class: "name hint" }, HINT),
    ),
    element(
      "div",
      { id: "remarks", "aria-live": "polite" },
      notices.map((text) => element("p", { class: "why cut-short" }, text)),
      await mistakesView(errors, stage.tree.run),
      violationsView(readings, execution),
    ),
  );
}

function stateColumn({ stage, position, execution }: Stand, timeline: Timeline, versus: Versus | undefined): Markup {
  const { run, system } = stage.tree;
  const columns = [
    { engine: run.engine, readings: stage.readingsAt(position) },
    ...(versus ? [versus.propertyColumn()] : []),
  ];
  const properties = [
    element("h2", {}, "Properties"),
    element("div", { id: "readings" }, propertiesView(system.properties, columns, position.number)),
    searchForm(system.properties, position.number),
  ];
  return element(
    "div",
    { class: "column state" },
    system.properties.length > 0 && element("section", { id: "properties" }, properties),
    panelView(execution, timeline, versus?.currentView()),
  );
}

async function mistakesView(errors: readonly SpecError[], { from, spec }: PlannedRun): Promise<Content> {
  const distinct = [...new Set(errors)];
  const problems = await Promise.all(distinct.map((error) => problemOf(error, { file: from?.file, code: spec.model })));
  return problems.map(problemView);
}
