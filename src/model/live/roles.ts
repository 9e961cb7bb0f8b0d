import type { ClusterPlan } from "../cluster/config.js";
import { checkCoalescing } from "../cluster/validate.js";
import type { Model } from "../system.js";
import type { Replayer } from "./history.js";
import { type LiveDefinition, liveDefinitionOf } from "./live.js";
import { withPlainRoles } from "./lower.js";

/** The live roles of a cluster. It can be lowered once they are connected to something that runs their code. */
export class LiveRoles {
  readonly definitions: ReadonlyMap<string, LiveDefinition>;
  private connected: ClusterPlan | undefined;

  constructor(private readonly declared: ClusterPlan) {
    this.definitions = liveDefinitionsIn(declared);
  }

  get plan(): ClusterPlan {
    return this.connected ?? this.declared;
  }

  connect(replayer: Replayer): void {
    this.connected = withPlainRoles(this.declared, replayer);
    checkCoalescing(this.connected);
  }
}

export function liveDefinitionsIn({ roles }: Pick<ClusterPlan, "roles">): Map<string, LiveDefinition> {
  const entries = Object.entries(roles).map(([name, role]) => [name, liveDefinitionOf(role)] as const);
  return new Map(entries.filter((entry): entry is [string, LiveDefinition] => entry[1] !== undefined));
}

/** Undefined for a model with none. The model may come from another copy of the package. */
export function liveRolesOf(model: Model): LiveRoles | undefined {
  return (model as { live?: LiveRoles }).live;
}
