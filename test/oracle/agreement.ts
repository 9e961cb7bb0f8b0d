/** The claim that both explorers agree on random models, however the real one is tuned. */
import assert from "node:assert/strict";
import fc from "fast-check";
import { compare, isRefusedAsAsymmetric } from "./compare.js";
import { exploreNaively, type NaiveResult } from "./naive/explore.js";
import { type Allowance, TooLarge } from "./naive/graph.js";
import { PLAIN_LIBRARY } from "./naive/library.js";
import { keepsOrder } from "./order.js";
import { type Dials, dialsFor, TRIAL } from "./random/dials.js";
import { type Claims, compile, type Kind, randomModels, type Size } from "./random/models.js";
import { compareSimulation } from "./simulation.js";

export const LARGE = 10_000;

/** A model is counted if the naive explorer finds this many states; a large one, before its dials are set. */
export const SIZES = {
  tiny: { least: 4, maxStates: 16, maxBranching: 6 },
  small: { least: 6, maxStates: 48, maxBranching: 8 },
  medium: { least: 49, maxStates: 400 },
  large: { least: 60, maxStates: 800, maxBranching: 6 },
};

export interface Sample {
  readonly kind: Kind;
  readonly size: Size;
  readonly claims?: Claims;
  /** One search in this many uses threads. */
  readonly threadOdds: number;
}

/** What a comparison turned out to exercise. */
export interface Compared {
  readonly states: number;
  /** Whether `states` is the count of a real search that ran to its end. */
  readonly isSearchedToTheEnd?: boolean;
  readonly features: readonly string[];
}

function searches({ size, threadOdds }: Sample) {
  const isLarge = size === "large";
  const tuning = fc.record({
    compileAfter: isLarge
      ? fc.constantFrom(Infinity, 0, 500, 5000)
      : fc.constantFrom(Infinity, Infinity, Infinity, 0, 2, 10),
    skipCommuting: fc.boolean(),
    reactions: fc.nat(3).map((roll) => roll > 0),
    // On a busy machine the watchdog's threads cost more than a small search.
    handlerSeconds: fc.nat(19).map((roll) => (roll === 19 ? 10 : Infinity)),
    freeLeaves: isLarge ? fc.constant(20_000) : fc.constantFrom(100_000, 100_000, 100_000, 100_000, 0, 1, 4),
  });
  const workers = fc.nat(4 * threadOdds - 1).map((roll) => [3, 2, 2, 2][4 * threadOdds - 1 - roll] ?? 1);
  const search = fc.record({ tuning, workers, threadsJoinAt: fc.nat(isLarge ? 12 : 2) }).map((it) => ({
    ...it,
    tuning: {
      ...it.tuning,
      ...(it.workers > 1 && { threadsFrom: 0 }),
      ...(!isLarge && it.threadsJoinAt === 0 && { keptReactions: 8 }),
    },
  }));
  const seconds = ["retuned", "unreduced", "stopping", "to a depth", "simulated", "simulated", "simulated"];
  const second = fc.constantFrom(...Array(size === "medium" ? 7 : 35).fill("none"), ...seconds);
  return fc.noBias(fc.record({ search, other: search, second, seed: fc.noShrink(fc.nat()) }));
}

/** With `report`, a disagreement is passed to that, and is not shrunk and ends nothing. */
export function explorersAgree(sample: Sample, note: (compared: Compared) => void, report?) {
  const isLarge = sample.size === "large";
  let isShrinking = false;
  return fc.asyncProperty(
    randomModels(sample.kind, sample.size, sample.claims),
    searches(sample),
    async (random, plan) => {
      const make = compile(random);
      const { least, ...allowance } = SIZES[sample.size];
      let dials = TRIAL;
      let naive = exploreUpTo(allowance, make(dials, PLAIN_LIBRARY));
      fc.pre(naive.states >= least || (isShrinking && naive.states > 0));
      if (isLarge) {
        dials = largeDials(naive);
        naive = exploreUpTo({ maxStates: 4 * LARGE }, make(dials, PLAIN_LIBRARY));
      }
      try {
        note(await compareEveryWay(random, () => make(dials), naive, plan, isLarge));
      } catch (error) {
        const told = isLarge
          ? new Error(`With DIAL = ${dials.dial} and GEAR = ${dials.gear}`, { cause: error })
          : error;
        if (report) return void report([random, plan], told);
        isShrinking = true;
        throw told;
      }
    },
  );
}

export function exploreUpTo(allowance: Allowance, model): NaiveResult {
  try {
    const naive = exploreNaively(model, allowance);
    const { thrown } = naive.graph;
    if (thrown && thrown.error.message !== "planned") throw thrown.error;
    return naive;
  } catch (error) {
    fc.pre(!(error instanceof TooLarge));
    throw error;
  }
}

/** Passes over a model in which most states are only reorderings of others, since those do not count. */
function largeDials(trial: NaiveResult): Dials {
  const states = trial.classes({}).length;
  fc.pre(!trial.graph.thrown && trial.states < 2 * states);
  return dialsFor(states, LARGE);
}

async function compareEveryWay(random, fresh, naive: NaiveResult, { search, other, second, seed }, isLarge: boolean) {
  const features = new Set<string>();
  const mayBeAsymmetric = random.style === "skewed";
  let states = 0;
  const searchWith = async (comparison) => {
    const model = fresh();
    const real = await compare(model, naive, { mayBeAsymmetric, ...comparison });
    if (!random.readsOrder) assert.ok(!keepsOrder(model), "order is kept, though no code depends on it");
    if (real.stoppedBy === undefined) states = Math.max(states, real.states);
    for (const feature of featuresOf(real, model)) features.add(feature);
    return real;
  };

  const real = await searchWith(search);
  if (real.symmetry && (isLarge || isRefusedAsAsymmetric(real) || second === "unreduced")) {
    await searchWith({ ...other, symmetry: false, mayBeAsymmetric: false });
  } else if (second === "retuned" || (real.threads > 1 && !isLarge)) {
    const again = await searchWith(other);
    if (!isRefusedAsAsymmetric(again)) assert.deepEqual(again.findings, real.findings, "routes depend on tuning");
  }
  if (second === "stopping") await searchWith({ ...other, keepGoing: false });
  if (second === "to a depth") await searchWith({ ...other, maxDepth: seed % (naive.depth + 1) });
  if (naive.graph.thrown) return { states: naive.states, features: [...features, "threw"] };
  if (second === "simulated") {
    const simulation = await compareSimulation(fresh(), naive, { runs: 5, steps: 30, seed, tuning: other.tuning });
    features.add("simulated").add(simulation.failingRun ? "violated in simulation" : "passed in simulation");
  }

  features.add("compared in full");
  if (naive.hasReorderings) features.add("held something in two orders");
  if (naive.graph.starts().some(({ transition }) => transition)) features.add("started with a step");
  for (const { kind, verdict } of naive.findings) features.add(`${kind} ${verdict}`);
  return { states: states || naive.states, features: [...features], isSearchedToTheEnd: states > 0 };
}

export function featuresOf(real, model): string[] {
  const found = {
    "refused as asymmetric": isRefusedAsAsymmetric(real),
    "reduced by symmetry": real.symmetry && !isRefusedAsAsymmetric(real),
    "on threads": real.threads > 1,
    "cut by a bound": Object.values(real.cuts).some((count) => count > 0),
    "kept an order": keepsOrder(model),
  };
  const faults = ["lose", "reset", "crash", "restart", "partition", "heal"].filter((fault) => real.fired[fault]);
  return [...Object.keys(found).filter((feature) => found[feature]), ...faults];
}
