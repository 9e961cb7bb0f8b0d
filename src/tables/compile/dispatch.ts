/** Compiles the wide part of a tree: a walker for one rule, with a case for each shape of node that the rule has. */
import * as N from "../nodes.js";
import { type SourceWriter, wordOfNode } from "./source-writer.js";
import type { Walker } from "./walker.js";

/** Rarer shapes are left to the walker. */
const MOST_TESTS = 24;
const MOST_STEPS = 12;
/** The cells of the branches that wait their turn. */
export const MOST_PENDING = 1024;

/** Code that does what `walker.visit(cell, node)` would, for any node under `root`. */
export function dispatchSource({ code, keepsAll }: Walker, write: SourceWriter, root: number): string {
  const shapes = N.shapesOf(code, root).filter(({ nodes }) => nodes > 0);
  // They stay in the order in which they were met, which is mostly that of the ways down.
  const commonest = (kind: number, most: number): number[] => {
    const ofKind = shapes.filter(({ example }) => code[example] === kind);
    const chosen = ofKind.toSorted((left, right) => right.nodes - left.nodes).slice(0, most);
    return ofKind.filter((shape) => chosen.includes(shape)).map(({ example }) => example);
  };
  // The runtime throws optimised code away whenever it first meets a call, so all rare cases share one.
  const [otherwise, done] = ["break cases;", "break branch;"];
  const tests = commonest(N.TEST, MOST_TESTS).map(
    (test) => `if (shape === ${code[test + N.SHAPE]}) {
      const next = ${write.child(test, "node")};
      if (next === ${N.NOTHING}) ${done}
      if (next === ${N.UNKNOWN}) ${otherwise}
      node = next;
      shape = ${wordOfNode(N.SHAPE)};
    }`,
  );
  const steps = commonest(N.STEP, MOST_STEPS).map(
    (step) => `if (shape === ${code[step + N.SHAPE]}) { ${write.step(step, otherwise, "node")} ${done} }`,
  );
  const note = `if (shape === ${N.NOTE_SHAPE}) { ${write.note(wordOfNode(N.LABEL))} ${done} }`;
  const fork = `if (shape === ${N.FORK_SHAPE} && waiting + ${wordOfNode(N.BRANCH_COUNT)} <= ${MOST_PENDING}) {
    for (let option = ${wordOfNode(N.BRANCH_COUNT)}; option > 0; ) pending[waiting++] = node + ${N.BRANCHES} + --option;
    ${done}
  }`;
  const hasForks = shapes.some(({ example }) => code[example] === N.FORK);
  const walk = `branch: while (node !== ${N.NOTHING}) {
    cases: {
      const first = node;
      let shape = ${wordOfNode(N.SHAPE)};
      ${tests.join("\n")}
      ${keepsAll ? "" : note}
      if (code[node] === ${N.STEP}) { ${write.ifCovered(done)} ${steps.join("\n")} }
      ${hasForks ? fork : ""}
      if (node !== first) continue;
    }
    node = ${write.walker}.advance(cell, node);
  }`;
  if (!hasForks) return walk;
  return `for (let waiting = 0; ; node = code[(cell = pending[--waiting])]) { ${walk} if (waiting === 0) break; }`;
}
