/** A poor order changes no answer, and can take a search from a minute to hours. */
import { expect, test } from "vitest";
import valkey from "../../specs/valkey-election/index.js";
import { Portfolio } from "../../src/checkers/auto/portfolio.js";
import { DEFAULT_TUNING } from "../../src/checkers/tuning.js";

/** The paths of the slots, from the top level down. */
function orderOf(set) {
  const params = { ...valkey.params, ...valkey.scenarios.everything.params, ...set };
  const system = valkey.model({ params, engine: valkey.engines.fixed }).lower({ flattenExcept: [] });
  const portfolio = new Portfolio(system, { strategy: "symbolic", workers: 1 }, DEFAULT_TUNING);
  const [{ search }] = portfolio.members;
  for (const task = portfolio.run(); !search.space;) task.next();
  return search.space.levels.slots.map((slot) => JSON.stringify(system.slots.list[slot].path));
}

const namesIn = (paths, role) => paths.flatMap((path) => path.match(new RegExp(`${role}\\d`)) ?? []);
const runsIn = (names) => names.filter((name, at) => name !== names[at - 1]);

test.for([
  { primaries: 4, crashes: 1 },
  { primaries: 5, crashes: 0 },
  { primaries: 5, crashes: 1 },
])("with %j, what belongs to one node lies together", (set) => {
  const order = orderOf(set);
  const isGhost = (path) => path.startsWith('["ghost"');
  const voters = namesIn(
    order.filter((path) => !isGhost(path)),
    "voter",
  );
  expect(runsIn(voters)).toHaveLength(set.primaries - 1);

  const ghosts = [...order.keys()].filter((level) => isGhost(order[level]));
  expect(ghosts).toHaveLength(2 * (set.primaries - 1));
  for (const level of ghosts) {
    const [candidate] = namesIn([order[level]], "candidate");
    expect(order.slice(0, level).findLast((path) => !isGhost(path))).toBe(JSON.stringify(["node", candidate]));
  }
});
