import * as N from "./nodes.js";

const MOST_LAYERS = 4;
const NODES_SAMPLED = 64;

/** The commonest test at each depth below a test, starting with its own, for as long as many nodes share one. */
export function likelyLayers(code: Int32Array, test: number): { slot: number; view: number }[] {
  const layers: { slot: number; view: number }[] = [];
  const isAlike = (one: number, other: number): boolean =>
    code[one + N.SLOT] === code[other + N.SLOT] && code[one + N.VIEW] === code[other + N.VIEW];
  for (let nodes = [test]; layers.length < MOST_LAYERS;) {
    const tests = nodes.filter((node) => code[node] === N.TEST);
    const groups = tests.map((one) => tests.filter((other) => isAlike(one, other)));
    const commonest = groups.reduce((largest, group) => (group.length > largest.length ? group : largest), []);
    if (commonest.length <= nodes.length / 4) break;
    layers.push({ slot: code[commonest[0] + N.SLOT], view: code[commonest[0] + N.VIEW] });
    const children = commonest.flatMap((node) => N.entriesOf(code, node + N.EDGES).map(([, child]) => child));
    const live = children.filter((child) => child !== N.NOTHING);
    nodes = live.filter((_, at) => at % Math.ceil(live.length / NODES_SAMPLED) === 0);
  }
  return layers;
}
