/** The head of the page: what is explored, and the choice of engine, scenario and parameters. */
import { note } from "../../report/html/parts.js";
import { type Content, element, type Markup } from "../../report/markup.js";
import { paramsText } from "../../report/words/runs.js";
import type { PlannedRun } from "../../run/plan.js";
import { describeRange } from "../../spec/params.js";
import { describeEngine, type ParamValue } from "../../spec/spec.js";
import { paramField } from "../link.js";

export function settingsView(run: PlannedRun, versus: string | undefined): Markup {
  const { spec, engine, scenario } = run;
  const [engines, scenarios] = [Object.keys(spec.engines), Object.keys(spec.scenarios)];
  const others = engines.filter((other) => other !== engine);
  const about = [spec.scenarios[scenario].description ?? spec.description, describeEngine(spec, engine)];
  const settings = [
    scenarios.length > 1 && labelled("Scenario", select("scenario", scenarios, scenario)),
    engines.length > 1 && labelled("Engine", select("engine", engines, engine)),
    engines.length > 1 && labelled("Compare with", select("versus", ["", ...others], versus ?? "")),
    Object.keys(run.params).length > 0 && paramsView(run),
  ];
  return element(
    "header",
    {},
    element("h1", { title: spec.description }, spec.name),
    element("div", { class: "settings" }, settings),
    element(
      "div",
      { class: "sharing" },
      element("button", { "data-do": "copy", title: "The address rebuilds all that you see" }, "Copy link"),
      element("button", { "data-do": "save", title: "The steps up to the one that is shown" }, "Save trace"),
    ),
    about.some(Boolean) && note(about[0], about[1] && [about[0] && " · ", element("b", {}, engine), `: ${about[1]}`]),
  );
}

function paramsView(run: PlannedRun): Markup {
  const { spec, params, overrides, scenario } = run;
  const field = (name: string, value: ParamValue): Markup => {
    const range = spec.ranges[name] ?? (typeof value === "boolean" ? [true, false] : undefined);
    if (range && "length" in range) return select(paramField(name), range.map(String), String(value));
    const type = Number.isFinite(value) ? "number" : "text";
    return element("input", {
      id: paramField(name),
      name: paramField(name),
      type,
      value: String(value),
      step: range ? 1 : "any",
      ...range,
      title: range && describeRange(range),
    });
  };
  const isChanged = Object.keys(overrides).length > 0;
  const reset = { class: "link", "data-change": String(new URLSearchParams({ scenario })) };
  return element(
    "details",
    { id: "params" },
    element("summary", {}, "Parameters", isChanged && element("b", {}, ` ${paramsText(overrides)}`)),
    element(
      "div",
      { class: "card" },
      Object.entries(params).map(([name, value]) => labelled(name, field(name, value))),
      isChanged && element("button", reset, "Back to the scenario's"),
    ),
  );
}

function labelled(name: string, control: Content): Markup {
  return element("label", {}, element("span", { class: "name" }, name), control);
}

function select(name: string, values: readonly string[], chosen: string): Markup {
  const options = values.map((value) => element("option", { value, selected: value === chosen }, value || "none"));
  return element("select", { id: name, name }, options);
}
