/** The claim that a search on disk, stopped and resumed anywhere, agrees with the naive explorer and with one in memory. */
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { explore } from "../../src/checkers/auto/explore.js";
import { exploreOnDisk } from "../../src/checkers/partitioned/explore.js";
import { ServedSearch } from "../../src/checkers/partitioned/jobs/served-search.js";
import { KINDS_ON_DISK } from "../../src/checkers/partitioned/kinds.js";
import { type Compared, exploreUpTo, featuresOf, type Sample, SIZES } from "./agreement.js";
import { compare, isRefusedAsAsymmetric } from "./compare.js";
import { PLAIN_LIBRARY } from "./naive/library.js";
import { TRIAL } from "./random/dials.js";
import { compile, randomModels } from "./random/models.js";

const IDENTITY = { settings: {}, files: {}, release: "test", constants: { digests: {}, primitives: {} } };

export function diskSearches(threadOdds: number) {
  const tuning = fc.record({
    compileAfter: fc.constantFrom(Infinity, Infinity, Infinity, 0, 10),
    skipCommuting: fc.boolean(),
    reactions: fc.boolean(),
    freeLeaves: fc.constantFrom(100_000, 100_000, 0, 4),
    handlerSeconds: fc.constant(Infinity),
    partitionFrom: fc.constantFrom(1, 4, 1000),
    threadsFrom: fc.constant(0),
  });
  return fc.record({
    tuning,
    workers: fc.nat(threadOdds - 1).map((roll) => (roll === threadOdds - 1 ? 2 : 1)),
    isQueued: fc.boolean(),
    stops: fc.array(fc.nat(6), { maxLength: 2 }),
  });
}

export function withKindsOnDisk(model) {
  const { properties } = model.declared;
  for (const name of Object.keys(properties))
    if (!KINDS_ON_DISK.includes(properties[name].kind)) delete properties[name];
  return model;
}

/** Two workers in this process, which take turns. They get all that a queue's would: JSON, and the tables as a file. */
function queueInProcess() {
  const served = new Map();
  const sent = (data) => JSON.parse(JSON.stringify(data));
  let turn = 0;
  const perform = async (order) => {
    const key = `${order.search} ${turn++ % 2}`;
    if (!served.has(key)) served.set(key, new ServedSearch(order));
    return sent({ outcome: served.get(key).perform(sent(order)) });
  };
  return { size: 2, perform };
}

/** In place of `explore`. Earlier commands, each with a model of its own, have stopped at these depths. */
export function resuming(fresh, stops: readonly number[]) {
  return async (model, { isQueued, ...options }) => {
    const disk = {
      folder: mkdtempSync(join(tmpdir(), "everyrun-test-")),
      identity: IDENTITY,
      queue: isQueued ? queueInProcess() : undefined,
    };
    try {
      for (const maxDepth of stops) await exploreOnDisk(fresh(), { ...options, workers: 1, maxDepth }, disk);
      return await exploreOnDisk(model, options, disk);
    } finally {
      rmSync(disk.folder, { recursive: true });
    }
  };
}

/** With `report`, a disagreement is passed to that, and is not shrunk and ends nothing. */
export function diskAgrees({ kind, size, claims, threadOdds }: Sample, note: (compared: Compared) => void, report?) {
  return fc.asyncProperty(
    randomModels(kind, size, claims),
    fc.noBias(diskSearches(threadOdds)),
    async (random, plan) => {
      const make = compile(random);
      const { least, ...allowance } = SIZES[size];
      const naive = exploreUpTo(allowance, withKindsOnDisk(make(TRIAL, PLAIN_LIBRARY)));
      fc.pre(naive.states >= least);
      try {
        note(await compareOnDisk(random, () => withKindsOnDisk(make(TRIAL)), naive, plan));
      } catch (error) {
        if (!report) throw error;
        report([random, plan], error);
      }
    },
  );
}

async function compareOnDisk(random, fresh, naive, { stops, ...search }): Promise<Compared> {
  const model = fresh();
  const mayBeAsymmetric = random.style === "skewed";
  const real = await compare(model, naive, { ...search, mayBeAsymmetric, explorer: resuming(fresh, stops) });
  const inMemory = await explore(fresh(), { keepGoing: true, tuning: search.tuning });
  if (![real, inMemory].some(isRefusedAsAsymmetric))
    assert.deepEqual(real.findings, inMemory.findings, "routes differ");
  const resumed =
    real.checkpoint.resumedAt > 0 ? featuresOf(real, model).map((feature) => `resumed and ${feature}`) : [];
  const verdicts = naive.graph.thrown ? ["threw"] : naive.findings.map((it) => `${it.kind} ${it.verdict}`);
  return { states: naive.states, features: [...new Set([...featuresOf(real, model), ...resumed, ...verdicts])] };
}
