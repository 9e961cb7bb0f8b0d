import { check } from "everyrun";
import { expect } from "vitest";
import { situationsOf } from "./naive.js";
import { programOf } from "./programs.js";
import spec, { endingOf, reached } from "./random-spec.js";

async function search(seed, isMerged, strategy) {
  reached.clear();
  const { runs } = await check(spec, { set: { seed, isMerged }, strategy, workers: 1 });
  return { ...runs[0], reached: new Set(reached) };
}

/** Holds live nodes against the naive enumeration, and counts what was compared. */
export async function compareSeeds(first, count, mostSchedules) {
  const tally = { programs: 0, situations: 0, merged: 0, refused: 0 };
  for (let seed = first; seed < first + count; seed++) {
    const expected = await situationsOf(programOf(seed), mostSchedules);
    if (!expected || expected.size === 1) continue;
    const label = `seed ${seed}: ${JSON.stringify(programOf(seed))}`;
    const whole = await search(seed, false, "bfs");
    expect([whole.error, whole.verdict], label).toEqual([undefined, "holds"]);
    expect(whole.reached, label).toEqual(expected);
    const other = await search(seed, false, seed % 2 ? "symbolic" : "guided");
    expect([other.verdict, other.states], label).toEqual(["holds", whole.states]);
    tally.programs++;
    tally.situations += expected.size;

    const merged = await search(seed, true, "bfs");
    if (merged.error) expect(merged.error.message, label).toContain("merges two nodes that behave differently");
    else {
      const endings = [...expected].map((text) => JSON.parse(text)).map(([n, ...logs]) => [n, ...logs.map(endingOf)]);
      expect(merged.reached, label).toEqual(new Set(endings.map((ending) => JSON.stringify(ending))));
    }
    tally[merged.error ? "refused" : "merged"]++;
  }
  return tally;
}
