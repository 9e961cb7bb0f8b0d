import picocolors from "picocolors";
import { padded, widestOf } from "../report/terminal/columns.js";
import type { SpecListing } from "../run/list.js";
import { describeRange } from "../spec/params.js";

type Row = readonly [name: string, ...lines: (string | undefined)[]];

const plain = (text: string): string => text.replace(/\p{Cc}/gu, " ");

export function listingText(spec: SpecListing, color: boolean): string {
  const { bold, dim } = picocolors.createColors(color);
  const section = (title: string, rows: readonly Row[]): string[] => {
    const width = widestOf(rows.map(([name]) => name));
    const lines = rows.flatMap(([name, ...rest]) => {
      const [first = "", ...more] = rest.filter(Boolean);
      return [`${padded(name, width)}  ${first}`, ...more.map((line) => `${" ".repeat(width)}  ${line}`)];
    });
    return rows.length > 0 ? [`  ${dim(title)}`, ...lines.map((line) => `    ${plain(line).trimEnd()}`)] : [];
  };
  const isOnlyDefault = (names: readonly string[]): boolean => names.join() === "default";
  const scenarios = spec.scenarios.map((scenario) => scenarioRow(spec, scenario));
  return [
    `${bold(plain(spec.name))}${spec.source === spec.name ? "" : `  ${dim(plain(spec.source))}`}`,
    ...(spec.description ? [`  ${plain(spec.description)}`] : []),
    ...section("Engines", isOnlyDefault(spec.engines) ? [] : engineRows(spec)),
    ...section("Scenarios", isOnlyDefault(scenarios.flat().flatMap((text) => text || [])) ? [] : scenarios),
    ...section(
      "Parameters",
      Object.entries(spec.params).map(([name, value]) => {
        const range = spec.ranges[name];
        return [`${name}=${value}`, range && describeRange(range)];
      }),
    ),
    ...section(
      "Properties",
      spec.properties.map(({ name, kind, description }) => [name, description ? `${kind}: ${description}` : kind]),
    ),
  ].join("\n");
}

function engineRows({ engines, engineDescriptions }: SpecListing): Row[] {
  const described = new Map(Object.entries(engineDescriptions));
  return described.size > 0 ? engines.map((engine) => [engine, described.get(engine)]) : [[engines.join(", ")]];
}

function scenarioRow(spec: SpecListing, scenario: SpecListing["scenarios"][number]): Row {
  const changed = Object.entries(scenario.params).filter(([name, value]) => value !== spec.params[name]);
  return [
    scenario.slow ? `${scenario.name} (slow)` : scenario.name,
    scenario.description,
    changed.map(([name, value]) => `${name}=${value}`).join(" "),
    scenario.engines.length < spec.engines.length ? `only on ${scenario.engines.join(", ")}` : undefined,
    scenario.hunt ? "only hunts for what it expects" : undefined,
    scenario.strategy === "auto" ? undefined : `strategy ${scenario.strategy}`,
    ...Object.entries(scenario.expect).map(([engine, names]) =>
      names?.length ? `${engine} breaks ${names.join(", ")}` : "",
    ),
  ];
}
