import { closestMatch } from "leven";

const MAX_LISTED = 12;

/** The sentence that follows "there is no such thing": the nearest name if one is near, and all that there are. */
export function suggest(name: unknown, names: Iterable<string>): string {
  const known = [...new Set(names)];
  if (known.length === 0) return "There are none.";
  const typed = String(name).slice(0, 200);
  const nearest =
    known.find((other) => other.toLowerCase() === typed.toLowerCase()) ??
    closestMatch(typed, known, { maxDistance: Math.max(2, Math.floor(typed.length / 3)) }) ??
    known.find((other) => typed.length > 2 && other.includes(typed));
  const choices = `${known.slice(0, MAX_LISTED).join(", ")}${known.length > MAX_LISTED ? ", ..." : ""}`;
  if (nearest === undefined) return `Choose from: ${choices}.`;
  return `Did you mean "${nearest}"?${known.length > 1 ? ` Choose from: ${choices}.` : ""}`;
}
