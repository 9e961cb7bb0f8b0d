/** Compiles the wide part of a tree: a walker for one rule, with a case for each shape of node that the rule has. */
import * as N from "../nodes.js";
import type { SourceWriter } from "./source-writer.js";
import type { Walker } from "./walker.js";

/** Rarer shapes are left to the walker. */
const MOST_TESTS = 14;
const MOST_STEPS = 10;

/** The source of a function that does what `walker.visit(cell, node)` would, for any node under `root`. */
export function dispatchSource({ code, keepsAll }: Walker, write: SourceWriter, root: number): string {
  const shapes = N.shapesOf(code, root).filter(({ nodes }) => nodes > 0);
  // They stay in the order in which they were met, which is mostly that of the ways down.
  const commonest = (kind: number, most: number): number[] => {
    const ofKind = shapes.filter(({ example }) => code[example] === kind);
    const chosen = ofKind.toSorted((left, right) => right.nodes - left.nodes).slice(0, most);
    return ofKind.filter((shape) => chosen.includes(shape)).map(({ example }) => example);
  };
  // The runtime throws optimised code away whenever it first meets a call, so all rare cases share one.
  const otherwise = "break cases;";
  const tests = commonest(N.TEST, MOST_TESTS).map(
    (test) => `if (shape === ${code[test + N.SHAPE]}) {
      const key = ${write.result(test)}, next = key < 0 ? ${N.UNKNOWN} : ${write.entry(`node + ${N.EDGES}`, "key")};
      if (next === ${N.NOTHING}) return;
      if (next === ${N.UNKNOWN}) ${otherwise}
      shape = code[(node = next) + ${N.SHAPE}];
    }`,
  );
  const steps = commonest(N.STEP, MOST_STEPS).map(
    (step) => `if (shape === ${code[step + N.SHAPE]}) { ${write.step(step, otherwise, "node")} return; }`,
  );
  const note = `if (shape === ${N.NOTE_SHAPE}) { ${write.note(`code[node + ${N.LABEL}]`)} return; }`;
  const fork = `if (shape === ${N.FORK_SHAPE}) {
    for (let branch = node + ${N.BRANCHES}, end = branch + code[node + ${N.BRANCH_COUNT}]; branch < end; branch++) {
      if (code[branch] !== ${N.NOTHING}) dispatch(branch, code[branch], ${write.parameters});
    }
    return;
  }`;
  return `return function dispatch(cell, node, ${write.parameters}) {
    do cases: {
      let shape = code[node + ${N.SHAPE}];
      ${tests.join("\n")}
      ${keepsAll ? "" : note}
      if (code[node] === ${N.STEP}) { ${write.unlessCovered("node")} ${steps.join("\n")} }
      ${shapes.some(({ example }) => code[example] === N.FORK) ? fork : ""}
    } while ((node = walker.advance(cell, node)) !== ${N.NOTHING});
  };`;
}
