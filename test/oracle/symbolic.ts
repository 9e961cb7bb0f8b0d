/** The claim that symbolic search agrees with the naive explorer on random models, however it is tuned. */
import fc from "fast-check";
import { type Compared, exploreUpTo, featuresOf, type Sample, SIZES } from "./agreement.js";
import { compare } from "./compare.js";
import { LIVENESS } from "./naive/explore.js";
import { PLAIN_LIBRARY } from "./naive/library.js";
import { TRIAL } from "./random/dials.js";
import { compile, randomModels } from "./random/models.js";

/** Without a survey the slots turn up on the way and lie in any order. Short stretches pause and collect everywhere. */
export const symbolicTunings = fc.record({
  surveyAttempts: fc.constantFrom(0, 10, 40, 200),
  symbolicStretch: fc.constantFrom(50_000, 50_000, 50_000, 300, 20),
  drawnStates: fc.constantFrom(0, 0, 0, 2),
  handlerSeconds: fc.constant(Infinity),
  collectAt: fc.constantFrom(2 ** 27, 0),
});

const searches = fc.record({
  tuning: symbolicTunings,
  keepGoing: fc.constantFrom(true, true, true, true, true, true, true, false),
});

export function withoutLiveness(model) {
  const { properties } = model.declared;
  for (const name of Object.keys(properties)) if (LIVENESS.includes(properties[name].kind)) delete properties[name];
  return model;
}

/** With `report`, a disagreement is passed to that, and is not shrunk and ends nothing. */
export function symbolicAgrees({ kind, size, claims }: Sample, note: (compared: Compared) => void, report?) {
  let isShrinking = false;
  return fc.asyncProperty(randomModels(kind, size, claims), fc.noBias(searches), async (random, search) => {
    const make = compile(random);
    const { least, ...allowance } = SIZES[size];
    const naive = exploreUpTo(allowance, withoutLiveness(make(TRIAL, PLAIN_LIBRARY)));
    fc.pre(naive.states >= least || (isShrinking && naive.states > 0));
    try {
      const model = withoutLiveness(make(TRIAL));
      const real = await compare(model, naive, { ...search, strategy: "symbolic" });
      const threw = real.stoppedBy === "timeout" ? "threw, but not within the time" : "threw";
      const verdicts = naive.graph.thrown ? [threw] : naive.findings.map((it) => `${it.kind} ${it.verdict}`);
      note({ states: naive.states, features: [...new Set([...featuresOf(real, model), ...verdicts])] });
    } catch (error) {
      if (report) return void report([random, search], error);
      isShrinking = true;
      throw error;
    }
  });
}
