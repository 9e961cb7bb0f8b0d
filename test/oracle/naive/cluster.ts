import { ClusterStep } from "./cluster-step.js";
import { faultRules } from "./faults.js";
import { type ClusterState, Layout } from "./layout.js";
import { budgeted, type NaiveRule, newStep, type Semantics, stepCalls } from "./semantics.js";
import { copy, frozen } from "./values.js";

type Rule = NaiveRule<ClusterState>;

export function clusterSemantics(plan): Semantics<ClusterState> {
  const layout = new Layout(plan);
  return {
    rules: [
      ...layout.ids().flatMap((id) => actionRules(layout, id)),
      ...layout.links.map((link) => deliveryRule(layout, link)),
      ...[...plan.environment].flatMap(([name, action]) => environmentRules(layout, name, action)),
      ...faultRules(layout),
    ],
    symmetric: Object.keys(plan.roles).flatMap((role) => (plan.roles[role].symmetric ? [layout.ids(role)] : [])),
    start(pick) {
      const nodes = Object.fromEntries(layout.ids().map((id) => [id, layout.initial(id)]));
      const blank = { nodes, down: {}, wire: [], sides: null, ghost: plan.ghost, spent: {} };
      const run = new ClusterStep(layout, blank, newStep("start", "start"), pick);
      for (const id of layout.ids()) run.call(id, layout.role(id).start ?? (() => undefined));
      return { ...run.state, ghost: frozen(plan.ghost) };
    },
    key: (state, rename) => layout.key(state, rename),
    world: (state) => layout.world(state),
    picture: (state) => layout.picture(state),
  };
}

function actionRules(layout: Layout, node: string): Rule[] {
  const identity = layout.identity(node);
  return Object.entries(layout.role(node).actions ?? {}).flatMap(([name, action]) => {
    const label = `${layout.roleName(node)} ${name}`;
    return (action.each?.(identity) ?? [node]).map((peer) =>
      budgeted(`action ${label}`, action.budget, {
        action: label,
        optional: action.optional,
        fair: action.fair,
        run(state, pick) {
          if (state.down[node] || action.when?.(state.nodes[node], { ...identity, peer }) === false) return undefined;
          const step = newStep("action", name, { node, subject: action.each ? peer : undefined });
          const run = new ClusterStep(layout, state, step, pick);
          run.call(node, action.run, { peer });
          return run.finish();
        },
      }),
    );
  });
}

function deliveryRule(layout: Layout, link): Rule {
  const { from, to, channel } = link;
  const fair = layout.plan.network?.fair;
  return {
    fair: typeof fair === "function" ? fair(link) : fair,
    run(state, pick) {
      const waiting = layout.on(state, link);
      if (waiting.length === 0 || state.down[to]) return undefined;
      const options = layout.order === "fifo" ? [waiting] : layout.copiesOn(state, link);
      const [delivered] = options[pick(options.length)];
      const { type } = delivered.message;
      const run = new ClusterStep(layout, state, newStep("deliver", type, { node: to, delivered }), pick);
      if (layout.order !== "duplicating") run.remove([delivered]);
      run.call(to, (me, context) => layout.role(to).on[type](me, copy(delivered.message), context), { from, channel });
      return { ...run.finish(), action: `${layout.roleName(to)} on ${type}` };
    },
  };
}

function environmentRules(layout: Layout, name: string, action): Rule[] {
  return frozen(action.each?.({ ids: layout.ids }) ?? [undefined]).map((subject) =>
    budgeted(`environment ${name}`, action.budget, {
      action: name,
      optional: action.optional,
      fair: action.fair,
      run(state, pick) {
        if (action.when?.(layout.world(state), subject) === false) return undefined;
        const run = new ClusterStep(layout, state, newStep("environment", name, { subject }), pick);
        const powers = {
          call: (_role, id, handler) => void (run.state.down[id] || run.call(id, handler)),
          crash: (id, inFlight) => void (run.state.down[id] || run.crash(id, "stopped", inFlight)),
        };
        action.run({ ...layout.world(run.state), ...stepCalls(run.step, pick), ...powers }, subject);
        return run.finish();
      },
    }),
  );
}
