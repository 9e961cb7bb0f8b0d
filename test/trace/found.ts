import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { explore } from "../../src/checkers/auto/explore.js";
import { buildTrace, comparedWith } from "../../src/trace/build.js";

export const ORIGIN = {
  spec: "demo",
  source: "specs/demo.ts",
  engine: "buggy",
  scenario: "small",
  params: {},
  overrides: {},
};

/** The search's own counterexample to a property. */
export async function found(model, property, { origin = {}, otherEngines = {}, ...rest } = {}) {
  const { findings, failure } = await explore(model, { properties: [property], workers: 1 });
  if (failure) throw failure.error;
  const trace = buildTrace({ origin: { ...ORIGIN, ...origin }, model, property, route: findings[0].route, ...rest });
  return comparedWithEach(trace, otherEngines);
}

export function comparedWithEach(trace, engines) {
  const others = Object.entries(engines).filter(([name]) => name !== trace.engine);
  return others.reduce((compared, [name, build]) => comparedWith(compared, name, build), trace);
}

/** The route that takes the rules with these titles. A step is a title, or a title and its choices. */
export function routeOf(model, steps, loopFrom = undefined) {
  const titles = model.lower().rules.map((rule) => rule.title);
  const moves = steps.map((step) => {
    const [title, ...choices] = [step].flat();
    if (!titles.includes(title)) throw new Error(`"${title}" is not among ${titles.join("; ")}`);
    return { rule: titles.indexOf(title), choices };
  });
  return { start: [], moves, loopFrom };
}

export function taking(model, property, steps, loopFrom = undefined) {
  return buildTrace({ origin: ORIGIN, model, property, route: routeOf(model, steps, loopFrom) });
}

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "everyrun-reports-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
