/** The counts and verdicts are TLC's, for the specs of the same names in tlaplus/Examples. */
import { expect, test } from "vitest";
import alternatingBit from "../../examples/alternating-bit.js";
import changRoberts from "../../examples/chang-roberts.js";
import dieHard from "../../examples/die-hard.js";
import diningPhilosophers from "../../examples/dining-philosophers.js";
import lamportMutex from "../../specs/lamport-mutex/index.js";
import paxos from "../../specs/paxos/index.js";
import { outcomeOf } from "./outcome.js";

test("Die Hard is solved in 6 steps", async () => {
  expect((await outcomeOf(dieHard)).broken).toEqual({ "not-solved": 6 });
});

test.each([
  ["Chang-Roberts with 3 nodes", 137, changRoberts, "default", ["correctness", "liveness"]],
  ["Five philosophers", 67, diningPhilosophers, "default", ["exclusive-access", "philosopher-4-never-starves"]],
  ["The alternating bit protocol", 240, alternatingBit, "strong-fairness", ["red-is-received", "blue-is-received"]],
  ["Paxos with 2 ballots", 3_921, paxos, "two-ballots", ["agreement"]],
  ["Paxos with 3 ballots", 185_369, paxos, "three-ballots", ["agreement"]],
  ["Lamport's mutex with clocks up to 6", 724_274, lamportMutex, "clocks-to-6", ["mutex"]],
])("%s: every property holds in %i states", async (_, count, spec, scenario, properties) => {
  const { states, broken, checked } = await outcomeOf(spec, { scenario });
  expect({ states, broken }).toEqual({ states: count, broken: {} });
  expect(checked).toEqual(expect.arrayContaining(properties));
});

test("the alternating bit protocol may never deliver under weak fairness alone", async () => {
  const { broken } = await outcomeOf(alternatingBit, { scenario: "weak-fairness" });
  expect(Object.keys(broken)).toEqual(["red-is-received", "blue-is-received"]);
});
