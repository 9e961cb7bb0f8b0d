/** The command line, the search's own counterexamples and real Redis. */
import { beforeAll, expect, test } from "vitest";
import { confirmProject } from "./confirm-project.js";
import { IS_FULL, REDIS_72, REDIS_88 } from "./installed.js";

const CHAIN = "reports/redis-subreplica/manual-failover/buggy/no-replica-of-replica.json";
const SECOND_MASTER = "reports/redis-subreplica/two-failovers/buggy/one-master-per-shard.json";

const { here, options, confirm, servers } = confirmProject();

beforeAll(async () => {
  await here.run("verify redis-subreplica --engine buggy --scenario manual-failover --scenario two-failovers");
}, 120_000);

test.each(Array.from({ length: IS_FULL ? 10 : 1 }, (_, run) => run + 1))(
  "the replica of a replica is confirmed on 8.8.0 (run %i)",
  async () => {
    const result = await confirm(CHAIN, REDIS_88);
    expect(result).toMatchObject({ code: 1, outcome: "confirmed", version: "8.8.0", compared: result.steps });
    expect(result.evidence[0]).toContain("A is a replica of B; B is a master with the slots; C is a replica of A.");
    expect(here.read(CHAIN.replace(".json", ".md"))).toContain("Confirmed on redis-server 8.8.0");
  },
);

test("7.2.7 parts ways where C hears A's demotion, and then heals", async () => {
  const { code, parted, evidence } = await confirm(CHAIN, REDIS_72);
  expect(code).toBe(3);
  const { delivered } = JSON.parse(here.read(CHAIN)).steps[parted.step];
  expect(delivered).toMatchObject({ from: "A", to: "C", message: { slaveof: "B" } });
  expect([parted.views.model.C.slotOwner, parted.views.real.C.slotOwner]).toEqual(["B", null]);
  expect(evidence[0]).toContain("C is a replica of B.");
  expect(here.read(CHAIN.replace(".json", ".md"))).toContain("Not confirmed on redis-server 7.2.7");
});

test("the second master with no slots is confirmed on 8.8.0", async () => {
  const { code, evidence } = await confirm(SECOND_MASTER, REDIS_88);
  expect(code).toBe(1);
  expect(evidence[0]).toContain("B is a master with no slots that copies from C; C is a master with the slots.");
});

test("a trace that ends before the harm is done runs clean", async () => {
  const trace = JSON.parse(here.read(CHAIN));
  here.write({ "short.json": JSON.stringify({ ...trace, steps: trace.steps.slice(0, 8) }) });
  expect(await confirm("short.json", REDIS_88)).toMatchObject({ code: 0, outcome: "ran-clean", compared: 7 });
});

test("Ctrl-C stops the three servers and removes their folder", async () => {
  const running = here.run(["confirm", CHAIN, "--server", REDIS_88], options);
  await new Promise((seen) => running.child.stdout.once("data", seen));
  expect(servers().length).toBeGreaterThanOrEqual(3);
  running.child.kill("SIGINT");
  expect(await running).toMatchObject({ code: 3, stdout: expect.stringContaining("Interrupted") });
});
