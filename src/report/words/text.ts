/** Small pieces of English that every format uses. */

/** Control characters, line separators, marks that reorder text, and what XML cannot hold. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** Spells out the characters that would act on a terminal or break a line. */
export function visible(text: string): string {
  return text.replace(UNPRINTABLE, (character) =>
    character === "\n" ? "\\n" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** From here on, digits are too many to take in, and a sum of counts may have been rounded. */
const LEAST_IN_POWERS = 1e15;

/** Not `toLocaleString`, whose first call costs more than a small check. */
export function numeral(count: number | bigint): string {
  if (count >= LEAST_IN_POWERS && count !== Infinity) return inPowers(String(BigInt(count)));
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** From the digits, since a count may be too large for a number. */
function inPowers(digits: string): string {
  const [lead, carry] = Number(`${digits[0]}.${digits.slice(1, 6)}`)
    .toExponential(2)
    .split("e+");
  return `${lead} × 10^${digits.length - 1 + Number(carry)}`;
}

export function counted(count: number | bigint, noun: string, plural = `${noun}s`): string {
  return `${numeral(count)} ${Number(count) === 1 ? noun : plural}`;
}

export function duration(seconds: number): string {
  return `${seconds.toFixed(seconds < 1 ? 2 : 1)} s`;
}

/** The first few items, and how many more there are. */
export function firstFew(items: readonly string[], most: number, separator = ", "): string {
  const more = items.length > most + 1 ? [`and ${numeral(items.length - most)} more`] : items.slice(most);
  return [...items.slice(0, most), ...more].join(separator);
}

export function orNone(items: readonly string[]): readonly string[] {
  return items.length > 0 ? items : ["none"];
}

export function shortened(text: string, most: number): string {
  const characters = [...text];
  return characters.length <= most ? text : `${characters.slice(0, most - 1).join("")}…`;
}

export function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key)?.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
