/** `everyrun confirm` on a user's own spec and driver. The server is Node, and the environment makes it misbehave. */
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { dirname } from "node:path";
import { afterEach, beforeAll, describe, expect, test } from "vitest";
import { counter, project, specText } from "../cli/project.js";

const DRIVER = `
import { writeFileSync } from "node:fs";
const { FAULT, PID_FILE } = process.env;
const program = FAULT === "dies" ? "console.error('no licence'); process.exit(7)" : "console.log(process.pid); setInterval(() => {}, 1000)";
export default {
  server: { command: "node", version: /^v(\\S+)/, install: "Install Node.", objection: () => FAULT === "too old" ? "it is too old" : undefined },
  async start(lab) {
    const server = lab.launch("the counter", ["-e", program]);
    writeFileSync(PID_FILE, await lab.until("its pid", () => /^\\d+/.exec(server.output())?.[0]));
    writeFileSync(lab.folder + "/data", "");
    lab.defer(() => { throw new Error("a clean-up that fails"); });
    let n = FAULT === "starts elsewhere" ? 5 : 0;
    return {
      async perform({ after }) {
        if (after.state.n === 2 && FAULT === "hangs") await new Promise(() => {});
        if (after.state.n === 2 && FAULT === "refuses") throw new Error("the counter is stuck");
        if (after.state.n === 2 && FAULT === "exits") process.exit(0);
        n += after.state.n === 2 && FAULT === "skips" ? 2 : 1;
      },
      observe: async ({ state }) => FAULT === "blind" ? undefined : { model: state, real: { n } },
      settle: async () => { if (FAULT === "heals") n = 0; },
      evidence: async () => ["The counter reads " + n + "."],
    };
  },
};`;

const properties = "small: always((s) => s.n < engine.limit), empty: atQuiescence((s) => s.n === 0)";
const specWith = (driver) =>
  specText("count", counter(3, properties), { rest: `engines: { low: { limit: 3 }, high: { limit: 9 } }, ${driver}` });

const SMALL = "reports/count/default/low/small.json";
const EMPTY = "reports/count/default/low/empty.json";
const here = project({
  "count.ts": specWith(`driver: () => import("./driver.js"),`),
  "driver.ts": DRIVER,
  "no-driver.ts": specWith(""),
  "needy.ts": specWith(`driver: () => import("@acme/no-such-client"),`),
  "shapeless.ts": specWith(`driver: async () => ({ default: { start() {} } }),`),
});
const options = (FAULT = "") => ({
  env: { FAULT, PID_FILE: here.path("pid"), TMPDIR: here.path("tmp"), PATH: dirname(process.execPath) },
});
const confirm = (line, fault?) => here.json(`confirm ${line}`, options(fault));

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

beforeAll(async () => {
  mkdirSync(here.path("tmp"));
  await here.run("check count.ts --keep-going");
});

afterEach(async () => {
  expect(readdirSync(here.path("tmp")).filter((name) => name.startsWith("everyrun-confirm"))).toEqual([]);
  if (existsSync(here.path("pid")))
    await expect.poll(() => isRunning(Number(here.read("pid"))), { timeout: 10_000 }).toBe(false);
});

test("a violation that the servers show exits with 1, and the reports name the server's version", async () => {
  const { code, stdout } = await here.run(`confirm ${SMALL}`, options());
  expect(code).toBe(1);
  for (const text of [stdout, here.read(SMALL.replace(".json", ".md")), here.read(SMALL.replace(".json", ".html"))]) {
    expect(text).toContain(`Confirmed on node ${process.versions.node}`);
    expect(text).toContain("The counter reads 3.");
  }
});

test("steps that break nothing run clean, and another engine's outcome stays out of the reports", async () => {
  const before = here.read(SMALL.replace(".json", ".md"));
  expect(await confirm(`${SMALL} --engine high`)).toMatchObject({ code: 0, outcome: "ran-clean", compared: 3 });
  expect(here.read(SMALL.replace(".json", ".md"))).toBe(before);
});

describe("the servers part ways, with exit code 3,", () => {
  test("at the first step after which they differ, with both views", async () => {
    const parted = { step: 2, views: { model: { n: 2 }, real: { n: 3 } } };
    expect(await confirm(SMALL, "skips")).toMatchObject({ code: 3, outcome: "parted", parted });
    expect(here.read(SMALL.replace(".json", ".md"))).toContain("n: the model has 2, the servers have 3.");
  });

  test("at a step that cannot be forced", async () => {
    expect(await confirm(SMALL, "refuses")).toMatchObject({
      code: 3,
      parted: { step: 2, reason: "the counter is stuck" },
    });
  });

  test("when they do not stay in a state that the trace says is at rest", async () => {
    expect(await confirm(EMPTY, "heals")).toMatchObject({ code: 3, parted: { step: 3, whileSettling: true } });
  });
});

test.each([
  ["the server is missing", "--server nowhere", "", /no node at nowhere\. Install Node\./],
  ["the server is another program", "--server /bin/ls", "", /is not node.*Install Node\./],
  ["its version will not do", "", "too old", /is version [\d.]+, and it is too old\. Install Node\./],
  ["it ends by itself", "", "dies", /the counter ended with code 7:\nno licence/],
  ["it starts in another state", "", "starts elsewhere", /did not start in the state[^]*the servers have 5/],
  ["the driver observes nothing", "", "blind", /observed nothing at the end/],
  ["the spec has no driver", "--spec no-driver.ts", "", /has no driver/],
  ["the driver's library is missing", "--spec needy.ts", "", /npm install --save-dev @acme\/no-such-client$/],
  ["the driver is malformed", "--spec shapeless.ts", "", /has no "server"/],
])("nothing is confirmed, with exit code 2, when %s", async (_, flags, fault, message) => {
  const { code, outcome, error } = await confirm(`${SMALL} ${flags}`, fault);
  expect({ code, outcome }).toEqual({ code: 2, outcome: "could-not-start" });
  expect(error).toMatch(message);
});

test("a driver that ends the process leaves nothing behind, and does not pass", async () => {
  expect((await confirm(SMALL, "exits")).code).toBe(2);
});

test.each([
  ["SIGINT", 3],
  ["SIGTERM", 3],
  ["SIGHUP", null],
])("%s in the middle of a step leaves nothing behind", async (signal, code) => {
  const running = here.run(`confirm ${SMALL}`, options("hangs"));
  await new Promise((seen) => running.child.stdout.on("data", (text) => text.includes("agree") && seen(text)));
  expect(isRunning(Number(here.read("pid")))).toBe(true);
  running.child.kill(signal);
  expect((await running).code).toBe(code);
});
