/** The shapes of the objects that a cluster is described with. */
import { isObject } from "../../values/plain.js";
import { aBudget, aFairness } from "../action.js";
import {
  aBoolean,
  aFunction,
  aName,
  type Check,
  fields,
  listOf,
  notEmpty,
  oneOf,
  optional,
  recordOf,
  that,
  wholeNumber,
} from "../settings.js";
import { SpecError } from "../spec-error.js";
import type { ClusterConfig, Roles } from "./config.js";
import { type AnyRole, ROLE } from "./role.js";
import { aDrift } from "./time/scale.js";
import { pausesOf } from "./time/settings.js";

/** One function, or one for each of some roles. */
export const checkBound: Check = (value, where) =>
  (typeof value === "object" ? recordOf(optional(aFunction)) : aFunction)(value, where);

const checkPlacement = fields({ ...ROLE, count: wholeNumber(0), ids: listOf(aName), symmetric: aBoolean }, ["init"]);

/** `live` and `service` have checked what they add to a role. */
const placement: Check = (value, where) => {
  if (!isObject(value) || !("live" in value || ("methods" in value && "on" in value)))
    return checkPlacement(value, where);
  const rest = Object.entries(value).filter(([key]) => key !== "live" && key !== "methods");
  checkPlacement(Object.fromEntries(rest), where);
};

function fault(checks: Readonly<Record<string, Check>>): Check {
  const inFull = fields({ budget: aBudget, ...checks }, ["budget"]);
  return (value, where) => (typeof value === "object" ? inFull : aBudget)(value, where);
}

const inFlight = oneOf(["any", "lost", "kept"]);

const checkFields = fields(
  {
    roles: notEmpty(recordOf(placement)),
    network: fields({
      order: oneOf(["fifo", "unordered", "duplicating"]),
      channels: notEmpty(listOf(aName)),
      coalesce: listOf(aName),
      capacity: wholeNumber(0),
      maxInFlight: wholeNumber(0),
      maxDelay: (value, where) => (typeof value === "function" ? aFunction : wholeNumber(0))(value, where),
      obsolete: checkBound,
      abandoned: checkBound,
      fair: (value, where) => (typeof value === "function" ? aFunction : aFairness)(value, where),
    }),
    faults: fields({
      losses: fault({ links: aFunction, messages: aFunction }),
      resets: fault({ links: aFunction }),
      crashes: fault({ nodes: listOf(aName), inFlight }),
      restarts: fault({ nodes: listOf(aName), inFlight, fair: aFairness }),
      partitions: fault({ sides: listOf(listOf(aName)), inFlight, heals: aBoolean, fair: aFairness }),
      pauses: fault({ nodes: listOf(aName), longest: wholeNumber(0), fair: aFairness }),
    }),
    time: fields({ driftPercent: aDrift }),
    ghost: that(isObject, "an object, such as { commits: 0 }, since observers change it in place"),
  },
  ["roles"],
);

export function checkCluster(config: ClusterConfig<Roles, unknown>): void {
  checkFields(config, "cluster");
  for (const [name, { count, ids }] of Object.entries(config.roles)) {
    if (count !== undefined && ids !== undefined && count !== ids.length) {
      throw new SpecError(
        `cluster.roles.${name} has a count of ${count} and ${ids.length} ids. Give only one of the two.`,
      );
    }
  }
  // What a live role handles is known only once it has run.
  if (!Object.values(config.roles).some((role) => "live" in role)) checkCoalescing(config);
  checkDropping(config);
  checkDelays(config);
}

function checkDelays(config: ClusterConfig<Roles, unknown>): void {
  const { order, maxDelay, obsolete, abandoned } = config.network ?? {};
  if (maxDelay !== undefined && order === "duplicating") {
    throw new SpecError(
      "cluster.network.maxDelay cannot go with a duplicating network, on which a message stays for ever. " +
        'Use order: "unordered", and send twice where a duplicate matters.',
    );
  }
  const delaying = maxDelay === undefined ? pausesOf(config) && "faults.pauses" : "network.maxDelay";
  if (!delaying || !(obsolete ?? abandoned)) return;
  throw new SpecError(
    `cluster.network.${obsolete ? "obsolete" : "abandoned"} cannot go with ${delaying}, since it then matters when ` +
      "a dead message is delivered. Leave out one or the other.",
  );
}

export function checkCoalescing({ roles, network }: ClusterConfig<Roles, unknown>): void {
  const handled = Object.values(roles).flatMap((role) => Object.keys((role as AnyRole).on ?? {}));
  listOf(oneOf(handled))(network?.coalesce ?? [], "cluster.network.coalesce");
}

function checkDropping({ roles, network = {} }: ClusterConfig<Roles, unknown>): void {
  const isBounded = (network.capacity ?? network.maxInFlight) !== undefined;
  for (const option of ["obsolete", "abandoned"] as const) {
    const where = `cluster.network.${option}`;
    const tests = network[option];
    for (const role of typeof tests === "object" ? Object.keys(tests) : []) {
      oneOf(Object.keys(roles))(role, `a role in ${where}`);
    }
    if (!tests || !isBounded || (option === "obsolete" && network.order !== "duplicating")) continue;
    const why =
      option === "obsolete"
        ? "on a duplicating network an obsolete message takes up room for ever"
        : "the answer to an abandoned request takes up room";
    throw new SpecError(`${where} cannot go with capacity or maxInFlight, since ${why}. Leave out one or the other.`);
  }
}
