/** Notices when something outside the state, which the model's code reads, has changed. */
import { types } from "node:util";
import { withoutGuard } from "../purity.js";
import { isMap, isSet } from "../stand-in.js";
import { Cache, canBeEmptied } from "./caches.js";
import { internalsOf } from "./inspector.js";
import { isUsersScript } from "./origin.js";
import { changedOutside, heldIn, type Reach, type Reading } from "./reach.js";
import { descriptorOf, ownValue, scopeWith } from "./resolver.js";
import type { Code } from "./syntax.js";

/** Costs are in values compared. */
const COST_OF_INSPECTING = 2000;
/** What one run pays toward the next comparison, of the things that code is seen to change and of the rest. */
const SHARE = { suspects: 20_000, others: 4 };
const OPENING_CREDIT = 20_000;

/** A later run in this process would find these already full, and see no change. */
const changedBefore = new WeakSet<object>();

const GETTER = Symbol("getter");

interface Watched extends Reading {
  readonly writer: Code | undefined;
  readonly subject?: object;
  readonly cost: number;
  readonly first: readonly unknown[];
  contents(): readonly unknown[];
}

export class OutsideState {
  /** A lazy value has been filled, so there is more to watch than the `Reach` has found. */
  isOutOfDate = false;
  private readonly caches: (Reading & { readonly cache: Cache })[];
  private readonly groups: { members: Watched[]; share: number; cost: number; credit: number }[];

  constructor(
    private readonly reach: Reach,
    private readonly complaint = changedOutside,
  ) {
    this.caches = [...reach.caches].flatMap(([table, reading]) =>
      canBeEmptied(table) && !reach.objects.has(table) ? [{ ...reading, cache: new Cache(table) }] : [],
    );
    const all = [watchedVariables, watchedFields, watchedObjects, watchedWeakEntries].flatMap((find) => find(reach));
    this.groups = [true, false].map((isSuspect) => {
      const members = all.filter(({ writer }) => (writer !== undefined) === isSuspect);
      const cost = members.reduce((sum, member) => sum + member.cost, 0);
      return { members, cost, share: isSuspect ? SHARE.suspects : SHARE.others, credit: OPENING_CREDIT };
    });
  }

  beforeRun(isRecorded: boolean): void {
    for (const { cache } of this.caches) cache.beforeRun(isRecorded);
  }

  /** Compares as much as so many more runs have paid for. */
  glance(runs = 1): void {
    for (const { cache, name, reader } of this.caches) if (!cache.isConsistent()) throw changedOutside(name, reader);
    for (const group of this.groups) {
      if ((group.credit += runs * group.share) < group.cost) continue;
      group.credit -= group.cost;
      for (const member of group.members) this.expectUnchanged(member);
    }
  }

  compareAll(): void {
    for (const { cache, name, reader } of this.caches) {
      if (!cache.isConsistent({ withSeeds: true })) throw changedOutside(name, reader);
    }
    for (const { members } of this.groups) for (const member of members) this.expectUnchanged(member);
  }

  private expectUnchanged({ name, reader, writer, subject, first, contents, isLazy }: Watched): void {
    const now = contents();
    const isSame = now.length === first.length && now.every((value, at) => isSameValue(value, first[at]));
    if (isSame && !(writer && subject && changedBefore.has(subject))) return;
    // As some of Node's do, a getter has replaced itself with its value.
    if (
      !writer &&
      now.every((value, at) => first[at] === GETTER || isSameValue(value, first[at])) &&
      now.length === first.length
    )
      return void (this.isOutOfDate = true);
    if (isLazy && (first[0] === undefined || first[0] === null)) return void (this.isOutOfDate = true);
    // A handler may itself be made by a package, which may keep what it likes.
    if (!isUsersScript(this.reach.resolver.internalsOf(reader).scriptId ?? "")) return;
    if (subject) changedBefore.add(subject);
    throw this.complaint(name, writer ?? reader);
  }
}

function isSameValue(one: unknown, other: unknown): boolean {
  return Object.is(one, other) || withoutGuard(one) === withoutGuard(other);
}

/** Only syntax can rebind a variable. A module's may be imported under another name. */
function watchedVariables({ variables, writers, resolver }: Reach): Watched[] {
  if (![...writers.keys()].some((changed) => typeof changed === "string")) return [];
  return variables.flatMap(({ name, reader, variable, isLazy }, at) => {
    if (variables.findIndex((other) => other.reader === reader && other.variable === variable) < at) return [];
    const scope = scopeWith(variable, resolver.internalsOf(reader));
    const writer = writers.get(variable);
    if (!scope || (!writer && scope.description !== "Module")) return [];
    const contents = (): unknown[] => [ownValue(scopeWith(variable, internalsOf(reader))?.object ?? {}, variable)];
    return [
      { name, reader, writer, isLazy, contents, first: [ownValue(scope.object, variable)], cost: COST_OF_INSPECTING },
    ];
  });
}

function watchedFields({ fields, writers }: Reach): Watched[] {
  const seen = new Map<object, Set<string>>();
  return fields.flatMap(({ name, reader, owner, key, isLazy }) => {
    const keys = seen.get(owner) ?? new Set();
    const isPrivate = key.startsWith("#");
    if (keys.has(`${isLazy} ${key}`) || (!isPrivate && isFixed(owner))) return [];
    seen.set(owner, keys.add(`${isLazy} ${key}`));
    const contents = (): unknown[] => [ownValue(owner, key)];
    const cost = isPrivate ? COST_OF_INSPECTING : 1;
    return [{ name, reader, writer: writers.get(owner), isLazy, contents, first: contents(), cost }];
  });
}

function watchedObjects({ objects, writers }: Reach): Watched[] {
  return [...objects].flatMap(([subject, reading]) => {
    if (isFixed(subject)) return [];
    const contents = (): unknown[] => contentsOf(subject);
    const first = contents();
    return [{ ...reading, writer: writers.get(subject), subject, contents, first, cost: 1 + first.length }];
  });
}

/** A weak collection cannot be listed, but it can be asked about each object that outlasts a step. */
function watchedWeakEntries({ weakCollections, objects, writers }: Reach): Watched[] {
  const keys = [...objects.keys()];
  return Array.from(weakCollections, ([weak, reading]) => {
    const contents = (): unknown[] => keys.map((key) => (weak instanceof WeakMap ? weak.get(key) : weak.has(key)));
    return { ...reading, writer: writers.get(weak), contents, first: contents(), cost: 1 + keys.length };
  });
}

function isFixed(value: object): boolean {
  return Object.isFrozen(value) && !isSet(value) && !isMap(value) && !types.isDate(value);
}

export function contentsOf(value: object): unknown[] {
  if (Array.isArray(value) || types.isTypedArray(value)) return Array.from(value as ArrayLike<unknown>);
  if (types.isDate(value)) return [value.getTime()];
  const contents = heldIn(value);
  for (const key of Reflect.ownKeys(value)) {
    const field = descriptorOf(value, key);
    contents.push(key, field?.get ? GETTER : field?.value);
  }
  return contents;
}
