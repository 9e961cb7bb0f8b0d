/** Going on with the states of another model would give a wrong "holds", so a checkpoint says whose they are. */
import { createHash } from "node:crypto";
import type { System } from "../../model/system.js";
import { encode } from "../../values/encode.js";
import { Refusal } from "../refusal.js";
import type { Constants, Identity } from "./format/schema.js";

type Texts = Readonly<Record<string, string>>;

export function fingerprintOf(contents: string): string {
  return createHash("sha256").update(contents).digest("hex").slice(0, 32);
}

/**
 * What the model got from anywhere but its files, such as the environment, shows in its steps and its constants.
 * It must not have run yet.
 */
export function constantsOf({ rules, premises, watch }: System): Constants {
  const steps = rules.map(({ key }) => ["the list of steps", encode(key)] as const);
  const all = [...steps, ["a bound, a budget or an assumption", [premises]] as const, ...(watch?.constants() ?? [])];
  const primitives = all.filter(([, value]) => !Array.isArray(value));
  return {
    digests: digestsByName(all, (texts) => texts),
    primitives: digestsByName(primitives, (texts) => [...new Set(texts)].sort()),
  };
}

function digestsByName(named: readonly (readonly [string, unknown])[], arranged: (texts: string[]) => string[]): Texts {
  const texts = new Map(named.map(([name]) => [name, new Array<string>()]));
  for (const [name, value] of named) texts.get(name)?.push(encode(value));
  return Object.fromEntries(Array.from(texts, ([name, all]) => [name, fingerprintOf(arranged(all).join())]));
}

export function differencesOf(saved: Identity, now: Identity): string[] {
  const settings = differing(saved.settings, now.settings).map(
    (name) => `${name} was ${saved.settings[name] ?? "not set"}, and is ${now.settings[name] ?? "not set"}`,
  );
  if (settings.length > 0) return settings;
  const files = differing(saved.files, now.files);
  const [before, after] = [saved.constants, now.constants];
  // Another release may look further into the code, or less far.
  const inBoth = (name: string): boolean => name in before.primitives && name in after.primitives;
  const constants =
    saved.release === now.release
      ? differing(before.digests, after.digests)
      : differing(before.primitives, after.primitives).filter(inBoth);
  return (files.length > 0 ? files : constants).map((name) => `${name} has changed`);
}

export function anotherSearch(folder: string, differences: readonly string[]): Refusal {
  const cause = `The checkpoint in ${folder} is of another search: ${differences.slice(0, 4).join("; ")}`;
  return new Refusal(`${cause}. Undo that to go on with it, or delete it or name another folder to start again.`);
}

export function differing(before: Texts, after: Texts): string[] {
  return Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
}
