/** Writes a command's reports to a folder. */
import { basename, dirname, join, relative, sep } from "node:path";
import type { CommandResult, RunResult } from "../run/result.js";
import { printTrace } from "../trace/file.js";
import type { Trace } from "../trace/trace.js";
import { addConfirmation, type Confirmation, CONFIRMATIONS_EXTENSION, readConfirmations } from "./confirmations.js";
import { withConfirmations } from "./html/confirmations.js";
import type { Exhibit, Surroundings } from "./html/exhibit.js";
import { counterexamplePage, indexPage } from "./html/page.js";
import { junitXml } from "./junit.js";
import { ForeignFile, readOwn, removeOwn, writeOwn } from "./own-files.js";
import { folderAbove, stemOf } from "./paths.js";
import type { Saved } from "./saved.js";
import { counted, groupBy } from "./words/text.js";

const INDEX = "index.html";
const EXTENSIONS = [".json", ".md", ".html", ".itf.json", CONFIRMATIONS_EXTENSION];

/** Writes all that it can, and never rejects: the verdict matters more than the files. */
export async function writeReports(result: CommandResult, folder: string): Promise<Saved> {
  if (result.runs.length === 0 && result.command !== "verify") return { files: new Map(), errors: [] };
  const failures: { file: string; cause: string }[] = [];
  const attempt = <T>(file: string, action: () => Promise<T>): Promise<T | undefined> =>
    action().catch((error: Error) => void failures.push({ file, cause: causeOf(error) }));
  const save = (file: string, text: () => string | Promise<string>): Promise<string | undefined> =>
    attempt(file, async () => writeOwn(file, await text()).then(() => file));

  const files = new Map<Trace, string>();
  const exhibits: Exhibit[] = [];
  for (const run of result.runs) {
    for (const { name, kind, verdict, trace } of run.properties) {
      if (verdict === (kind === "sometimes" ? "violated" : "holds")) {
        const stems = (["check", "simulate", "find"] as const).map((command) => stemOf(folder, run, name, command));
        const stale = stems.flatMap((stem) => EXTENSIONS.map((extension) => stem + extension));
        await Promise.all(stale.map((file) => attempt(file, () => removeOwn(file))));
      }
      if (!trace) continue;
      const stem = stemOf(folder, run, name, result.command);
      const exhibit = (await attempt(stem, () => exhibitOf(stem, trace))) ?? {
        trace,
        file: `${stem}.json`,
        confirmations: [],
      };
      exhibits.push(exhibit);
      if (await save(exhibit.file, () => printTrace(trace))) files.set(trace, exhibit.file);
      await save(`${stem}.itf.json`, async () => (await import("./itf.js")).itfJson(trace));
      await save(`${stem}.md`, () => markdownOf(exhibit, result.runs));
    }
  }
  const saveShared = (name: string, text: () => string | Promise<string>): Promise<string | undefined> =>
    attempt(join(folder, name), async () => writeOrStepAside(folder, name, await text()));
  const index = await saveShared(INDEX, () => indexPage(result, exhibits));
  for (const exhibit of exhibits) {
    await save(pageBeside(exhibit.file), () => pageOf(exhibit, surroundingsOf(exhibit, result.runs, files, index)));
  }
  await saveShared("junit.xml", () => junitXml(result));
  if (result.runs.some((run) => run.profile?.code)) {
    await saveShared("profile.md", async () => (await import("./markdown/profile.js")).profileMarkdown(result));
  }

  const errors = Array.from(
    groupBy(failures, ({ cause }) => cause),
    ([cause, [{ file }, ...others]]) => ({
      message: `Cannot write ${file}${others.length > 0 ? ` and ${counted(others.length, "other report")}` : ""}: ${cause}.`,
    }),
  );
  return { files, index, errors };
}

/** Records what real servers did with a saved trace, and shows it in the reports beside that trace. */
export async function saveConfirmation(traceFile: string, trace: Trace, confirmation: Confirmation): Promise<void> {
  const stem = traceFile.replace(/\.json$/, "");
  try {
    await addConfirmation(stem, trace, confirmation);
    const exhibit = await exhibitOf(stem, trace);
    // The reports hold the verdicts of other runs, which the trace does not, so they are amended rather than drawn again.
    const oldPage = await readOwn(`${stem}.html`);
    const page = oldPage && withConfirmations(oldPage, exhibit);
    const markdown = (page && (await readOwn(`${stem}.md`))) ?? (await markdownOf(exhibit, []));
    await writeOwn(`${stem}.md`, (await import("./markdown/trace.js")).markdownWith(markdown, exhibit.confirmations));
    await writeOwn(`${stem}.html`, page ?? (await pageOf(exhibit)));
    for (const name of [INDEX, asideName(INDEX)]) {
      const file = join(folderAbove(stem), name);
      const index = await readOwn(file).catch(() => undefined);
      const amended = index && withConfirmations(index, exhibit);
      if (amended) await writeOwn(file, amended);
    }
  } catch (error) {
    throw new Error(`Cannot record the outcome beside ${traceFile}: ${causeOf(error as Error)}.`, { cause: error });
  }
}

async function markdownOf({ trace, file, confirmations }: Exhibit, runs: readonly RunResult[]): Promise<string> {
  return (await import("./markdown/trace.js")).traceMarkdown(trace, basename(file), confirmations, runs);
}

function pageOf(exhibit: Exhibit, surroundings?: Surroundings): Promise<string> {
  return counterexamplePage({ ...exhibit, file: basename(exhibit.file) }, surroundings);
}

function pageBeside(traceFile: string): string {
  return traceFile.replace(/json$/, "html");
}

/** A page on its own leads to the others by relative paths, which need no escapes: see paths.ts. */
function surroundingsOf(
  exhibit: Exhibit,
  runs: readonly RunResult[],
  files: Saved["files"],
  index?: string,
): Surroundings {
  const from = (file: string): string => relative(dirname(exhibit.file), file).replaceAll(sep, "/");
  const addressOf = (trace: Trace): string | undefined => {
    const file = files.get(trace);
    return file && from(pageBeside(file));
  };
  return { runs, index: index && from(index), addressOf };
}

async function exhibitOf(stem: string, trace: Trace): Promise<Exhibit> {
  return { trace, file: `${stem}.json`, confirmations: await readConfirmations(stem, trace) };
}

/** Other tools write an index.html or a junit.xml to a folder named reports too. */
async function writeOrStepAside(folder: string, name: string, text: string): Promise<string> {
  const write = (file: string): Promise<string> => writeOwn(file, text).then(() => file);
  return write(join(folder, name)).catch((error: Error) => {
    if (error instanceof ForeignFile) return write(join(folder, asideName(name)));
    throw error;
  });
}

function asideName(name: string): string {
  return `everyrun-${name}`;
}

/** Node's message without its code, call and path: "no space left on device". */
function causeOf(error: Error): string {
  return error.message.replace(/^E[A-Z]+: (.*?), \w+( '.*)?$/s, "$1");
}
