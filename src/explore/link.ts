/** All that the page shows follows from its link, so the server keeps no session and every address can be shared. */

/** The oldest are forgotten. */
const MOST_BRANCHES = 12;
const SET = "set.";

export interface PageLink {
  readonly engine?: string;
  readonly scenario?: string;
  /** The parameters that differ from the scenario's. */
  readonly set: Readonly<Record<string, string>>;
  /** The engine beside it. */
  readonly versus?: string;
  /** The ids of the run's steps, from the start on. */
  readonly steps: readonly string[];
  /** The step that is shown; by default the last. */
  readonly at?: number;
  /** The runs that were left for another. */
  readonly branches: readonly (readonly string[])[];
}

export function parseLink(text: string): PageLink {
  const fields = new URLSearchParams(text);
  const set = [...fields].filter(([key]) => key.startsWith(SET)).map(([key, value]) => [key.slice(SET.length), value]);
  return {
    engine: fields.get("engine") || undefined,
    scenario: fields.get("scenario") || undefined,
    set: Object.fromEntries(set),
    versus: fields.get("versus") || undefined,
    steps: idsIn(fields.get("steps") ?? ""),
    at: /^\d+$/.test(fields.get("at") ?? "") ? Number(fields.get("at")) : undefined,
    branches: fields.getAll("branch").map(idsIn).slice(0, MOST_BRANCHES),
  };
}

export function printLink({ engine, scenario, set, versus, steps, at, branches }: PageLink): string {
  return printFields([
    ["engine", engine],
    ["scenario", scenario],
    ...Object.entries(set).map(([name, value]) => [paramField(name), value] as const),
    ["versus", versus],
    ["steps", steps.join(".")],
    ["at", at],
    ...branches.map((branch) => ["branch", branch.join(".")] as const),
  ]);
}

export function printFields(fields: readonly (readonly [string, string | number | undefined])[]): string {
  const given = fields.flatMap(([key, value]): [string, string][] => (value === undefined ? [] : [[key, `${value}`]]));
  return String(new URLSearchParams(given));
}

export function paramField(name: string): string {
  return SET + name;
}

/**
 * Applies what a control asks for. That is written like a link, with two more fields: `take` names a step to take after
 * `at`, and `start` another start.
 */
export function changedLink(link: PageLink, change: string): PageLink {
  const [fields, wanted] = [new URLSearchParams(change), parseLink(change)];
  const changed: PageLink = {
    ...link,
    engine: wanted.engine ?? link.engine,
    scenario: wanted.scenario ?? link.scenario,
    set: wanted.scenario === undefined ? { ...link.set, ...wanted.set } : {},
    versus: fields.has("versus") ? wanted.versus : link.versus,
    at: wanted.at ?? link.at,
  };
  const [taken, start] = [fields.get("take"), fields.get("start")];
  if (taken !== null) return onRun(changed, [...link.steps.slice(0, (changed.at ?? Infinity) + 1), taken]);
  if (start !== null) return onRun(changed, [start]);
  if (fields.has("steps")) return onRun(changed, wanted.steps);
  // To choose the engine that stands beside is to swap the two.
  return changed.versus === changed.engine && wanted.engine ? { ...changed, versus: link.engine } : changed;
}

/** Stands at the end of these steps. They keep their future if the link has one for them, and no other run is lost. */
export function onRun(link: PageLink, steps: readonly string[]): PageLink {
  const runs = [link.steps, ...link.branches];
  const chosen = runs.find((run) => beginsWith(run, steps)) ?? steps;
  const branches = runs.filter((run) => run.length > 1 && !beginsWith(chosen, run)).slice(0, MOST_BRANCHES);
  return { ...link, steps: chosen, at: Math.max(0, steps.length - 1), branches };
}

/** Whether a link has the settings of `origin`, and its steps up to the one that it shows. */
export function passesThrough(link: PageLink, origin: PageLink): boolean {
  const settingsOf = ({ engine, scenario, set }: PageLink): string =>
    JSON.stringify([engine, scenario, Object.entries(set).sort()]);
  const steps = origin.steps.slice(0, (origin.at ?? Infinity) + 1);
  return settingsOf(link) === settingsOf(origin) && beginsWith(link.steps, steps);
}

function beginsWith(run: readonly string[], steps: readonly string[]): boolean {
  return steps.every((id, at) => run[at] === id);
}

function idsIn(text: string): string[] {
  return text.split(".").filter(Boolean);
}
