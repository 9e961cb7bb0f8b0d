/** What written reports say of engines, read from their text as a reader would find it. */
import { readFileSync } from "node:fs";
import { unescape } from "html-escaper";
import { marked } from "marked";
import { expect } from "vitest";
import { anchorOf, cellAnchor } from "../../src/report/html/exhibit.js";

export const plainText = (html) => unescape(html.replace(/<[^>]*>/g, ""));

/** The verdict on each card under "The other engines". */
export function standingsIn(page) {
  const cards = /class="card engine" data-engine="([^"]*)".*?class="tag verdict (\w+)"(?: href="([^"]*)")?>([^<]*)/g;
  return Array.from(page.matchAll(cards), ([, engine, tone, href, text]) => ({ engine, tone, href, text }));
}

export function cellsIn(index) {
  return Array.from(index.matchAll(/<td id="(cell-\w+)".*?<\/td>/g), ([cell, id]) => ({
    id,
    tags: Array.from(cell.matchAll(/class="tag (\w+)"[^>]*>([^<]*)/g), ([, tone, text]) => ({ tone, text })),
  }));
}

function standingsInMarkdown(markdown) {
  const table = marked.lexer(markdown).find(({ header }) => header?.[0].text === "Engine");
  return (table?.rows ?? []).map(([engine, verdict]) => ({ engine: engine.text.split(":")[0], text: verdict.text }));
}

function cureIn(text) {
  return /The smallest change that (cures it|avoids these steps) is \**([\w-]+)/.exec(text) ?? [];
}

/** `truth` has a finished run of each engine in each scenario. Returns the words of the verdicts that it found. */
export function expectTrueVerdicts(result, { files, index: indexFile }, truth) {
  const runIn = (runs, { scenario }, engine) => runs.find((run) => run.scenario === scenario && run.engine === engine);
  const verdictIn = (run, property) => run?.properties.find(({ name }) => name === property)?.verdict;
  const index = readFileSync(indexFile, "utf8");

  for (const run of result.runs) {
    const whole = runIn(truth, run, run.engine);
    for (const { tone, text } of cellsIn(index).find(({ id }) => id === cellAnchor(run)).tags) {
      if (tone === "bad" && !text.startsWith("Confirmed on")) expect(verdictIn(whole, text), text).toBe("violated");
      if (tone === "good") expect([whole.verdict, run.verdict, run.unchecked]).toEqual(["holds", "holds", []]);
      const subject = /^(.+) holds?\b/.exec(text)?.[1];
      for (const name of subject?.split(", ") ?? []) expect(verdictIn(whole, name), text).toBe("holds");
    }
  }

  return [...files].flatMap(([trace, file]) => {
    const { property } = trace.violation;
    const [page, markdown] = ["html", "md"].map((ending) => readFileSync(file.replace(/json$/, ending), "utf8"));
    const view = index.split("<main").find((part) => part.includes(`id="${anchorOf(trace)}"`));
    const [trueVerdict, ownVerdict] = [truth, result.runs].map(
      (runs) => (engine) => verdictIn(runIn(runs, trace, engine), property),
    );
    const reports = [
      [plainText(page), standingsIn(page)],
      [plainText(view), standingsIn(view)],
      [markdown, standingsInMarkdown(markdown)],
    ];
    return reports.flatMap(([text, standings]) => {
      expect(standings).toHaveLength(trace.comparisons.length);
      const [, claim, cure] = cureIn(text);
      if (claim === "cures it") expect(trueVerdict(cure)).toBe("holds");
      if (cure) expect(ownVerdict(cure), `${file} offers ${cure}`).not.toBe("violated");
      return standings.map(({ engine, tone, text: words }) => {
        const message = `${file} says of ${engine}: ${words}`;
        if (tone === "good" || words.startsWith("holds"))
          expect([trueVerdict(engine), ownVerdict(engine)], message).toEqual(["holds", "holds"]);
        if (tone === "good" && runIn(result.runs, trace, engine).verdict === "violated")
          expect(text, message).toContain(`${words} but it breaks`);
        if (tone === "bad" || words.startsWith("breaks")) expect(trueVerdict(engine), message).toBe("violated");
        if (ownVerdict(engine) === "violated") expect(words, message).toMatch(/^(breaks|expected to break)/);
        if (ownVerdict(engine) === "holds") expect(words, message).toMatch(/^(holds|expected to hold)/);
        return words;
      });
    });
  });
}
