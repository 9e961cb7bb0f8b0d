/** The command line, the search's own counterexamples and real nats-server 2.9.10. */
import { beforeAll, expect, test } from "vitest";
import spec from "../../specs/nats-catchup/index.js";
import { toJson } from "../../src/values/json.js";
import { play } from "../specs/nats-script.js";
import { confirmProject } from "./confirm-project.js";
import { IS_FULL, NATS_29 } from "./installed.js";

const ENGINE = "v2-9-10";
const CHECK = `check nats-catchup --engine ${ENGINE} --scenario gap-reset --property acked-messages-survive`;
const LOSS = `reports/nats-catchup/gap-reset/${ENGINE}/acked-messages-survive.json`;

const { here, options, confirm, servers } = confirmProject();

beforeAll(() => here.run(CHECK), 300_000);

test.each(Array.from({ length: IS_FULL ? 10 : 1 }, (_, run) => run + 1))(
  "an acknowledged message is lost, after a server deletes its log (run %i)",
  async () => {
    const result = await confirm(LOSS, NATS_29);
    expect(result).toMatchObject({ code: 1, outcome: "confirmed", version: "2.9.10", compared: result.steps });
    const evidence = result.evidence.join("\n");
    expect(evidence).toContain("m4 as 4.");
    expect(evidence).toContain("The store of A holds m1, m2, m3, m4.");
    expect(evidence).toMatch(/[BC] logged: Resetting stream cluster state/);
    expect(here.read(LOSS.replace(".json", ".md"))).toContain("Confirmed on nats-server 2.9.10");
  },
);

test.runIf(IS_FULL)("with one more publish, its sequence is acknowledged for another message", async () => {
  const { runs } = await here.json(
    `check --from ${LOSS} --at 21 --set publishes=4 --set crashes=1 --property sequences-never-repeat`,
  );
  const result = await confirm(runs[0].properties[0].trace.file, NATS_29);
  expect(result).toMatchObject({ code: 1, outcome: "confirmed" });
  expect(result.evidence.join("\n")).toContain("m4 as 4, m5 as 4.");
});

test("with the catch-up answered, the same faults run clean", async () => {
  const trace = JSON.parse(here.read(LOSS));
  const params = { ...spec.params, ...spec.scenarios["gap-reset"].params, publishes: 4, crashes: 1 };
  const { story } = play(spec.engines[ENGINE], params, [
    ...["partition B", "publish A", "publish A", "snapshot A", "heal", "partition C", "publish A, unanswered"],
    ...["catch-up round B", "heartbeat A", "crash A", "heal", "campaign B", "publish B", "heartbeat B"],
  ]);
  here.write({ "healthy.json": JSON.stringify({ ...trace, params: toJson(params), steps: toJson(story.steps) }) });
  const result = await confirm("healthy.json", NATS_29);
  expect(result).toMatchObject({ code: 0, outcome: "ran-clean", compared: story.steps.length - 1 });
  expect(result.evidence).toContain("The publisher was acknowledged m1 as 1, m2 as 2, m3 as 3, m4 as 4, m5 as 5.");
  expect(result.evidence).toContain("The store of C holds m1, m2, m3, m4, m5.");
});

test.runIf(IS_FULL)("a server is elected without messages that its log vouches for", async () => {
  const { runs } = await here.json(
    `check nats-catchup --engine ${ENGINE} --scenario gap-reset --set hollowServersWait=false --property acked-messages-survive`,
  );
  const result = await confirm(runs[0].properties[0].trace.file, NATS_29);
  expect(result).toMatchObject({ code: 1, outcome: "confirmed" });
  expect(result.evidence.join("\n")).toMatch(/The store of [BC] holds m1\./);
  expect(result.evidence.join()).not.toContain("Resetting");
});

test("a trace of an engine with the retry limit is refused", async () => {
  const { runs } = await here.json("check nats-catchup --engine buggy --set publishes=2");
  const { trace } = runs[0].properties.find(({ verdict }) => verdict === "violated");
  const { code, output } = await confirm(trace.file, NATS_29);
  expect(code).toBe(2);
  expect(output).toContain("whose retry limit nats-server 2.9 does not have");
});

test("Ctrl-C stops the three servers and removes their folder", async () => {
  const running = here.run(["confirm", LOSS, "--server", NATS_29], options);
  await new Promise((seen) => running.child.stdout.once("data", seen));
  expect(servers()).toHaveLength(3);
  running.child.kill("SIGINT");
  expect((await running).code).toBe(3);
});
