/** Faults are planted in symbolic search, one at a time. Its own check must catch each before it says "holds". */
import { afterEach, expect, test, vi } from "vitest";
import leaderElection from "../../specs/leader-election/index.js";
import { explore } from "../../src/checkers/auto/explore.js";
import { MISSING, NodeMemo } from "../../src/checkers/symbolic/diagrams/memo.js";
import { EMPTY } from "../../src/checkers/symbolic/diagrams/nodes.js";
import { Sets } from "../../src/checkers/symbolic/diagrams/sets.js";
import { GapFinder } from "../../src/checkers/symbolic/gap-finder.js";
import { Judge } from "../../src/checkers/symbolic/judge.js";
import { Cases } from "../../src/checkers/symbolic/relation/cases.js";
import { Saturation } from "../../src/checkers/symbolic/saturation.js";
import { buildModel } from "../../src/run/build-model.js";

afterEach(() => vi.restoreAllMocks());

function search() {
  const model = buildModel(leaderElection, "default", { ...leaderElection.params, terms: 1 });
  const tuning = { surveyAttempts: 500, symbolicStretch: 2000, collectAt: 0, handlerSeconds: Infinity };
  return explore(model, { strategy: "symbolic", tuning });
}

/** `faulty` stands in for a method, and is given the real one. */
function plant(type, method, faulty) {
  const real = type.prototype[method];
  vi.spyOn(type.prototype, method).mockImplementation(function (...given) {
    return faulty.call(this, real.bind(this), ...given);
  });
}

const FAULTS = {
  "a union that loses its second set": () =>
    plant(Sets, "union", (real, one, other) => (one !== EMPTY && (one + other) % 3 === 0 ? one : real(one, other))),
  "a cache that gives an empty image for a full one": () => {
    plant(NodeMemo, "set", function (real, node, second, third, value) {
      real(node, second, third, this.holdsImages && second > 0 && node % 3 === 0 ? EMPTY : value);
      return value;
    });
    plant(Saturation, "run", function (real) {
      this.images.holdsImages = true;
      return real();
    });
  },
  "a collection that drops the results in the cache and keeps their keys": () =>
    plant(NodeMemo, "relocate", (real, newNode, newValue) => real(newNode, newValue && (() => EMPTY))),
  "a gap that is passed over": () =>
    plant(GapFinder, "isClear", (real, level, id, child) => level === 0 || real(level, id, child)),
  "a step that is learned with a write missing": () =>
    plant(Cases, "addLeaf", (real, leaf, ...rest) => real({ ...leaf, writes: leaf.writes.slice(1) }, ...rest)),
  "a property that is judged on no state": () => plant(Judge, "run", function* () {}),
};

test("with no fault, the model holds", async () => {
  expect((await search()).findings.map(({ verdict }) => verdict)).toEqual(["holds", "holds"]);
});

test("memos that forget everything, as a full one does, change no count", async () => {
  const { exactStates, transitions } = await search();
  let entries = 0;
  plant(NodeMemo, "set", function (real, ...entry) {
    if (++entries % 97 === 0) this.relocate(() => MISSING);
    return real(...entry);
  });
  expect(await search()).toMatchObject({ exactStates, transitions });
});

test.for(Object.keys(FAULTS))("%s is caught", async (fault) => {
  FAULTS[fault]();
  await expect(search()).rejects.toThrow(/failed its own check/);
});
