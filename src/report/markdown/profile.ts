import type { CommandResult, RunResult } from "../../run/result.js";
import { SIGNATURE } from "../own-files.js";
import { profileNotes, profileTables } from "../words/profile.js";
import { caveatsOf, coverageText, runName } from "../words/runs.js";
import { blocks, bullets, plain, table } from "./escape.js";

export function profileMarkdown({ command, runs }: CommandResult): string {
  const sections = runs.map((run) =>
    blocks(
      `### ${plain(runName(run))}`,
      plain(coverageText(run)),
      bullets(caveatsOf(run).map(plain)),
      profileBlock(run),
    ),
  );
  return `${blocks(SIGNATURE, `## Profile of everyrun ${command}`, ...sections)}\n`;
}

/** Empty for a run without `--profile`. */
export function profileBlock(run: RunResult): string {
  const tables = profileTables(run).flatMap(({ title, note, header, rows }) => [
    `#### ${title}`,
    plain(note),
    table(
      header,
      rows.map((cells) => cells.map(plain)),
    ),
  ]);
  return blocks(...tables, ...profileNotes(run).map(plain));
}
