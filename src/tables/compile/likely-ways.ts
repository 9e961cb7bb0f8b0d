import * as N from "../nodes.js";

const MOST_LAYERS = 4;
const MOST_PATTERNS = 3;
const NODES_SAMPLED = 96;

/** What most ways down from a wide test look like. */
export interface LikelyWays {
  /** The commonest test at each depth, starting with the test itself, for as long as many nodes share one. */
  readonly tests: readonly number[];
  /** A step for each of the commonest write patterns at the ends of those ways. */
  readonly steps: readonly number[];
}

export function likelyWays(code: Int32Array, test: number): LikelyWays {
  const tests: number[] = [];
  const steps: number[] = [];
  for (let nodes = [test]; tests.length < MOST_LAYERS;) {
    const [commonest = []] = groupsOf(
      nodes.filter((node) => code[node] === N.TEST),
      (node) => `${code[node + N.SLOT]} ${code[node + N.VIEW]}`,
    );
    if (commonest.length <= nodes.length / 4) break;
    tests.push(commonest[0]);
    const children = commonest.flatMap((node) => N.entriesOf(code, node + N.EDGES).map(([, child]) => child));
    const live = children.filter((child) => child !== N.NOTHING);
    nodes = live.filter((_, at) => at % Math.ceil(live.length / NODES_SAMPLED) === 0);
    steps.push(...nodes.filter((node) => code[node] === N.STEP));
  }
  const patterns = groupsOf(steps, (step) => code[step + N.WRITE_PATTERN]).slice(0, MOST_PATTERNS);
  // In a fixed order, so that compiling again mostly gives the same source.
  const patternOf = (step: number): number => code[step + N.WRITE_PATTERN];
  return { tests, steps: patterns.map(([step]) => step).sort((left, right) => patternOf(left) - patternOf(right)) };
}

/** Largest first. */
function groupsOf(nodes: readonly number[], keyOf: (node: number) => unknown): number[][] {
  const groups = new Map<unknown, number[]>();
  for (const node of nodes) groups.set(keyOf(node), [...(groups.get(keyOf(node)) ?? []), node]);
  return [...groups.values()].sort((left, right) => right.length - left.length);
}
