/** The user's functions that a run of a model may call. Those that only build the model or explain a trace are left out. */
import { isObject } from "../../values/plain.js";
import type { ClusterPlan } from "../cluster/config.js";
import type { AnyRole } from "../cluster/role.js";
import type { Declarations } from "../declarations.js";
import { internalsOf } from "./inspector.js";
import { isUsersScript } from "./origin.js";
import { contentsOf } from "./outside-state.js";
import type { Root } from "./root.js";
import { isCode } from "./syntax.js";

interface Action {
  readonly when?: unknown;
  readonly run: unknown;
}

export function rootsOfMachine(actions: Iterable<Action>, declared: Declarations): Root[] {
  return [...[...actions].flatMap(rootsOfAction), ...rootsOfDeclarations(declared)];
}

export function rootsOfCluster(plan: ClusterPlan, declared: Declarations): Root[] {
  const { losses } = plan.faults ?? {};
  const { obsolete = {}, abandoned = {} } = plan.network ?? {};
  const nodeBounds = plan.nodeBounds.flatMap(([, bound]) => Object.values(bound));
  return [
    ...(Object.values(plan.roles) as AnyRole[]).flatMap((role) => [
      ...roots([role.start, role.recover], true, role),
      // A service's handlers are everyrun's own, and only call its methods.
      ...(role.methods ? [] : roots(Object.values(role.on ?? {}), true, role.on)),
      ...roots(Object.values(role.timers ?? {}), true, role.timers),
      ...[true, false].flatMap((isHandler) => roots(Object.values(role.methods ?? {}), isHandler)),
      ...Object.values(role.actions ?? {}).flatMap(rootsOfAction),
    ]),
    ...[...plan.environment.values()].flatMap(rootsOfAction),
    ...roots(plan.observers, true),
    ...roots([plan.tagger, typeof losses === "object" && losses.messages, ...nodeBounds], false),
    ...roots([obsolete, abandoned, ...Object.values(obsolete), ...Object.values(abandoned)], false),
    ...rootsOfDeclarations(declared),
  ];
}

export function rootsOfLiveRoles(definitions: Iterable<{ readonly setUp: unknown }> = []): Root[] {
  return roots(
    Array.from(definitions, ({ setUp }) => setUp),
    false,
  );
}

export function rootsOfObject(object: { readonly apply: unknown; readonly when?: unknown }): Root[] {
  return roots([object.apply, object.when], false, object);
}

/** The `known` roots, and every other function of the user's in a declaration, such as `init`. */
export function rootsWithin(declaration: unknown, known: readonly Root[]): Root[] {
  const parts = new Set([declaration]);
  for (const part of parts) if (isObject(part)) for (const inner of contentsOf(part)) parts.add(inner);
  for (const { code } of known) parts.delete(code);
  return [...known, ...roots([...parts], false).filter(({ code }) => isUsersScript(internalsOf(code).scriptId ?? ""))];
}

function rootsOfAction(action: Action): Root[] {
  return [...roots([action.run], true, action), ...roots([action.when], false, action)];
}

function rootsOfDeclarations({ properties, bounds, assumptions }: Declarations): Root[] {
  return [
    ...Object.values(properties).flatMap(
      (property) => property.roots ?? roots((property.ofStates ?? property.ofSteps)?.predicates ?? [], false),
    ),
    ...roots([...Object.values(bounds), ...Object.values(assumptions)], false),
  ];
}

function roots(candidates: readonly unknown[], isHandler: boolean, self?: unknown): Root[] {
  return candidates.filter(isCode).map((code) => ({ code, self, isHandler }));
}
