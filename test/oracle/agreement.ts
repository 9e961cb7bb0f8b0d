/** The claim that both explorers agree on random models, however the real one is tuned. */
import assert from "node:assert/strict";
import fc from "fast-check";
import { compare, isRefusedAsAsymmetric } from "./compare.js";
import { exploreNaively } from "./naive/explore.js";
import { build, randomModels } from "./random/models.js";

/** A model with fewer states than `least` is not counted. One with more than `most` is compared down to a depth. */
const SIZES = {
  tiny: { least: 3, most: [10, 10, 12, 16, 24] },
  small: { least: 6, most: [30, 60, 120] },
  large: { least: 200, most: [1200] },
};

export interface Sample {
  readonly kind: "machine" | "cluster";
  readonly size: keyof typeof SIZES;
  /** One search in this many uses threads. */
  readonly threadOdds: number;
}

function searches({ size, threadOdds }: Sample) {
  const tuning = fc.record({
    compileAfter: fc.constantFrom(Infinity, 0, 2, 10),
    skipCommuting: fc.boolean(),
    freeLeaves: fc.constantFrom(100_000, 100_000, 100_000, 100_000, 0, 1, 4),
  });
  const workers = fc.nat(2 * threadOdds - 1).map((roll) => (roll < 2 * threadOdds - 2 ? 1 : 2 + (roll % 2)));
  const search = fc.record({ tuning, workers, threadsJoinAt: fc.nat(2) }).map(({ tuning, workers, threadsJoinAt }) => ({
    workers,
    threadsJoinAt,
    tuning: workers > 1 ? { ...tuning, threadsFrom: 0 } : { ...tuning },
  }));
  const second = fc.constantFrom(...Array(size === "tiny" ? 12 : 1).fill("none"), "retuned", "unreduced", "stopping");
  return fc.noBias(fc.record({ search, other: search, second, maxStates: fc.constantFrom(...SIZES[size].most) }));
}

/** `note` is told what each model turned out to exercise. */
export function explorersAgree(sample: Sample, note: (feature: string) => void) {
  return fc.asyncProperty(
    randomModels(sample.kind),
    searches(sample),
    async (random, { search, other, second, maxStates }) => {
      const model = build(random);
      const naive = exploreNaively(model, { maxStates });
      if (naive.thrown && naive.thrown.error.message !== "planned") throw naive.thrown.error;
      fc.pre(naive.states >= SIZES[sample.size].least);

      const mayBeAsymmetric = random.style === "skewed";
      const real = await compare(model, naive, { ...search, mayBeAsymmetric });
      const isRefused = isRefusedAsAsymmetric(real);
      if (isRefused || second === "unreduced") await compare(model, naive, { ...other, symmetry: false });
      else if (second === "stopping") await compare(model, naive, { ...other, mayBeAsymmetric, keepGoing: false });
      else if (second === "retuned" || real.threads > 1) {
        const again = await compare(model, naive, { ...other, mayBeAsymmetric });
        if (!isRefusedAsAsymmetric(again)) assert.deepEqual(again.findings, real.findings, "routes depend on tuning");
      }

      note(`${sample.size} ${sample.kind}s`);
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
