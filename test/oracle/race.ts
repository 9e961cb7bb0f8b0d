/** The claim that `auto` on two threads agrees with the naive explorer on random models, whichever side wins. */
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
// The loader of specs needs the entry point to have been imported.
import "../../src/entry.js";
import { loadSpecs } from "../../src/run/load.js";
import { planRuns } from "../../src/run/plan.js";
import { performAsRace } from "../../src/run/race/index.js";
import type { RunResult } from "../../src/run/result.js";
import { routesAlong } from "../../src/trace/follow.js";
import { lengthOf } from "../../src/trace/trace.js";
import { type Compared, exploreUpTo, type Sample, SIZES } from "./agreement.js";
import { compare } from "./compare.js";
import { PLAIN_LIBRARY } from "./naive/library.js";
import { TRIAL } from "./random/dials.js";
import { compile, randomModels, specSource } from "./random/models.js";
import { symbolicTunings } from "./symbolic.js";

/** At 0 counted work decides. The other makes symbolic search win whenever it has an answer. */
const races = fc.record({ tuning: symbolicTunings, handicap: fc.constantFrom(0, -Infinity) });

/** With `report`, a disagreement is passed to that, and is not shrunk and ends nothing. */
export function raceAgrees({ kind, size, claims }: Sample, note: (compared: Compared) => void, report?) {
  // What another thread has learned of order and of false symmetry cannot be asked of the model on this one.
  const models = randomModels(kind, size, claims).filter(({ readsOrder, style }) => !readsOrder && style !== "skewed");
  return fc.asyncProperty(models, fc.noBias(races), async (random, plan) => {
    const make = compile(random);
    const { least, ...allowance } = SIZES[size];
    const naive = exploreUpTo(allowance, make(TRIAL, PLAIN_LIBRARY));
    fc.pre(naive.states >= least && Object.keys(naive.model.declared.properties).length > 0);
    const result = await race(random, { ...plan.tuning, headStart: 0, handicap: plan.handicap });
    // The naive explorer does not know this refusal, which comes after the search.
    fc.pre(!result.error?.message.includes("never struck"));
    try {
      if (naive.graph.thrown) checkThrow(result, naive.graph.thrown.error);
      else await compare(make(TRIAL), naive, { keepGoing: false, explorer: (model) => explorationOf(result, model) });
      note({ states: naive.states, features: [`${result.strategy} wins: ${result.error ? "error" : result.verdict}`] });
    } catch (error) {
      if (!report) throw error;
      report([random, plan], error);
    }
  });
}

async function race(random, tuning): Promise<RunResult> {
  const folder = mkdtempSync(join(tmpdir(), "everyrun-race-"));
  try {
    const file = join(folder, "random.mjs");
    writeFileSync(file, specSource(random));
    const { specs, errors } = await loadSpecs([file]);
    assert.deepEqual(errors, []);
    const [run] = planRuns("check", specs, {}).runs;
    return await performAsRace(run, { command: "check", tuning }, {}, 2);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** A violation may be met first, and ends the search. */
function checkThrow({ verdict, error, properties }: RunResult, thrown: Error): void {
  assert.notEqual(verdict, "holds");
  assert.ok(
    error ? error.message.includes(thrown.message) : properties.some(({ trace }) => trace),
    `it reports ${thrown}`,
  );
}

function explorationOf(result: RunResult, model) {
  const findings = result.properties.map(({ name, verdict, trace }) => ({
    name,
    verdict,
    mayBeLonger: !trace?.shortest,
    route: trace && { ...routesAlong(trace, model, lengthOf(trace))[0], loopFrom: trace.violation.loop?.backTo },
  }));
  return { ...result, findings, failure: result.error && { error: new Error(result.error.message) } };
}
