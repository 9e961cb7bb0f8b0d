import fc from "fast-check";
import mermaid from "mermaid";
import { expect, test } from "vitest";
import { counterexamplePage } from "../../src/report/html/page.js";
import { itfJson } from "../../src/report/itf.js";
import { mermaidLines } from "../../src/report/markdown/mermaid.js";
import { traceText } from "../../src/report/terminal/index.js";
import { timelineOf } from "../../src/report/words/timeline.js";
import { explore } from "../../src/checkers/auto/explore.js";
import { buildTrace } from "../../src/trace/build.js";
import { printTrace } from "../../src/trace/file.js";
import { fromJson } from "../../src/values/json.js";
import { replayTrace } from "../../src/trace/replay.js";
import { expectTrace } from "../../src/trace/schema.js";
import { build, randomModels } from "../oracle/random/models.js";
import { ORIGIN } from "../trace/found.js";

const numRuns = Number(process.env.MODELS ?? 12);

test.each(["cluster", "machine"])(
  "a random %s's counterexamples are confirmed, saved, replayed and drawn",
  async (kind) => {
    let traces = 0;
    const check = async (random) => {
      const model = build(random);
      const { findings, failure } = await explore(model, { keepGoing: true, maxStates: 200, workers: 1 });
      for (const { name, route } of failure ? [] : findings.filter((finding) => finding.route)) {
        const trace = fromJson(JSON.parse(printTrace(buildTrace({ origin: ORIGIN, model, property: name, route }))));
        expectTrace(trace);
        const replay = replayTrace(trace, model, { isComparison: true });
        expect(replay).toMatchObject({ outcome: "violated", differences: [] });
        expect(replay.story.steps).toEqual(trace.steps);
        expect(traceText(trace)).toContain("✗");
        expect(await counterexamplePage({ trace, file: "", confirmations: [] })).not.toMatch(
          / (d|x|y|points)="[^"]*NaN/,
        );
        JSON.parse(itfJson(trace), (key, value) => (expect(value, key).not.toBeNull(), value));
        await mermaid.parse(mermaidLines(trace, timelineOf(trace)).join("\n"));
        traces++;
      }
    };
    await fc.assert(fc.asyncProperty(randomModels(kind, "small"), check), { seed: 11, numRuns, endOnFailure: true });
    expect(traces).toBeGreaterThan(numRuns / 4);
  },
);
