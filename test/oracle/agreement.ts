/** The claim that both explorers agree on random models, however the real one is tuned. */
import assert from "node:assert/strict";
import fc from "fast-check";
import { compare, isRefusedAsAsymmetric } from "./compare.js";
import { exploreNaively } from "./naive/explore.js";
import { build, randomModels } from "./random/models.js";

/** A larger model is compared only down to the last level within its limit. Most are kept tiny, to be cheap. */
const STATE_LIMITS = [16, 16, 16, 16, 16, 16, 16, 16, 30, 30, 30, 30, 30, 60, 60, 200];
/** A smaller model tests too little to be counted. */
const MIN_STATES = 3;

function searches(threadOdds: number) {
  const tuning = fc.record({
    compileAfter: fc.constantFrom(Infinity, 0, 2, 10),
    skipCommuting: fc.boolean(),
    freeLeaves: fc.constantFrom(100_000, 100_000, 100_000, 100_000, 0, 1, 4),
  });
  const workers = fc.nat(2 * threadOdds - 1).map((roll) => (roll < 2 * threadOdds - 2 ? 1 : 2 + (roll % 2)));
  const search = fc.record({ tuning, workers }).map(({ tuning, workers }) => ({
    workers,
    tuning: workers > 1 ? { ...tuning, threadsFrom: 0 } : { ...tuning },
  }));
  const second = fc.constantFrom("none", "none", "none", "retuned", "unreduced", "stopping");
  return fc.noBias(fc.record({ search, other: search, second, maxStates: fc.constantFrom(...STATE_LIMITS) }));
}

/** `note` is told what each model turned out to exercise. One search in `threadOdds` uses threads. */
export function explorersAgree(kind: "machine" | "cluster", threadOdds: number, note: (feature: string) => void) {
  return fc.asyncProperty(
    randomModels(kind),
    searches(threadOdds),
    async (random, { search, other, second, maxStates }) => {
      const model = build(random);
      const naive = exploreNaively(model, { maxStates });
      if (naive.thrown && naive.thrown.error.message !== "planned") throw naive.thrown.error;
      fc.pre(naive.states >= MIN_STATES);

      const mayBeAsymmetric = random.style === "skewed";
      const real = await compare(model, naive, { ...search, mayBeAsymmetric });
      const isRefused = isRefusedAsAsymmetric(real);
      if (isRefused || second === "unreduced") await compare(model, naive, { ...other, symmetry: false });
      else if (second === "stopping") await compare(model, naive, { ...other, mayBeAsymmetric, keepGoing: false });
      else if (second === "retuned" || real.threads > 1) {
        const again = await compare(model, naive, { ...other, mayBeAsymmetric });
        if (!isRefusedAsAsymmetric(again)) assert.deepEqual(again.findings, real.findings, "routes depend on tuning");
      }

      note(`${kind}s`);
      note(naive.thrown ? "threw" : naive.stoppedAt === undefined ? "compared whole" : "compared to a depth");
      if (real.symmetry) note(isRefused ? "refused as asymmetric" : "reduced by symmetry");
      if (real.threads > 1) note("on threads");
      if (Object.values(real.cuts).some((count) => count > 0)) note("cut by a bound");
      for (const fault of ["lose", "reset", "crash", "restart", "partition", "heal"])
        if (real.fired[fault]) note(fault);
      for (const { kind, verdict } of naive.findings) if (verdict !== "undecided") note(`${kind} ${verdict}`);
    },
  );
}
