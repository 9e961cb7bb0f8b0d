import { isLiveness } from "../../model/properties.js";
import type { System } from "../../model/system.js";
import type { ExploreOptions } from "../exploration.js";

/** The operations on diagrams recurse once or twice for each slot. */
const MOST_SLOTS = 1000;

/** Why symbolic search cannot make this check, with the remedy. */
export function obstacleTo({ properties, slots, timing }: System, { maxDepth }: ExploreOptions): string | undefined {
  const live = properties.find(({ kind }) => isLiveness(kind));
  const resting = timing && properties.find(({ kind }) => kind === "atQuiescence" || kind === "alwaysPossible");
  const beyond = live ?? resting;
  if (beyond) {
    const subject = live ? "liveness" : "rest in a cluster that keeps time";
    return (
      `Symbolic search cannot judge "${beyond.name}", which is about ${subject} (${beyond.kind}). ` +
      "Use --strategy bfs or auto, or name the other properties with --property."
    );
  }
  if (maxDepth !== undefined)
    return "Symbolic search does not know how deep a state lies. Leave out --max-depth, or use --strategy bfs.";
  if (slots.list.length > MOST_SLOTS) {
    return (
      `Symbolic search takes a state of up to ${MOST_SLOTS} nodes, links, fields and set members, and this one has ` +
      `${slots.list.length}. Use --strategy bfs or auto.`
    );
  }
  return undefined;
}
