/** Where reports go. Names come from users, and never decide more than one harmless part of a path. */
import { createHash } from "node:crypto";
import { join } from "node:path";
import type { CommandResult } from "../run/result.js";
import { SIMULATED_SUFFIX } from "../trace/file.js";
import type { Origin } from "../trace/trace.js";

const MAX_NAME_LENGTH = 80;
/** Windows reserves these, with any extension. */
const DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)($|\.)/i;
const FOLDER_NAME = /^\w([\w.-]*\w)?$/;
/** With a dot, "a.itf" could take the ITF file of "a". */
const FILE_NAME = /^\w[\w-]*$/;

const SUFFIXES = { check: "", verify: "", simulate: SIMULATED_SUFFIX, find: "+witness" };

export function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}

/** A plain name stands as it is. Any other is cut down to plain characters, and a digest keeps it apart. */
function segment(name: string, plain = FOLDER_NAME): string {
  if (plain.test(name) && name.length <= MAX_NAME_LENGTH && !DEVICE.test(name)) return name;
  const readable = name.replace(/\W+/g, "-").slice(0, 40).replace(/^-|-$/g, "");
  return `${readable || "x"}@${digestOf(name)}`;
}

/** A counterexample's path without its extension. One found with `--set` or `--from`, or by `simulate` or `find`, has a place of its own. */
export function stemOf(
  folder: string,
  run: Omit<Origin, "params">,
  property: string,
  command: CommandResult["command"],
): string {
  const overrides = Object.entries(run.overrides).map(([name, value]) => `${name}=${value}`);
  const variant = overrides.length > 0 ? `+${segment(overrides.sort().join(), /^[\w=,-]+$/)}` : "";
  const after = run.after ? `+from-${digestOf(run.after.file ?? "")}-${run.after.step}` : "";
  const file = segment(property, FILE_NAME) + SUFFIXES[command];
  return join(folder, segment(run.spec), segment(run.scenario) + variant + after, segment(run.engine), file);
}

/** The folder of reports that `stemOf` was given. */
export function folderAbove(stem: string): string {
  return join(stem, "../../../..");
}
