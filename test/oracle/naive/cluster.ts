import { ClusterStep } from "./cluster-step.js";
import { faultRules } from "./faults.js";
import { type ClusterState, Layout, type Twins } from "./layout.js";
import type { Lens, Shelf } from "./lens.js";
import { type NaiveRule, newStep, type Pick, type Semantics, stepCalls } from "./semantics.js";
import { copy, frozen } from "./values.js";

type Rule = NaiveRule<ClusterState>;

export function clusterSemantics(plan, shelf: Shelf, lens: Lens, twins: Twins): Semantics<ClusterState> {
  const layout = new Layout(plan, shelf, lens, twins);
  return {
    rules: [
      ...layout.everyone.flatMap((id) => actionRules(layout, id)),
      ...layout.links.map((_, link) => deliveryRule(layout, link)),
      ...[...plan.environment].flatMap(([name, action]) => environmentRules(layout, name, action)),
      ...faultRules(layout),
    ],
    symmetric: Object.keys(plan.roles).flatMap((role) => (plan.roles[role].symmetric ? [layout.ids(role)] : [])),
    start: (pick) => start(layout, pick),
    key: (state, through) => layout.key(state, through),
    world: (state, before) => layout.world(state, before),
    picture: (state) => layout.picture(state),
  };
}

function start(layout: Layout, pick: Pick) {
  const before: ClusterState = {
    nodes: Object.fromEntries(layout.everyone.map((id) => [id, layout.initial(id)])),
    health: Object.fromEntries(layout.everyone.map((id) => [id, "up"])),
    queues: layout.links.map(() => []),
    sides: null,
    ghost: layout.shelf.keep("the ghost", layout.plan.ghost),
    spent: layout.budgets.unspent,
  };
  const run = new ClusterStep(layout, before, newStep("start", "start"), pick);
  for (const id of layout.everyone) run.call(id, layout.role(id).start ?? (() => undefined));
  const isStep = run.step.sent.length + run.step.events.length > 0;
  return isStep ? { ...run.finish(), before } : { state: { ...run.state, ghost: before.ghost } };
}

function actionRules(layout: Layout, node: string): Rule[] {
  const identity = layout.identity(node);
  return Object.entries(layout.role(node).actions ?? {}).flatMap(([name, action]) => {
    const label = `${layout.roleName(node)} ${name}`;
    return (action.each?.(identity) ?? [node]).map((peer) =>
      layout.budgets.limit(`action ${label}`, action.budget, {
        action: label,
        optional: action.optional,
        fair: action.fair,
        member: { name, node, item: action.each ? peer : undefined },
        run(state, pick) {
          if (state.health[node] !== "up") return undefined;
          if (action.when?.(state.nodes[node], { peer, ...identity }) === false) return undefined;
          const step = newStep("action", name, node, action.each ? peer : undefined);
          const run = new ClusterStep(layout, state, step, pick);
          run.call(node, action.run, { peer });
          return run.finish();
        },
      }),
    );
  });
}

function deliveryRule(layout: Layout, link: number): Rule {
  const { from, to, channel } = layout.links[link];
  const fair = layout.plan.network?.fair;
  return {
    action: undefined,
    optional: false,
    member: { name: "deliver", node: to, item: from },
    fair: typeof fair === "function" ? fair({ from, to, channel }) : fair,
    run(state, pick) {
      const queue = state.queues[link];
      if (queue.length === 0 || state.health[to] !== "up") return undefined;
      const options = layout.order === "fifo" ? [[0]] : layout.copiesIn(queue);
      const [position] = options[pick(options.length)];
      const { message } = queue[position];
      const run = new ClusterStep(
        layout,
        state,
        newStep("deliver", message.type, to, undefined, queue[position]),
        pick,
      );
      if (layout.order !== "duplicating") run.remove(link, [position]);
      run.call(to, (me, context) => layout.role(to).on[message.type](me, copy(message), context), { from, channel });
      return run.finish(`${layout.roleName(to)} on ${message.type}`);
    },
  };
}

function environmentRules(layout: Layout, name: string, action): Rule[] {
  return frozen(action.each?.({ ids: layout.ids }) ?? [undefined]).map((subject) =>
    layout.budgets.limit(`environment ${name}`, action.budget, {
      action: name,
      optional: action.optional,
      fair: action.fair,
      member: { name, item: subject },
      run(state, pick) {
        if (action.when?.(layout.world(state), subject) === false) return undefined;
        const run = new ClusterStep(layout, state, newStep("environment", name, undefined, subject), pick);
        const isUp = (id: string) => run.state.health[id] === "up";
        const powers = {
          call: (_role, id, handler) => void (isUp(id) && run.call(id, handler)),
          crash: (id, inFlight) => void (isUp(id) && run.crash(id, "stopped", inFlight)),
        };
        action.run(Object.assign(layout.liveWorld(run.state), stepCalls(run.step, pick), powers), subject);
        return run.finish();
      },
    }),
  );
}
