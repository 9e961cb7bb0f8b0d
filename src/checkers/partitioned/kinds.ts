import type { PropertyKind } from "../../model/properties.js";

/** One level at a time decides these. The others need the whole graph in memory. */
export const KINDS_ON_DISK: readonly PropertyKind[] = ["always", "everyStep", "sometimes", "noDeadlock"];
