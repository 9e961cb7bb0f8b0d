/** `kill -9` at seeded moments. Each search must still end with the counts, verdicts and traces of one in memory. */
import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonOf } from "../cli/project.js";
import { IS_FULL } from "./installed.js";
import { answerOf, kill, queueSite, until } from "./queue-site.js";

const MANIFEST = "kept/everyrun-checkpoint.json";
/** Only the last is wide enough for threads. */
const MODELS = ["--no-symmetry", "--set terms=3", "--no-symmetry --set terms=4 --workers 2"];
const KILLS = {
  command: IS_FULL ? 24 : 1,
  "command with workers": IS_FULL ? 8 : 0,
  worker: IS_FULL ? 18 : 1,
  server: IS_FULL ? 4 : 1,
};

/** So many milliseconds after a level was saved. Several levels are still to come. */
const moment = fc.noBias(fc.record({ depth: fc.integer({ min: 0, max: 14 }), delay: fc.nat(40) }));
const cases = Object.entries(KILLS).flatMap(([victim, numRuns], seed) =>
  fc.sample(moment, { seed, numRuns }).map((drawn, at) => {
    return { victim, ...drawn, model: MODELS[at % (victim === "command" ? 3 : 2)] };
  }),
);
const inMemory = new Map();

test.each(cases)(
  "the $victim is killed $delay ms after depth $depth, $model",
  async ({ victim, depth, delay, model }) => {
    const { addServer, addWorker, json, path, read, run, url } = await queueSite();
    const search = `check election.ts --keep-going --strategy bfs ${model}`;
    if (!inMemory.has(model)) inMemory.set(model, answerOf(await json(search), read));
    const savedDepth = () =>
      existsSync(path(MANIFEST)) ? (JSON.parse(read(MANIFEST)).progress?.levels.depth ?? -1) : -1;

    const server = victim === "command" ? undefined : await addServer();
    const workers = server && (await Promise.all([addWorker(), addWorker()]));
    const line = `${search} --checkpoint kept --json${server ? ` --queue ${url}` : ""}`;
    let command = run(line);
    await until(() => savedDepth() >= depth || command.child.exitCode !== null);
    await setTimeout(delay);
    const [reached, isUnderWay] = [savedDepth(), command.child.exitCode === null];
    await kill(victim === "server" ? server.started : victim === "worker" ? workers[0].started : command);
    expect(isUnderWay).toBe(true);
    if (victim === "server") await addServer();
    if (victim.startsWith("command")) command = run(line);

    const result = jsonOf(await command);
    expect(answerOf(result, read)).toEqual(inMemory.get(model));
    // Only the level that was under way is done again.
    if (victim.startsWith("command")) expect(result.runs[0].checkpoint.resumedAt).toBeGreaterThanOrEqual(reached);
  },
);

test.runIf(IS_FULL).each(["SIGTERM", "SIGKILL"])("a whole run goes to another worker after %s", async (signal) => {
  const { addServer, addWorker, json, read, url, write } = await queueSite();
  write({ "loud.ts": `console.error("Loaded");\n${read("election.ts")}` });
  await addServer();
  const { started: first } = await addWorker();
  const command = json(`check loud.ts --keep-going --strategy bfs --no-symmetry --set terms=4 --queue ${url}`);
  await until(() => first.said.includes("Loaded"));
  first.child.kill(signal);
  const [, { started: second }] = await Promise.all([first, addWorker()]);
  expect((await command).runs[0]).toMatchObject({ verdict: "violated", states: 1_411_141 });
  expect(second.said).toContain("Loaded");
});
