/** Fairness for several actions or items taken as one. */
import { encode } from "../values/encode.js";
import { format } from "../values/format.js";
import { suggest } from "../values/nearest.js";
import { aFairness } from "./action.js";
import { aName, type Check, fields, listOf, notEmpty, oneOf } from "./settings.js";
import { blame, SpecError } from "./spec-error.js";
import type { Link, NodeId } from "./step.js";
import { dependsOnTiming, IS_FAULT } from "./step-kinds.js";
import type { Fairness, FairnessDemand, Rule, System } from "./system.js";

/** One action at one place. A delivery is called `deliver`: its node is the receiver, and its item the sender. */
export interface GroupMember {
  readonly name: string;
  readonly node?: NodeId;
  readonly item?: unknown;
}

export interface FairGroup {
  readonly fair: Fairness;
  /** Names of actions, or `deliver`, `restart` and `heal`. By default, every step that is not optional or a timer. */
  readonly actions?: readonly string[];
  /** Makes a group for each node, for each item of `each`, or for each result of a function other than `undefined`. */
  readonly per?: "node" | "item" | ((member: GroupMember) => unknown);
}

const aDivision: Check = (value, where) => void (typeof value === "function" || oneOf(["node", "item"])(value, where));
export const aFairGroup = fields({ fair: aFairness, actions: notEmpty(listOf(aName)), per: aDivision }, ["fair"]);

interface Candidate extends GroupMember {
  readonly rule: Rule;
}

/** The rules, each with the groups that it is in. */
export function withGroups(
  { kind, rules }: Pick<System, "kind" | "rules">,
  declared: Readonly<Record<string, FairGroup>>,
): readonly Rule[] {
  if (Object.keys(declared).length === 0) return rules;
  const candidates = rules
    .filter((rule) => rule.kind !== "judge" && !IS_FAULT[rule.kind])
    .map((rule): Candidate => ({ ...memberOf(kind, rule), rule }));
  const groups = Object.entries(declared).flatMap(([name, group]) => {
    try {
      return divide(name, group, candidates);
    } catch (thrown) {
      throw blame(`fairness "${name}"`, thrown);
    }
  });
  return rules.map((rule) => ({
    ...rule,
    groups: groups.filter(({ members }) => members.has(rule)).map(({ demand }) => demand),
  }));
}

function divide(
  name: string,
  { fair, actions, per }: FairGroup,
  candidates: readonly Candidate[],
): { demand: FairnessDemand; members: Set<Rule> }[] {
  // A class shows a timer as able to fire in runs that always put it off in time, and fairness would rule those out.
  const eligible = candidates.filter(({ rule }) => !dependsOnTiming(rule.kind));
  const names = new Set(eligible.map((candidate) => candidate.name));
  const unknown = actions?.find((action) => !names.has(action));
  if (candidates.some((candidate) => candidate.name === unknown))
    throw new SpecError(`"${unknown}" happens when it is due, and takes no fairness. Take it out of the group.`);
  if (unknown !== undefined) throw new SpecError(`there is no action "${unknown}". ${suggest(unknown, names)}`);
  const groups = new Map<string, { demand: FairnessDemand; members: Set<Rule> }>();
  for (const { rule, ...member } of eligible) {
    if (actions ? !actions.includes(member.name) : rule.optional) continue;
    const key = typeof per === "function" ? per(member) : per ? member[per] : name;
    if (key === undefined && actions && typeof per === "string")
      throw new SpecError(`"${member.name}" has no ${per}. Take it out of the group, or leave out "per".`);
    if (key === undefined) continue;
    const demand = { name, title: `the group "${name}"${per ? ` (${format(key)})` : ""}`, fair };
    const group = groups.get(encode(key)) ?? { demand, members: new Set() };
    groups.set(encode(key), group);
    group.members.add(rule);
  }
  if (groups.size === 0) throw new SpecError('no action is in the group. Correct its "actions" or its "per".');
  return [...groups.values()];
}

function memberOf(model: System["kind"], { kind, variant, peer, key: [, first] }: Rule): GroupMember {
  const name = variant ?? kind;
  if (model === "machine" || kind === "environment") return { name, item: first };
  if (kind === "deliver") return { name: kind, node: (first as Link).to, item: (first as Link).from };
  return typeof first === "string" ? { name, node: first, item: peer } : { name };
}

/** A demand, with the indexes of the rules any one of which meets it. */
export interface FairRules extends Pick<FairnessDemand, "title" | "fair"> {
  readonly rules: readonly number[];
}

/** All that a fair run must do: for the rules that are fair by themselves, and then for the groups. */
export function demandsOf(rules: readonly Rule[]): FairRules[] {
  const groups = new Map<FairnessDemand, number[]>();
  rules.forEach((rule, index) => {
    for (const group of rule.groups ?? []) groups.set(group, [...(groups.get(group) ?? []), index]);
  });
  return [
    ...rules.flatMap(({ title, fair }, index) => (fair ? { title, fair, rules: [index] } : [])),
    ...Array.from(groups, ([{ title, fair }, members]) => ({ title, fair, rules: members })),
  ];
}
