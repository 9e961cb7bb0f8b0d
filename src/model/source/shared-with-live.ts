/** Live nodes run in another thread, so what they write to a variable of the spec never reaches the code that reads it here. */
import { SpecError } from "../spec-error.js";
import { Reach, type Reading } from "./reach.js";
import { isModule } from "./resolver.js";
import type { Root } from "./root.js";
import type { Code } from "./syntax.js";

export function expectNothingSharedWith(setUps: readonly Root[], reach: Reach): void {
  const writers = writersAmong(setUps);
  const scriptOf = (code: Code): string | undefined => reach.resolver.internalsOf(code).scriptId;
  const isRebound = ({ variable, reader }: Reading & { variable: string }): boolean => {
    const writer = writers.get(variable);
    return writer !== undefined && scriptOf(writer) === scriptOf(reader);
  };
  const shared =
    reach.variables.find(isRebound) ??
    reach.fields.find(({ owner }) => writers.has(owner) && !isModule(owner)) ??
    [...reach.objects].find(([object]) => writers.has(object))?.[1];
  if (!shared) return;
  throw new SpecError(
    `"${shared.name}" is outside the state, but a live node changes it and the model's code reads it. ` +
      "Show it in the node's view, or emit an event and keep it in the ghost state.",
    { code: shared.reader },
  );
}

function writersAmong(setUps: readonly Root[]): ReadonlyMap<unknown, Code> {
  return setUps.length === 0 ? new Map() : new Reach(setUps, { isLive: true }).writers;
}
