import { stripVTControlCharacters } from "node:util";
import { afterEach, expect, test, vi } from "vitest";
import { ProgressDisplay } from "../../src/cli/progress.js";

afterEach(() => vi.unstubAllEnvs());

function shownOn(stream, times, spec = "lock") {
  let text = "";
  const display = new ProgressDisplay({ ...stream, write: (more) => (text += more) });
  for (const seconds of times) {
    const progress = { states: seconds * 1000, transitions: 0, depth: 7, seconds, memoryBytes: 2 ** 26 };
    display.update({ spec, engine: "fixed", scenario: "default" }, progress);
  }
  return text;
}

test("a log gets a plain line now and then, and none for a short run", () => {
  expect(shownOn({}, [1, 2, 4])).toBe("");
  expect(shownOn({}, [1, 5, 6, 10]).split("\n")).toEqual([
    "lock fixed: 5,000 states, 1,000 a second, depth 7, 64 MiB, 5 s",
    "lock fixed: 10,000 states, 1,000 a second, depth 7, 64 MiB, 10 s",
    "",
  ]);
});

test("a terminal gets one line that fits and is drawn over", () => {
  vi.stubEnv("TERM", "xterm");
  const text = shownOn({ isTTY: true, columns: 29 }, [1, 2]);
  expect(text).toContain("\x1b[2K");
  expect(stripVTControlCharacters(text)).toBe("1,000 states, 1,000 a second2,000 states, 1,000 a second");
});

test("the line is cut by columns, so that wide characters do not make it wrap", () => {
  vi.stubEnv("TERM", "xterm");
  const figures = "1,000 states, 1,000 a second, depth 7, 64 MiB, 1 s  ";
  expect(shownOn({ isTTY: true, columns: figures.length + 6 }, [1], "分布式锁服务")).toBe(`${figures}分布`);
});
