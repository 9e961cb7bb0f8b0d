import { Permutation } from "./permutation.js";
import type { Symmetry } from "./symmetry.js";

/** A group up to this size is checked whole; a larger one by its swaps, its rotations and its reversals. */
const MAX_WHOLE_GROUP = 720;

/** The renamings on which to check a spec: the identity, and then the simplest first. */
export function renamingsToCheck(symmetry: Symmetry): { renamings: Permutation[]; isWholeGroup: boolean } {
  const groups = symmetry.system.symmetric;
  const order = groups.flatMap((group) => group.map((_, at) => at + 1)).reduce((product, n) => product * n, 1);
  const identity = new Permutation(symmetry, new Map());
  if (order <= MAX_WHOLE_GROUP) return { renamings: wholeGroup(identity, symmetry), isWholeGroup: true };
  const some = groups.flatMap((group) =>
    tellingOrders(group).map(
      (images) => new Permutation(symmetry, new Map(group.map((node, at) => [node, images[at]]))),
    ),
  );
  return { renamings: [identity, ...some], isWholeGroup: false };
}

function wholeGroup(identity: Permutation, symmetry: Symmetry): Permutation[] {
  const nodes = symmetry.system.symmetric.flat();
  const found = new Map([[JSON.stringify(nodes), identity]]);
  for (const known of found.values()) {
    for (const swap of symmetry.swaps) {
      const next = swap && known.followedBy(swap);
      const key = next && JSON.stringify(nodes.map(next.rename));
      if (next && key && !found.has(key)) found.set(key, next);
    }
  }
  return [...found.values()];
}

function tellingOrders(group: readonly string[]): (readonly string[])[] {
  const swaps = group.flatMap((one, at) =>
    group.slice(0, at).map((other, before) => group.with(at, other).with(before, one)),
  );
  const rotations = group.map((_, by) => [...group.slice(by), ...group.slice(0, by)]);
  return [...swaps, ...rotations.slice(1), ...rotations.map((rotation) => rotation.toReversed())];
}
