import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { always, check, defineSpec, machine, simulate, verify } from "everyrun";
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { marked } from "marked";
import mermaid from "mermaid";
import { describe, expect, test } from "vitest";
import { reportToGitHub } from "../../src/report/github.js";
import { indexPage } from "../../src/report/html/page.js";
import { itfJson } from "../../src/report/itf.js";
import { junitXml } from "../../src/report/junit.js";
import { traceMarkdown } from "../../src/report/markdown/trace.js";
import { replayText, runText, summaryText, traceText } from "../../src/report/terminal/index.js";
import { checkCommand } from "../../src/report/words/commands.js";
import { visible } from "../../src/report/words/text.js";
import { writeReports } from "../../src/report/write.js";
import { readTrace } from "../../src/trace/file.js";
import { replayTrace } from "../../src/trace/replay.js";
import { found, ORIGIN, scratchFolder } from "../trace/found.js";
import { payments, pinger } from "../trace/models.js";
import { blinkerSpec, counterSpec, hostileSpec, NASTY, paymentSpec, ringSpec } from "./specs.js";

const tracesOf = (result) => result.runs.flatMap((run) => run.properties.flatMap(({ trace }) => trace ?? []));
const markdownOf = (trace) => traceMarkdown(trace, "bug.json", []);
const diagramOf = (trace) => marked.lexer(markdownOf(trace)).find((token) => token.lang === "mermaid").text;
const parseXml = (xml) =>
  new XMLParser({ ignoreAttributes: false, attributeNamePrefix: "", htmlEntities: true }).parse(xml);

const paid = await verify(paymentSpec());
const hostile = await verify(hostileSpec());
const blinking = await verify(blinkerSpec);
const [payment] = tracesOf(paid);
const [looping, stuttering] = tracesOf(blinking);
const [ring] = tracesOf(await check(ringSpec));
const [long] = tracesOf(await check(counterSpec(3000)));

describe("the terminal", () => {
  test("tells each step with only what it changed, then why the property fails", () => {
    expect(traceText(payment)).toMatchInlineSnapshot(`
      "charged-once is violated in 4 steps
      A payment is charged at most once

        0  start
             client: done false, tries 0
             server: charged 0
           # charged 0, allowed 1
        1  client: pay
             tries 0 → 1
           → sends PAY {id: 7} to server
        2  client: retry
             tries 1 → 2
           → sends PAY {id: 7} to server
        3  server receives PAY {id: 7} from client (sent at step 1)
             charged 0 → 1
           ◆ charged {id: 7}
           → sends PAID to client
           # charged 0 → 1
        4  server receives PAY {id: 7} from client (sent at step 2)
             charged 1 → 2
           ◆ charged {id: 7}
           → sends PAID to client
           # charged 1 → 2

        ✗ the server charged 2 times
          In the end: charged 2, allowed 1.

        The same steps on the other engines
          fixed: Parts ways at step 4. Every step runs, and none breaks it.
            buggy      charged 1 → 2
                     ◆ charged {id: 7}
                     → sends PAID to client
                     # charged 1 → 2
            instead  ◆ ignored {id: 7}
          Only a check of an engine shows that no other steps break it."
    `);
  });

  test("shows a loop, and the fairness that is missing", () => {
    expect(traceText(looping)).toMatchInlineSnapshot(`
      "finishes is violated in 2 steps, and for ever after

        0  start
             done false, on false
        ╭─ the loop
        │ 1  blink
        │      on false → true
        │ 2  blink
        │      on true → false
        ╰─ back to step 1

        ✗ finishes does not hold for this run.
          Steps 1 to 2 repeat for ever, and the run is fair. The condition never holds.
          Possible again and again, but with no strong fairness to force it: action finish."
    `);
    expect(traceText(stuttering)).toContain("with no weak fairness to force it: action blink.");
  });

  test("shows why nothing leads out of a resting state", async () => {
    const text = traceText(await found(pinger(), "whole"));
    expect(text).toContain("only goes round among 3 states: ping.");
    expect(text).toContain("never bound to happen: mend.");
  });

  test("shows where a replay parts ways, and what could happen in place of a step", () => {
    const on = (options) => replayText(payment, replayTrace(payment, payments(options)), "other");
    expect(on({ remembers: true })).toMatch(/Step 4 goes differently:\n {2}buggy +charged 1 → 2[^]*other +◆ ignored/);
    expect(on({ retries: false })).toMatch(/Step 2 cannot happen.*\n.*client: retry\n.*in its place:\n.*receives PAY/);
  });

  test("shows the end of a very long run", () => {
    expect(traceText(long)).toMatch(/2600 {2}after 2,600 steps.*\n +count 2600\n[^]*count 2999 → 3000/);
  });

  test("sums up which engine breaks which property", () => {
    expect(summaryText(paid)).toMatch(/^\npayments +buggy +fixed\n {2}retry +breaks 1 +holds\n {2}1 charged-once\n/);
  });
});

describe("Markdown", () => {
  test("has the assumptions, the command that reproduces it, and the other engines", () => {
    const markdown = markdownOf(payment);
    expect(markdown).toContain("- Assumed: The client retries once");
    expect(markdown).toContain("--engine buggy --scenario retry --property charged-once");
    expect(markdown).toMatch(/\| fixed \| expected to hold \| Parts ways at step 4\..*ignored/);
  });

  test("fits in a GitHub issue however long the run, and says what it leaves out", async () => {
    const wordy = machine({ init: { count: 0, text: "" } })
      .action("write", { run: (state) => void (state.text = `${++state.count} ${"*word* ".repeat(40)}`) })
      .properties({ short: always(({ count }) => count < 400, { explain: () => "why ".repeat(30_000) }) });
    const confirmation = { server: "s", version: "1", confirmed: true, summary: "so ".repeat(30_000) };
    const markdown = traceMarkdown(await found(wordy, "short"), "bug.json", [confirmation]);
    expect(markdown.length).toBeLessThanOrEqual(65_536);
    expect(markdown).toMatch(/earlier steps are left out[^]*leaves out the start[^]*\| 400 \|[^]*everyrun replay/);
  });

  test("says where each command works, and repeats a simulation by its seed", async () => {
    expect(markdownOf(payment)).toMatch(/folder where everyrun ran[^]*everyrun check[^]*folder that holds bug.json/);
    const options = { engine: "buggy", workers: 1 };
    const [first] = tracesOf(await simulate(paymentSpec(), { ...options, seed: 5 }));
    const [, seed] = /everyrun simulate .* --seed (\d+) --runs 1/.exec(markdownOf(first));
    const [again] = tracesOf(await simulate(paymentSpec(), { ...options, seed: Number(seed), runs: 1 }));
    expect(again.steps).toEqual(first.steps);
    expect(markdownOf(first)).not.toContain("everyrun check");
  });

  test("has diagrams that Mermaid's parser accepts, loops and faults included", async () => {
    for (const trace of [payment, looping, stuttering, ring, long, ...tracesOf(hostile)]) {
      expect(await mermaid.parse(diagramOf(trace))).toMatchObject({ diagramType: "sequence" });
    }
    expect(diagramOf(looping)).toMatch(/loop for ever\n.*1\. blink/);
    await expect(mermaid.parse(`${diagramOf(payment)}\n  n0->>n1: a;b`)).rejects.toThrow();
  });

  test.each(["end", "_", "wrap: a", "a;b", "%% c", "style a:#b;", "#", "@{ type: x }", "\\"])(
    "has diagrams that Mermaid's parser accepts with everything named %j",
    async (name) => {
      const model = hostileSpec(name).model({ engine: false });
      expect(await mermaid.parse(diagramOf(await found(model, name)))).toMatchObject({ diagramType: "sequence" });
    },
  );
});

describe("ITF", () => {
  test("writes integers, sets and maps in ADR-015's forms, with no null", async () => {
    const init = {
      n: -1,
      big: 2n ** 70n,
      half: 0.5,
      set: new Set([1]),
      map: new Map([["a", null]]),
      odd: { "#set": 1 },
    };
    const itf = JSON.parse(itfJson(await found(machine({ init }).properties({ no: always(() => false) }), "no")));
    const one = { "#bigint": "1" };
    expect(itf.vars).toEqual(["big", "half", "map", "n", "odd", "set"]);
    expect(itf.states).toEqual([
      {
        "#meta": { index: 0, action: "start", step: "start" },
        big: { "#bigint": "1180591620717411303424" },
        half: { "#unserializable": "0.5" },
        map: { "#map": [["a", { tag: "None", value: { "#tup": [] } }]] },
        n: { "#bigint": "-1" },
        odd: { "#map": [["#set", one]] },
        set: { "#set": [one] },
      },
    ]);
  });

  test("writes Some wherever None can stand, and nowhere else", async () => {
    const model = machine({ init: { holder: null, votes: [null, "a"], job: { id: "j" } } })
      .action("take", { run: (state) => void Object.assign(state, { holder: "a", job: { id: "j", by: "a" } }) })
      .properties({ free: always(({ holder }) => holder === null) });
    const [none, some] = [
      { tag: "None", value: { "#tup": [] } },
      { tag: "Some", value: "a" },
    ];
    expect(JSON.parse(itfJson(await found(model, "free"))).states).toMatchObject([
      { holder: none, votes: [none, some], job: { id: "j", by: none } },
      { holder: some, votes: [none, some], job: { id: "j", by: some } },
    ]);
  });

  test("gives every state every variable and its step, and marks a loop", () => {
    const { vars, states } = JSON.parse(itfJson(payment));
    for (const state of states) expect(Object.keys(state)).toEqual(["#meta", ...vars]);
    expect(states[3]["#meta"].step).toBe("server receives PAY {id: 7} from client");
    expect(states[2].inFlight).toHaveLength(2);
    expect(JSON.parse(itfJson(looping)).loop).toBe(0);
  });
});

describe("JUnit", () => {
  test("passes a run that breaks what it is expected to, and fails one that does not", async () => {
    expect(parseXml(junitXml(paid)).testsuites).toMatchObject({ tests: "2", failures: "0", errors: "0" });
    const { testsuites } = parseXml(junitXml(await verify(paymentSpec(true))));
    expect(testsuites.failures).toBe("1");
    expect(testsuites.testsuite.testcase[0].failure.message).toBe("charged-once is expected to break, and holds.");
  });

  test("never passes an incomplete search or a broken spec", async () => {
    const broken = defineSpec({ name: "broken", model: () => machine({ init: {} }) });
    const result = await check([counterSpec(100), broken], { maxStates: 5 });
    expect(parseXml(junitXml(result)).testsuites).toMatchObject({ tests: "2", errors: "2" });
  });

  test("holds the trace, with its loop", () => {
    expect(junitXml(blinking)).toContain("back to step 1");
  });
});

describe("GitHub Actions", () => {
  test("gets nothing outside Actions, and no annotation for a pass", async () => {
    expect(await reportToGitHub(blinking, {})).toBe("");
    expect(await reportToGitHub(paid, { GITHUB_ACTIONS: "true" })).toBe("");
  });

  test("gets no more annotations than it shows, and the last names the rest", async () => {
    const annotationsOf = async (count) => {
      const runs = Array.from({ length: count }, (_, at) => ({ ...blinking.runs[0], scenario: `s${at + 1}` }));
      return (await reportToGitHub({ ...blinking, runs }, { GITHUB_ACTIONS: "true" })).split("\n");
    };
    expect((await annotationsOf(10))[9]).toMatch(/^::error title=blinker \/ s10/);
    expect((await annotationsOf(12)).slice(9)).toEqual([expect.stringMatching(/3 more::.*s10.*s11.*s12$/)]);
  });

  test("gets an annotation for each failing run, and a summary added to the job's", async () => {
    const file = join(scratchFolder(), "summary.md");
    const environment = { GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: file };
    await reportToGitHub(paid, environment);
    expect(await reportToGitHub(blinking, environment)).toMatch(/^(::error title=blinker.*%0A.*\n?){2}$/);
    expect(readFileSync(file, "utf8")).toMatch(/\| retry \| ✅ breaks charged-once \| ✅ holds \|[^]*the loop/);
  });
});

describe("hostile names and values stay text", () => {
  const expectHarmless = (text) => expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  const tagsIn = (markdown) => new Set(marked.parse(markdown).match(/(?<=<)\w+/g));

  test("in the terminal and in a CI log", () => {
    const texts = ["check", "verify"].map((command) => runText(hostile.runs[0], command));
    for (const text of [...texts, summaryText(hostile)]) {
      expectHarmless(text);
      expect(text).not.toMatch(/^\s*::|##\[/m);
    }
    expect(tracesOf(hostile)).toHaveLength(3);
  });

  test("in Markdown, where they add no element and move no cell", async () => {
    const tame = tracesOf(await verify(hostileSpec("tame")));
    const shapeOf = (trace) => marked.parse(markdownOf(trace)).match(/<\/?\w+/g);
    tracesOf(hostile).forEach((trace, at) => {
      expectHarmless(markdownOf(trace));
      expect(shapeOf(trace)).toEqual(shapeOf(tame[at]));
      expect(diagramOf(trace).replaceAll("<br/>", "")).not.toContain("<");
    });
  });

  test("in the job summary and in annotations", async () => {
    const file = join(scratchFolder(), "summary.md");
    const annotations = await reportToGitHub(hostile, { GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: file });
    expectHarmless(annotations);
    expect(annotations).toMatch(/^::error title=[^:,]*(,file=[^:,]*)?::.*$/);
    const expected = "h2 h3 p table thead tbody tr th td ul li pre code".split(" ");
    expect(tagsIn(readFileSync(file, "utf8"))).toEqual(new Set(expected));
  });

  test("in JUnit", () => {
    const xml = junitXml(hostile);
    expectHarmless(xml);
    expect(XMLValidator.validate(xml)).toBe(true);
    expect(parseXml(xml).testsuites.testsuite.name).toBe(visible(NASTY));
  });

  test("in the page", async () => {
    const exhibits = tracesOf(hostile).map((trace) => ({ trace, file: NASTY, confirmations: [] }));
    expect((await indexPage(hostile, exhibits)).match(/<(script|img)/g)).toEqual(["<script"]);
  });

  test("in the command that reproduces it", () => {
    const origin = { ...ORIGIN, source: "-a b.ts", engine: "-x", overrides: { n: "$(id)" } };
    const command = checkCommand({ ...origin, violation: { property: "it's" } });
    expect(command).toBe(
      `npx everyrun check './-a b.ts' --engine=-x --scenario small --set 'n=$(id)' --property 'it'"'"'s'`,
    );
  });

  test("in the saved files, whose paths they do not steer", async () => {
    const outer = scratchFolder();
    const folder = join(outer, "a", "b", "reports");
    const { files, errors } = await writeReports(hostile, folder);
    expect(errors).toEqual([]);
    for (const [trace, file] of files) expect(await readTrace(file)).toEqual(trace);
    const written = readdirSync(outer, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    expect(written).toHaveLength(3 * 4 + 2);
    for (const { parentPath, name } of written) {
      expect(relative(folder, join(parentPath, name))).toMatch(/^([\w@-]+\/){0,3}[\w@-]+(\.\w+)+$/);
    }
  });
});
