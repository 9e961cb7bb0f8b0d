/** The claim that guided search, alone or by turns with breadth-first search, agrees with the naive explorer. */
import assert from "node:assert/strict";
import fc from "fast-check";
import { type Compared, exploreUpTo, featuresOf, type Sample, SIZES } from "./agreement.js";
import { compare, isRefusedAsAsymmetric } from "./compare.js";
import { LIVENESS } from "./naive/explore.js";
import { PLAIN_LIBRARY } from "./naive/library.js";
import { TRIAL } from "./random/dials.js";
import { compile, randomModels } from "./random/models.js";

const REST = ["atQuiescence", "noDeadlock", "alwaysPossible"];

function searches(threadOdds: number) {
  const tuning = fc.record({
    compileAfter: fc.constantFrom(Infinity, Infinity, 0, 10),
    reactions: fc.boolean(),
    freeLeaves: fc.constantFrom(100_000, 100_000, 0, 4),
    handlerSeconds: fc.constant(Infinity),
    headStart: fc.constantFrom(0, 200),
    patience: fc.constantFrom(0, Infinity),
  });
  return fc.record({
    tuning,
    strategy: fc.constantFrom("guided", "guided", "auto"),
    keepGoing: fc.constantFrom(true, true, true, false),
    workers: fc.nat(threadOdds - 1).map((roll) => (roll === threadOdds - 1 ? 2 : 1)),
    // With one of these kinds, the counts are those of the breadth-first search that comes after.
    without: fc.constantFrom([], LIVENESS, [...LIVENESS, "atQuiescence"], [...LIVENESS, "atQuiescence"]),
  });
}

function leavingOut(kinds, model) {
  const { properties } = model.declared;
  for (const name of Object.keys(properties)) if (kinds.includes(properties[name].kind)) delete properties[name];
  return model;
}

/** With `report`, a disagreement is passed to that, and is not shrunk and ends nothing. */
export function guidedAgrees({ kind, size, claims, threadOdds }: Sample, note: (compared: Compared) => void, report?) {
  return fc.asyncProperty(randomModels(kind, size, claims), fc.noBias(searches(threadOdds)), async (random, plan) => {
    const { without, ...search } = plan;
    const make = compile(random);
    const { least, ...allowance } = SIZES[size];
    const naive = exploreUpTo(allowance, leavingOut(without, make(TRIAL, PLAIN_LIBRARY)));
    fc.pre(naive.states >= least);
    try {
      note(await compareGuided(random, leavingOut(without, make(TRIAL)), naive, search));
    } catch (error) {
      if (!report) throw error;
      report([random, plan], error);
    }
  });
}

async function compareGuided(random, model, naive, search): Promise<Compared> {
  const tuning = search.workers > 1 ? { ...search.tuning, threadsFrom: 0 } : search.tuning;
  const real = await compare(model, naive, { ...search, tuning, mayBeAsymmetric: random.style === "skewed" });
  const features = [...featuresOf(real, model), `${real.strategy} ${real.stoppedBy ?? "finished"}`];
  real.findings.forEach(({ route, mayBeLonger }, at) => {
    if (!mayBeLonger || naive.graph.thrown || isRefusedAsAsymmetric(real)) return;
    const { kind, steps } = naive.findings[at];
    // Symbolic search may settle the other properties, and be overtaken while it judges those about rest.
    const mayBeSettled = !REST.includes(kind) && naive.findings.some((other) => REST.includes(other.kind));
    assert.ok(
      search.strategy === "guided" || mayBeSettled || real.strategy !== "bfs" || real.stoppedBy,
      "a search that went by depth to its end has the shortest",
    );
    features.push(`shrunk ${kind}`, route.moves.length <= Math.ceil(1.25 * steps) ? "near the shortest" : "long");
  });
  return { states: naive.states, features };
}
