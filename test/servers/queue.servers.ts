/** `--queue` and `everyrun worker` on a real server. */
import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { counter, jsonOf, LOCK, ROOT, specText } from "../cli/project.js";
import { answerOf, PASSWORD, queueSite, SPECS, until } from "./queue-site.js";

const SEARCH = "check election.ts --keep-going --strategy bfs";

test("three workers give two searches at once the answers of one machine, and no password is shown", async () => {
  const { addServer, addWorker, json, read, url, path } = await queueSite();
  await addServer();
  const workers = await Promise.all([1, 2, 3].map(() => addWorker()));
  const searches = [`${SEARCH} --no-symmetry --reports plain`, `${SEARCH} --reports symmetric`];
  const shared = await Promise.all(searches.map((line, at) => json(`${line} --checkpoint kept${at} --queue ${url}`)));
  const answers = shared.map((result) => answerOf(result, read));
  const files = readdirSync(path("."), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const written = files.map(({ parentPath, name }) => read(join(parentPath, name).slice(path(".").length)));
  for (const [at, line] of searches.entries()) expect(answers[at]).toEqual(answerOf(await json(line), read));
  expect(shared[0].runs[0]).toMatchObject({ verdict: "violated", threads: 3 });

  const ends = await Promise.all(workers.map(({ started }) => (started.child.kill("SIGTERM"), started)));
  for (const end of ends) expect([end.code, jsonOf(end).jobs > 0]).toEqual([0, true]);
  expect([...written, ...[...shared, ...ends].map(({ output }) => output)].join()).not.toContain(PASSWORD);
});

test("whole runs, guided searches and random runs go to workers with a checkout of their own", async () => {
  const { addServer, addWorker, json, read, url, write } = await queueSite({ ...SPECS, "copy/specs/lock.ts": LOCK });
  await addServer();
  await Promise.all([1, 2].map(() => addWorker({ cwd: "copy" })));
  for (const line of ["verify", "simulate specs/lock.ts --engine buggy --seed 1 --runs 200"]) {
    const tracesOf = (result) => answerOf(result, read).map(({ verdict, traces }) => [verdict, traces]);
    expect(tracesOf(await json(`${line} --queue ${url}`))).toEqual(tracesOf(await json(`${line} --workers 1`)));
  }
  const guided = await json(`check specs/lock.ts --engine buggy --strategy guided --queue ${url}`);
  expect(guided.runs[0]).toMatchObject({ verdict: "violated", strategy: "guided", threads: 2 });

  const top = "const top = Number(process.env.TOP ?? 9);";
  write({ "top.ts": specText("top", counter(5, "low: always((s) => s.n < top)"), { top }) });
  const elsewhere = await json(`check top.ts --queue ${url}`, { env: { TOP: "2" } });
  expect(elsewhere.error).toContain("its model of top differs in top");

  write({ "copy/specs/lock.ts": `${LOCK}\n` });
  expect((await json(`verify --queue ${url}`)).error).toContain("its copy of specs/lock.ts differs in lock.ts");
});

test("a command waits for its first worker, and says how to start one", async () => {
  const { addServer, addWorker, run, url } = await queueSite();
  await addServer();
  const [patient, hasty] = [run(`verify --queue ${url}`), run(`verify --queue ${url} --timeout 1`)];
  expect(await hasty).toMatchObject({ code: 2, stderr: expect.stringContaining("Start one: everyrun worker") });
  await until(() => patient.said.includes("Waiting for up to 30 s"));
  await addWorker();
  expect((await patient).code).toBe(0);
  expect((await run(`verify --queue ${url}/1 --timeout 0.5`)).stderr).toContain("No worker");
});

test("a bad URL, an absent server and a wrong password are refused with the remedy, and without the password", async () => {
  const { addServer, read, run, url } = await queueSite();
  const expectRefusal = async (line, cause) => {
    const { code, output } = await run(line);
    expect([code, output]).toEqual([2, expect.stringContaining(cause)]);
    expect(output).not.toContain("sesame");
  };
  await expectRefusal(`worker --queue ${url.replace("open-", "open#")}`, "takes the URL of a Redis or Valkey server");
  await expectRefusal(`worker --queue ${url.replace("open-", "open%")}`, "Percent-encode");
  await expectRefusal(`worker --queu=${url}?password=sesame`, "--queue");
  await expectRefusal(`check specs/lock.ts ${url}`, "There is no file");
  expect(read("reports/index.html") + read("reports/junit.xml")).not.toContain("sesame");
  await expectRefusal(`verify --queue ${url} --json`, "Start Redis or Valkey there");
  await addServer();
  await expectRefusal(`worker --queue ${url.replace("open-", "shut-")}`, "correct the address and password");
});

test("without BullMQ, --queue says what to install", async () => {
  const { path, start, write, url } = await queueSite();
  write({ "bare/node_modules/.keep": "" });
  for (const name of ["dist/src", "package.json"]) cpSync(join(ROOT, name), path(`bare/${name}`), { recursive: true });
  for (const name of readdirSync(join(ROOT, "node_modules")).filter((name) => name !== "bullmq"))
    symlinkSync(join(ROOT, "node_modules", name), path(`bare/node_modules/${name}`));
  const { code, stderr } = await start(process.execPath, ["bare/dist/src/cli/main.js", "worker", "--queue", url]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("npm install --save-dev bullmq ioredis")]);
});
