import { Orders } from "../../values/places.js";
import { snapshot } from "../../values/snapshot.js";
import { type Declarations, declare, NO_DECLARATIONS } from "../declarations.js";
import { withLiveProperties } from "../live/properties.js";
import { liveDefinitionsIn, LiveRoles } from "../live/roles.js";
import type { FairGroup } from "../fairness.js";
import { hiddenFields } from "../hiding.js";
import type { Property } from "../properties.js";
import { aFunction, aName, recordOf } from "../settings.js";
import { derived } from "../source/lineage.js";
import { rootsOfCluster, rootsOfLiveRoles } from "../source/roots.js";
import { underWatch } from "../source/watch.js";
import { blame, SpecError } from "../spec-error.js";
import type { Link } from "../step.js";
import type { LowerOptions, Model, System } from "../system.js";
import type {
  ClusterConfig,
  ClusterPlan,
  ClusterStep,
  ClusterTransition,
  EnvironmentAction,
  MessageOf,
  NodeBound,
  Roles,
  World,
} from "./config.js";
import { lowerCluster } from "./lower.js";
import { checkAction } from "./role.js";
import { checkBound, checkCluster } from "./validate.js";

/** Nodes that exchange messages. Every method returns a new model. */
export class Cluster<R extends Roles, Ghost = undefined, Tag = undefined> implements Model {
  /** For the checker's own use. */
  readonly live: LiveRoles | undefined;
  private readonly orders = new Orders();

  constructor(
    private readonly plan: ClusterPlan,
    private readonly declared: Declarations = NO_DECLARATIONS,
  ) {
    this.live = liveDefinitionsIn(plan).size > 0 ? new LiveRoles(plan) : undefined;
  }

  /**
   * Gives every message a ghost tag as it is sent. `step` is the step so far, so a reply can be tagged with the
   * request that it answers. Call this before the methods that read tags.
   */
  tag<NewTag>(
    tagger: (sent: Link & { readonly message: MessageOf<R> }, step: ClusterStep<R, unknown>) => NewTag,
  ): Cluster<R, Ghost, NewTag> {
    aFunction(tagger, "the tagger");
    if (this.plan.tagger) throw new SpecError("tag is called twice. Return both facts from one tagger.");
    return derived(this, new Cluster({ ...this.plan, tagger: tagger as ClusterPlan["tagger"] }, this.declared));
  }

  /** Updates the ghost state at the end of every step. `after.ghost` is the `ghost` that is being updated. */
  observe(
    observer: (
      ghost: Ghost,
      step: ClusterStep<R, Tag>,
      before: World<R, Ghost, Tag>,
      after: World<R, Ghost, Tag>,
    ) => void,
  ): Cluster<R, Ghost, Tag> {
    aFunction(observer, "the observer");
    const observers = [...this.plan.observers, observer as ClusterPlan["observers"][number]];
    return derived(this, new Cluster({ ...this.plan, observers }, this.declared));
  }

  environment<Subject = undefined>(
    name: string,
    action: EnvironmentAction<R, Ghost, Tag, Subject>,
  ): Cluster<R, Ghost, Tag> {
    aName(name, "the name of an action");
    checkAction(action, `environment.${name}`);
    if (this.plan.environment.has(name)) throw new SpecError(`Action "${name}" is declared twice. Rename one.`);
    const environment = new Map(this.plan.environment).set(name, action as never);
    return derived(this, new Cluster({ ...this.plan, environment }, this.declared));
  }

  properties(
    properties: Record<string, Property<World<R, Ghost, Tag>, ClusterTransition<R, Ghost, Tag>>>,
  ): Cluster<R, Ghost, Tag> {
    return derived(this, new Cluster(this.plan, declare(this.declared, "properties", properties)));
  }

  /** A step into a state that fails one of these is cut and counted. */
  bounds(bounds: Record<string, NodeBound<R> | ((world: World<R, Ghost, Tag>) => boolean)>): Cluster<R, Ghost, Tag> {
    recordOf(checkBound)(bounds, "bounds");
    let { plan, declared } = this;
    for (const [name, bound] of Object.entries(bounds)) {
      if (typeof bound === "function") declared = declare(declared, "bounds", { [name]: bound });
      else plan = { ...plan, nodeBounds: [...plan.nodeBounds, [name, bound as NodeBound<Roles>]] };
    }
    return derived(this, new Cluster(plan, declared));
  }

  /** A step that fails one of these cannot happen. Reports list them by name. */
  assume(assumptions: Record<string, (step: ClusterTransition<R, Ghost, Tag>) => boolean>): Cluster<R, Ghost, Tag> {
    return derived(this, new Cluster(this.plan, declare(this.declared, "assumptions", assumptions)));
  }

  /** Values that a counterexample shows at every step. */
  figures(figures: Record<string, (world: World<R, Ghost, Tag>) => unknown>): Cluster<R, Ghost, Tag> {
    return derived(this, new Cluster(this.plan, declare(this.declared, "figures", figures)));
  }

  /** Fairness for several actions or items taken as one. */
  fairness(groups: Record<string, FairGroup>): Cluster<R, Ghost, Tag> {
    return derived(this, new Cluster(this.plan, declare(this.declared, "fairness", groups)));
  }

  /** Keeps fields of the ghost state out of traces. */
  hide(...fields: (keyof Ghost & string)[]): Cluster<R, Ghost, Tag> {
    const hidden = hiddenFields(fields, this.plan.ghost, "the ghost state");
    return derived(this, new Cluster(this.plan, declare(this.declared, "hidden", hidden)));
  }

  /** For the checker's own use. */
  lower(options: LowerOptions = {}): System {
    const { plan, declared, live } = this;
    const system = lowerCluster(live?.plan ?? plan, withLiveProperties(declared, live), this.orders, options);
    return underWatch(
      this,
      system,
      [plan, declared],
      () => rootsOfCluster(plan, declared),
      rootsOfLiveRoles(live?.definitions.values()),
    );
  }
}

export function cluster<R extends Roles, Ghost = undefined>(config: ClusterConfig<R, Ghost>): Cluster<R, Ghost> {
  const erased = config as unknown as ClusterConfig<Roles, unknown>;
  checkCluster(erased);
  try {
    snapshot(config.ghost);
  } catch (error) {
    throw blame("the ghost state", error);
  }
  return new Cluster({ ...erased, environment: new Map(), observers: [], nodeBounds: [] });
}
