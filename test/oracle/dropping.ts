/** The claim that dropping messages changes no verdict. The naive explorer keeps every message. */
import assert from "node:assert/strict";
import fc from "fast-check";
import { explore } from "../../src/checkers/auto/explore.js";
import { exploreNaively, LIVENESS } from "./naive/explore.js";
import { TooLarge } from "./naive/graph.js";
import { PLAIN_LIBRARY } from "./naive/library.js";
import { resuming, withKindsOnDisk } from "./on-disk.js";
import { compile } from "./random/models.js";
import { roundsModel } from "./random/rounds.js";
import { Tape } from "./random/tape.js";
import { checkCounterexample, follow } from "./routes.js";
import { symbolicTunings, withoutLiveness } from "./symbolic.js";

const MAX_STATES = 600;

const models = fc
  .tuple(fc.nat(600), fc.noShrink(fc.integer()))
  .map(([length, seed]) => roundsModel(new Tape(length, seed)));
const searches = fc.record({
  symmetry: fc.boolean(),
  tuning: fc.record({ compileAfter: fc.constantFrom(Infinity, Infinity, 2), freeLeaves: fc.constantFrom(1e5, 1e5, 0) }),
});
export const symbolicSearches = fc.record({ strategy: fc.constant("symbolic"), tuning: symbolicTunings });

/** `note` is told what each comparison exercised. `instead` replaces words of the API, such as a kind of property. */
export function droppingChangesNoVerdict(note: (feature: string) => void, ways = searches, instead = {}) {
  return fc.asyncProperty(fc.noBias(models), fc.noBias(ways), async (random, search) => {
    const compiled = compile(random);
    const built = (dials?, library?) => compiled(dials, { ...library, ...instead });
    const narrowed =
      search.strategy === "symbolic" ? withoutLiveness : search.stops ? withKindsOnDisk : (model) => model;
    const make = (...given) => narrowed(built(...given));
    const naive = naiveResultOf(make(undefined, PLAIN_LIBRARY));
    assert.ifError(naive.graph.thrown?.error);
    const model = make();
    const real = await (search.stops ? resuming(make, search.stops) : explore)(model, {
      keepGoing: true,
      workers: 1,
      ...search,
    });
    const message = real.failure?.error.message ?? "";
    if (real.failure?.route) follow(model, naive, real.failure.route);
    if (/was declared/.test(message)) {
      assert.ok(!random.isHonest, message);
      return void note("false declaration");
    }
    if (/cannot be dropped|may have dropped/.test(message)) return void note("refused");
    if (/never judged|Nothing was tested/.test(message)) {
      return assert.ok(
        /Nothing/.test(message) || naive.findings.some(({ verdict }) => verdict === "unjudged"),
        message,
      );
    }
    assert.ifError(real.failure?.error);
    const isReduced = real.states < naive.classes({ symmetry: real.symmetry }).length;
    real.findings.forEach(({ name, verdict, route }, at) => {
      const right = naive.findings[at];
      // Obsolete messages that pile up against a bound can keep only the naive explorer from ever coming to rest.
      if (right.verdict === "unjudged" && !LIVENESS.includes(right.kind) && isReduced && verdict === "holds") return;
      assert.equal(verdict, right.verdict, name);
      if (route) checkCounterexample(model, naive, name, route);
      if (isReduced) note(`${right.kind} ${verdict}`);
    });
    if (isReduced) note(`reduced ${model.plan.network.order}`);
  });
}

function naiveResultOf(model) {
  try {
    return exploreNaively(model, { maxStates: MAX_STATES });
  } catch (error) {
    fc.pre(!(error instanceof TooLarge));
    throw error;
  }
}
