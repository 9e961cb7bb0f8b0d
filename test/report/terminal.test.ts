import { expect, test } from "vitest";
import { padded } from "../../src/report/terminal/columns.js";
import { wrap } from "../../src/report/terminal/pen.js";
import { replayCommand } from "../../src/report/words/commands.js";

test("text is padded and wrapped by the columns that it takes", () => {
  expect(["ab", "日本", "e\u0301", "🙂"].map((text) => padded(text, 4))).toEqual([
    "ab  ",
    "日本",
    "e\u0301   ",
    "🙂  ",
  ]);
  expect(wrap(["日本語", "日本語"], 10)).toEqual(["日本語", "  日本語"]);
});

test("a printed command quotes what a shell would act on", () => {
  expect(replayCommand("my $HOME.json")).toBe("npx everyrun replay 'my $HOME.json'");
});
