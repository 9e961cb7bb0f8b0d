import type { PropertyKind } from "../../model/properties.js";

/** Single states and steps decide these. The others need the whole graph in memory. */
export const KINDS_ON_DISK: readonly PropertyKind[] = ["always", "everyStep", "sometimes"];
