/** A profile in words: its tables, its short form, and what to do about it. */
import type { FieldSpread, MessageSpread, Profile } from "../../profile/profile.js";
import type { RunResult } from "../../run/result.js";
import { counted, duration, numeral } from "./text.js";

const SHOWN_IN_SHORT = 3;
/** A field that has climbed this far, or taken this many values, may have no end. */
const SUSPECT_CLIMB = 4;
const SUSPECT_VALUES = 32;

export interface ProfileTable {
  readonly title: string;
  readonly note: string;
  /** Every column but the first holds figures. */
  readonly header: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

/** None for a run without `--profile`. */
export function profileTables(run: RunResult): ProfileTable[] {
  const { code, fields = [], messages = [] } = run.profile ?? {};
  if (!code) return [];
  const seconds = code.reduce((sum, cost) => sum + cost.seconds, 0);
  const threads = run.simulation && run.threads > 1 ? ` on each of ${run.threads} threads` : "";
  const tables: ProfileTable[] = [
    {
      title: "Time in your code",
      note: `${duration(seconds)} in all, in a run of ${duration(run.seconds)}${threads}. Results are remembered, so many calls mean that a function reads much that varies.`,
      header: ["Function", "Time", "Share", "Calls", "Steps"],
      rows: code.map(({ name, kind, calls, seconds: own }) => [
        kind === "guard" ? `guard of ${name}` : name,
        `${numeral(Math.round(own * 1000))} ms`,
        `${Math.round((100 * own) / (seconds || 1))}%`,
        numeral(calls),
        (kind === "action" || kind === "handler") && Object.hasOwn(run.fired, name) ? numeral(run.fired[name]) : "",
      ]),
    },
    {
      title: "Fields",
      note: "The different values of one copy, as in one node. The values of all copies and fields can multiply.",
      header: ["Field", "Values", "Copies", "Range"],
      rows: fields.map((field) => [
        field.name,
        field.byMember ? counted(field.values, "member") : amountOf(field),
        numeral(field.copies),
        rangeText(field),
      ]),
    },
    {
      title: "Messages",
      note: "The different things that one link held of each type. Those of all links can multiply.",
      header: ["Type", "Contents", "Links", "Most at once", "Different messages"],
      rows: messages.map((one) => [one.type, amountOf(one), ...[one.links, one.pile, one.variants].map(numeral)]),
    },
  ];
  return tables.filter(({ rows }) => rows.length > 0);
}

/** What goes under the tables. After a limit the short form has said it. */
export function profileNotes(run: RunResult): string[] {
  return run.profile?.code && run.growing.length === 0 ? orderNotes(run.profile) : [];
}

/** For a run that met a limit: what grew, and what to do. */
export function growthNotes({ profile, growing }: RunResult): string[] {
  if (!profile || growing.length === 0) return [];
  const suspect = suspectIn(profile.fields);
  const fields = [...new Set([...(suspect ? [suspect] : []), ...profile.fields])].slice(0, SHOWN_IN_SHORT);
  const messages = profile.messages.slice(0, SHOWN_IN_SHORT);
  const piled = profile.messages.find(({ pile }) => pile > 1);
  const varied = suspect ? undefined : profile.messages.find(({ variants }) => variants >= SUSPECT_VALUES);
  return [
    ...(fields.length > 0 ? [`The fields that grew most: ${fields.map(fieldText).join(", ")}.`] : []),
    ...(messages.length > 0 ? [`The messages that grew most: ${messages.map(messageText).join(", ")}.`] : []),
    ...(suspect ? [boundAdvice(suspect)] : []),
    ...(piled ? [pileAdvice(piled)] : []),
    ...(varied ? [varietyAdvice(varied)] : []),
    ...orderNotes(profile),
    ...(suspect || piled || varied
      ? []
      : ["Nothing stands out as endless. Try smaller parameters, or a higher limit."]),
    ...(profile.code ? [] : ["--profile shows every field and message, and where the time went."]),
  ];
}

/** The field that has climbed furthest. One with more values, such as a log of terms, often only follows it. */
function suspectIn(fields: readonly FieldSpread[]): FieldSpread | undefined {
  const own = fields.filter(({ owner }) => owner !== "checker");
  const climb = ({ range, values }: FieldSpread): number =>
    range ? Math.min(range.most - range.least, values - 1) : 0;
  const [highest] = own.toSorted((left, right) => climb(right) - climb(left));
  return highest && climb(highest) >= SUSPECT_CLIMB ? highest : own.find(({ values }) => values >= SUSPECT_VALUES);
}

function boundAdvice({ name, owner, role = "", path, range }: FieldSpread): string {
  const advice = `To hold ${name} down, give the action that grows it a budget, or bound it`;
  if (!range || path.includes("*")) return `${advice} with .bounds({ ... }).`;
  const isName = (key: string): boolean => /^[A-Za-z_$][\w$]*$/.test(key);
  const keys = range.of === "value" ? path : [...path, range.of];
  const access = keys.map((key) => (isName(key) ? `.${key}` : `[${JSON.stringify(key)}]`)).join("");
  const isFalling = -range.least > range.most;
  const limit = isFalling ? Math.ceil(range.most) - 3 : Math.floor(range.least) + 3;
  const test = `${access} ${isFalling ? ">=" : "<="} ${limit}`;
  const title = JSON.stringify(`small ${path.at(-1) ?? name}`);
  if (owner === "machine") return `${advice}: .bounds({ ${title}: (state) => state${test} })`;
  if (owner === "ghost") return `${advice}: .bounds({ ${title}: (world) => world.ghost${test} })`;
  return `${advice}: .bounds({ ${title}: { ${isName(role) ? role : JSON.stringify(role)}: (me) => me${test} } })`;
}

function pileAdvice({ type, pile }: MessageSpread): string {
  return (
    `${type} messages pile up. If their receiver ignores the stale ones, say which with network.obsolete. Or bound each ` +
    `link with network: { capacity: ${Math.min(pile - 1, 3)} }, or all links together with network.maxInFlight.`
  );
}

function varietyAdvice({ type, variants }: MessageSpread): string {
  return `One link carried ${numeral(variants)} different ${type} messages. Bound what they carry: call cut("a name") before sending too much.`;
}

function orderNotes({ ordered }: Profile): string[] {
  if (ordered.length === 0) return [];
  return [
    `Insertion order is kept in ${ordered.join(", ")}, since your code depends on it, so each order is a state of its own. ` +
      "If the order should not matter, sort the items before you use them.",
  ];
}

function amountOf({ values, sampled }: FieldSpread | MessageSpread): string {
  return numeral(values) + (sampled ? "+" : "");
}

function rangeText({ range }: FieldSpread): string {
  if (!range) return "";
  const [least, most] = [range.least, range.most].map((end) => (Number.isInteger(end) ? numeral(end) : String(end)));
  return `${range.of === "value" ? "" : `${range.of} `}${least === most ? most : `${least} to ${most}`}`;
}

function fieldText(field: FieldSpread): string {
  const amount = field.byMember ? counted(field.values, "different member") : `${amountOf(field)} values`;
  return `${field.name} (${[amount, rangeText(field)].filter(Boolean).join(", ")})`;
}

function messageText({ type, pile, links }: MessageSpread): string {
  return `${type} (${counted(links, "link")}, up to ${numeral(pile)} on each)`;
}
