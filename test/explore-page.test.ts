/** What the explorer's page says, drawn without a server or a browser. */
import { alwaysPossible, defineSpec, eventually, leadsTo, machine, noDeadlock } from "everyrun";
import { expect, test } from "vitest";
import { parseLink, passesThrough } from "../src/explore/link.js";
import { sceneView } from "../src/explore/page/scene.js";
import { Director } from "../src/explore/scene/director.js";
import { searchFrom } from "../src/explore/server/search.js";
import { loadOne } from "../src/explore/walk/opening.js";
import { plainText } from "./report/claims.js";

/** Each number picks one of the steps on offer. */
async function after(model, ...picks) {
  const opening = { spec: defineSpec({ name: "walked", model: () => model }) };
  const director = new Director(await loadOne(opening), opening);
  let stand = director.standAt(undefined, undefined);
  for (const pick of picks) {
    const { id } = stand.stage.outlookAt(stand.position).offers[pick].position;
    stand = director.standAt({ ...stand.link, steps: [...stand.link.steps, id], at: undefined }, undefined);
  }
  return {
    page: async () => plainText((await sceneView(director, stand)).markup.source),
    search: async () => plainText((await searchFrom(stand, undefined, 1, () => undefined)).html),
  };
}

const JOBS = ["p", "q"];
const isDone = ({ p, q }) => p + q === 4;
const jobs = machine({ init: { p: 0, q: 0 } })
  .action("work", {
    each: JOBS,
    fair: "weak",
    when: (state, job) => state[job] < 2 && !(state.p === 1 && state.q === 1),
    run: (state, job) => void state[job]++,
  })
  .properties({
    free: noDeadlock({ unless: isDone }),
    "can-end": alwaysPossible(isDone),
    begins: eventually((state, job) => state[job] === 1, { each: JOBS }),
    "goes-on": leadsTo.step(
      ({ subject }) => subject === "p",
      ({ subject }) => subject === "q",
    ),
  });

test("deadlock and possibility read as what is known of them", async () => {
  const pageAfter = async (...picks) => (await after(jobs, ...picks)).page();
  expect(await pageAfter()).toMatch(/noDeadlocknot stuck.*alwaysPossiblenot now/);
  expect(await pageAfter(0, 1)).toMatch(/noDeadlockviolated.*alwaysPossibleviolated/);
  expect(await pageAfter(0, 0, 0, 0)).toMatch(/noDeadlockmay end here.*alwaysPossibletrue/);
});

test("a search for any violation leaves out just the goals whose past it cannot know, of one item or of a step", async () => {
  expect(await (await after(jobs, 0, 0)).search()).toMatch(
    /^No run from step 2 breaks these.*free: holdscan-end: holdsNot searched, .*: begins, goes-on\./,
  );
});

test("a search's outcome belongs to the runs that pass through its step, on the same settings", () => {
  const origin = parseLink("engine=a&set.n=1&steps=s.a.b&at=1");
  const passes = (link) => passesThrough(parseLink(link), origin);
  expect(passes("engine=a&set.n=1&versus=b&steps=s.a.x.y&at=0")).toBe(true);
  for (const link of ["engine=a&set.n=1&steps=s.x.b", "engine=a&set.n=2&steps=s.a.b", "engine=b&set.n=1&steps=s.a.b"])
    expect(passes(link), link).toBe(false);
});
