import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { changedLink, parseLink, printLink } from "../../src/explore/link.js";
import { explore } from "./explorer.js";
import { LOCK, project, ROOT } from "./project.js";

const here = project({ "lock.ts": LOCK });

test("the explorer answers its own page on loopback, refuses any other, and ends on Ctrl-C", async () => {
  const { address, stop } = await explore(here, "lock.ts");
  onTestFinished(stop);
  expect(address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  const ask = (path, { body, ...headers } = {}) =>
    new Promise((resolve, reject) => {
      const options = { method: body === undefined ? "GET" : "POST", headers };
      request(address + path, options, async (response) =>
        resolve({ status: response.statusCode, text: await text(response) }),
      )
        .on("error", reject)
        .end(body);
    });
  const view = async (link) => JSON.parse((await ask("view", { body: JSON.stringify({ link }) })).text);
  const { host, origin, port } = new URL(address);
  const body = '{ "link": "" }';
  const statuses = [
    [200, "", { host: `localhost:${port}` }],
    [200, "view", { body, origin }],
    [403, "", { host: `elsewhere.test:${port}` }],
    [403, "view", { body, origin: "http://elsewhere.test" }],
    [403, "search", { body, origin: "null" }],
    [403, "edits", { host, origin: "http://127.0.0.1:1" }],
    [404, "view", {}],
    [404, "lock.ts", {}],
    [400, "view", { body: "not JSON" }],
    [400, "view", { body: '{ "link": 1 }' }],
  ];
  for (const [status, path, headers] of statuses) expect((await ask(path, headers)).status, path).toBe(status);

  expect((await view("set.clients=many")).problem).toMatch(/clients.* must be a number/);
  const lenient = await view("engine=constructor&set.__proto__=1&steps=none.such&at=1e9");
  expect(lenient.html).toMatch(/names the engine &quot;constructor&quot;.*start cannot happen here/);
  expect(await stop()).toMatchObject({ code: 0, stdout: `${address}\n` });
});

test("the explorer does not start on a name that the spec lacks", async () => {
  const { code, stdout, stderr } = await here.run("explore lock.ts --engine bugy");
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toContain('There is no engine "bugy" in lock');
});

test("a step that the run has next keeps its future, and any other keeps the run as a branch", () => {
  const after = (link, change) => printLink(changedLink(parseLink(link), change));
  expect(after("steps=s.a.b.c", "at=1&take=b")).toBe("steps=s.a.b.c&at=2");
  expect(after("steps=s.a.b.c", "at=3&take=d")).toBe("steps=s.a.b.c.d&at=4");
  expect(after("steps=s.a.b.c", "at=1&take=x")).toBe("steps=s.a.x&at=2&branch=s.a.b.c");
  expect(after("steps=s.a.x&branch=s.a.b.c", "at=1&take=b")).toBe("steps=s.a.b.c&at=2&branch=s.a.x");
  expect(after("engine=a&versus=b&steps=s", "engine=b")).toBe("engine=b&versus=a&steps=s");
  expect(after("scenario=a&set.n=1&steps=s", "scenario=b")).toBe("scenario=b&steps=s");
});

test("a program that imports everyrun does not become the explorer's process", async () => {
  const script = `await import(${JSON.stringify(pathToFileURL(join(ROOT, "dist/src/entry.js")))});
    console.log(["message", "disconnect", "uncaughtException"].filter((name) => process.listenerCount(name) > 0));`;
  expect((await here.start(process.execPath, ["--input-type=module", "-e", script])).output).toBe("[]\n");
});
