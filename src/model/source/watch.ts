/** Brings together the checks on a model's source. They start with its first run, so listing a spec costs nothing. */
import { inspect } from "node:util";
import { takeRefusal } from "../purity.js";
import type { SpecError } from "../spec-error.js";
import type { CodeWatch, Model, System } from "../system.js";
import { Closures } from "./closures.js";
import { constantsIn } from "./constants.js";
import { expectNoneDiscarded } from "./lineage.js";
import { OutsideState } from "./outside-state.js";
import { Predicates } from "./predicates.js";
import { Reach } from "./reach.js";
import { expectNoReassignment } from "./reassignment.js";
import { closureOf } from "./resolver.js";
import type { Root } from "./root.js";
import { rootsWithin } from "./roots.js";
import { expectNothingSharedWith } from "./shared-with-live.js";
import type { Code } from "./syntax.js";

interface Findings {
  readonly reach: Reach;
  readonly outside: OutsideState;
  readonly predicates: Predicates;
  readonly closures: Closures;
}

/** Those of the model whose rule is running. */
let current: Findings | undefined;

/** `declaration` is all that the model's builders were given. */
export function underWatch(
  model: Model,
  system: System,
  declaration: unknown,
  roots: () => Root[],
  setUps: readonly Root[] = [],
): System {
  expectNoneDiscarded(model);
  let findings: Findings | undefined;
  const examined = (): Findings => (findings ??= examine(roots(), setUps));
  const watch: CodeWatch = {
    writesOutside: () => examined().reach.writers.size > 0,
    beforeRun(isRecorded): void {
      if (findings?.outside.isOutOfDate) {
        findings.outside.compareAll();
        findings = undefined;
      }
      current = examined();
      current.outside.beforeRun(isRecorded);
    },
    afterRun(): SpecError | undefined {
      current = undefined;
      const refusal = takeRefusal();
      if (!refusal) findings?.outside.glance();
      return refusal;
    },
    constants: () => [
      ["a setting of the model", [textOf(declaration)]],
      // As in a live node, caches count too.
      ...constantsIn(new Reach(rootsWithin(declaration, [...roots(), ...setUps]), { isLive: true })),
    ],
    finish: () => findings?.outside.compareAll(),
  };
  return { ...system, watch };
}

/** `code` is the user's function that the running `rule` called last. */
export function isPureInRun(predicate: Code, code: unknown, rule: unknown): boolean {
  if (!current) return false;
  return current.predicates.isPure(predicate, current.reach.functions.has(code as Code) ? code : rule);
}

export function closureKeyInRun(code: Code): Code | string | undefined {
  return current?.closures.keyOf(code);
}

function textOf(declaration: unknown): string {
  const whole = { depth: null, maxArrayLength: null, maxStringLength: null };
  return inspect(declaration, { ...whole, breakLength: Infinity, compact: true, customInspect: false });
}

function examine(roots: readonly Root[], setUps: readonly Root[]): Findings {
  const reach = new Reach(roots);
  expectNothingSharedWith(setUps, reach);
  for (const { code, self, isHandler } of roots) {
    const handler = isHandler && closureOf(code, self);
    if (handler) expectNoReassignment(handler, reach.resolver);
  }
  return { reach, outside: new OutsideState(reach), predicates: new Predicates(reach), closures: new Closures(reach) };
}
