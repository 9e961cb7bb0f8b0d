/** Going on with the states of another model would give a wrong "holds", so a checkpoint says whose they are. */
import { createHash } from "node:crypto";
import type { System } from "../../model/system.js";
import { encode } from "../../values/encode.js";
import { Refusal } from "../refusal.js";
import type { Identity } from "./format/schema.js";

type Texts = Readonly<Record<string, string>>;

export function fingerprintOf(contents: string): string {
  return createHash("sha256").update(contents).digest("hex").slice(0, 32);
}

/** What the model got from anywhere but its files, such as the environment, shows in its steps and its constants. */
export function constantsOf({ rules, premises, watch }: System): Texts {
  const values = new Map([
    ["the list of steps", rules.map(({ key }) => encode(key))],
    ["a bound, a budget or an assumption", [encode(premises)]],
  ]);
  for (const [name, value] of watch?.constants() ?? []) {
    const known = values.get(name) ?? [];
    known.push(encode(value));
    values.set(name, known);
  }
  return Object.fromEntries(Array.from(values, ([name, texts]) => [name, fingerprintOf(texts.join())]));
}

export function differencesOf(saved: Identity, now: Identity): string[] {
  const settings = differing(saved.settings, now.settings).map(
    (name) => `${name} was ${saved.settings[name] ?? "not set"}, and is ${now.settings[name] ?? "not set"}`,
  );
  if (settings.length > 0) return settings;
  const files = differing(saved.files, now.files);
  const [before, after] = [saved.constants, now.constants];
  const constants = before && after && before.release === after.release ? differing(before.digests, after.digests) : [];
  return (files.length > 0 ? files : constants).map((name) => `${name} has changed`);
}

export function anotherSearch(folder: string, differences: readonly string[]): Refusal {
  const cause = `The checkpoint in ${folder} is of another search: ${differences.slice(0, 4).join("; ")}`;
  return new Refusal(`${cause}. Undo that to go on with it, or delete it or name another folder to start again.`);
}

export function differing(before: Texts, after: Texts): string[] {
  return Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
}
