/** What a cluster's network and faults take for granted, in words. */
import type { ActionOptions } from "../action.js";
import { budgetBounds, inProse, isLimited, switchedOffAmong } from "../premises.js";
import type { Premises } from "../system.js";
import type { ClusterPlan, CrashFault, Faults, LossFault, Network, PartitionFault, PauseFault } from "./config.js";
import type { AnyRole } from "./role.js";

/** Whatever a fault of any kind may say. */
type Fault = LossFault<never> & CrashFault & PartitionFault & PauseFault;

const ORDERS: Readonly<Record<NonNullable<Network["order"]>, string>> = {
  fifo: "links are FIFO: each delivers in the order of sending, and nothing twice",
  unordered: "links are unordered, and deliver nothing twice",
  duplicating: "links may reorder and duplicate messages, but invent none",
};

const ONE_FAULT: Readonly<Record<keyof Faults, string>> = {
  losses: "loss",
  resets: "reset",
  crashes: "crash",
  restarts: "restart",
  partitions: "partition",
  pauses: "pause",
};

export function premisesOf(
  { roles, network = {}, faults = {} }: ClusterPlan,
  actions: Iterable<readonly [string, ActionOptions]>,
  aboutTime: readonly string[],
): Premises {
  const { order = "fifo", coalesce = [] } = network;
  const tried = (Object.keys(ONE_FAULT) as (keyof Faults)[]).flatMap((kind) => {
    const declared = faults[kind] ?? 0;
    const fault: Fault = typeof declared === "number" ? { budget: declared } : declared;
    return fault.budget > 0 ? { kind, fault } : [];
  });
  const machinery = Object.values(roles).flatMap((role) => (role as AnyRole).machinery ?? []);
  const kinds = [...tried.map(({ kind }) => kind), ...new Set(machinery.flatMap(({ faults }) => faults))];
  return {
    assumptions: [
      ORDERS[order],
      ...(coalesce.length > 0
        ? [`no ${inProse(coalesce, "or")} is sent while another of its type is on the link`]
        : []),
      ...aboutTime,
      kinds.length > 0
        ? `the only faults are ${inProse(kinds)}`
        : "the network loses no message, and no other fault is tried",
      ...tried.flatMap(({ kind, fault }) => restrictionsOn(kind, fault)),
      ...new Set(machinery.flatMap(({ assumptions }) => assumptions)),
    ],
    bounds: [
      ...tried.flatMap(({ kind, fault: { budget } }) =>
        isLimited(budget) ? `at most ${budget} ${budget === 1 ? ONE_FAULT[kind] : kind}` : [],
      ),
      ...budgetBounds(actions),
    ],
    switchedOff: switchedOffAmong(actions),
  };
}

function restrictionsOn(
  kind: keyof Faults,
  { links, messages, nodes, sides, inFlight, heals, longest }: Fault,
): string[] {
  const filtered = [links && "links", messages && "messages"].filter((what) => what !== undefined);
  const groups = sides?.map((side) => side.join("+"));
  return [
    filtered.length > 0 && `${kind} strike only some ${inProse(filtered)}`,
    nodes && `${kind} strike only ${inProse(nodes)}`,
    groups && `${kind} cut off only ${inProse(groups, "or")}`,
    inFlight === "lost" && `${kind} lose every message in flight that they affect`,
    inFlight === "kept" && `${kind} lose no message that a node has already sent`,
    longest !== undefined && `${kind} last at most ${longest}`,
    heals === false && `${kind} never heal`,
  ].filter((restriction) => typeof restriction === "string");
}
