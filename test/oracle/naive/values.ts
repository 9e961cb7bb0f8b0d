/** Plain data for the naive explorer. It shares no code with src/values, so that a fault there cannot hide. */

export type Rename = (name: string) => string;

/** Equal for two values exactly when their contents are. */
export function text(value, rename?: Rename): string {
  if (typeof value === "string") return JSON.stringify(rename ? rename(value) : value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  const inner = (part) => text(part, rename);
  if (Array.isArray(value)) return `[${Array.from(value, inner)}]`;
  if (value instanceof Set) return `Set[${[...new Set(Array.from(value, inner))].sort()}]`;
  if (value instanceof Map) return `Map[${Array.from(value, inner).sort()}]`;
  const fields = Object.keys(value).map((key) => `${inner(key)}:${inner(value[key])}`);
  return `{${fields.sort()}}`;
}

/** Numbers by size, then strings, then the rest. */
export function inOrder(left, right): number {
  const rank = (value) => (typeof value === "number" && !Number.isNaN(value) ? 0 : typeof value === "string" ? 1 : 2);
  if (rank(left) !== rank(right)) return rank(left) - rank(right);
  const [one, other] = rank(left) < 2 ? [left, right] : [text(left), text(right)];
  return one < other ? -1 : one > other ? 1 : 0;
}

/** A deep copy with no aliasing, whose keys and members are in order. */
export function copy(value, seal = (made) => made) {
  if (typeof value !== "object" || value === null) return value;
  const inner = (part) => copy(part, seal);
  if (Array.isArray(value)) return seal(Array.from(value, inner));
  if (value instanceof Set) {
    const distinct = new Map(Array.from(value, (member) => [text(member), inner(member)]));
    return seal(new Set([...distinct.values()].sort(inOrder)));
  }
  if (value instanceof Map) return seal(new Map(Array.from(value, inner).sort(([a], [b]) => inOrder(a, b))));
  const keys = Object.keys(value).sort();
  return seal(Object.fromEntries(keys.map((key) => [key, inner(value[key])])));
}

export function frozen(value) {
  return copy(value, Object.freeze);
}
