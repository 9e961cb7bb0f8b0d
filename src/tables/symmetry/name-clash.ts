import type { System } from "../../model/system.js";
import { isObject } from "../../values/plain.js";

/** A symmetric name is renamed wherever it stands, so one that is also a field's name breaks the symmetry. Says so. */
export function nameClashAmong(names: readonly string[], system: System): string | undefined {
  const { nodes, ghost, state } = system.picture((slot) => slot.initial);
  const ids = new Set([...system.symmetric.flat(), ...nodes.map(({ id }) => id)]);
  const search = (value: unknown, path: string): string | undefined => {
    if (!isObject(value) || value instanceof Set || value instanceof Map) return undefined;
    const keys = Object.keys(value);
    const clash = keys.some((key) => !ids.has(key)) ? keys.find((key) => names.includes(key)) : undefined;
    if (clash !== undefined)
      return `"${clash}" names both a symmetric node and the field ${path}.${clash}. Rename one.`;
    return Object.entries(value).reduce<string | undefined>(
      (found, [key, part]) => found ?? search(part, `${path}.${key}`),
      undefined,
    );
  };
  return (
    search(state, "state") ?? search(ghost, "ghost") ?? nodes.map((node) => search(node.state, node.id)).find(Boolean)
  );
}
