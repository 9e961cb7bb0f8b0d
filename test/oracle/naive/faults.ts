import { ClusterStep } from "./cluster-step.js";
import type { ClusterState, Layout } from "./layout.js";
import { budgeted, type NaiveRule, newStep } from "./semantics.js";
import { frozen } from "./values.js";

type Rule = NaiveRule<ClusterState>;

export function faultRules(layout: Layout): Rule[] {
  /** `strike` changes the step's state, or returns false if it cannot happen. */
  const rule = (kind: string, about, options, strike: (run: ClusterStep) => boolean): Rule => ({
    action: kind,
    isFault: true,
    ...options,
    run(state, pick) {
      const run = new ClusterStep(layout, state, newStep(kind, kind, about), pick);
      return strike(run) ? run.finish() : undefined;
    },
  });
  const strikes = (fault, kind: string, about, strike: (run: ClusterStep) => boolean): Rule =>
    budgeted(`fault ${fault.name}`, fault.budget, rule(kind, about, { optional: true }, strike));

  const linksOf = (fault) => layout.links.filter((link) => fault.links?.(link) ?? true);
  const nodesOf = (fault) =>
    layout.ids().filter((id) => fault.nodes?.some((name) => name === id || name === layout.roleName(id)) ?? true);

  const loss = (fault, link) =>
    strikes(fault, "lose", { subject: link }, (run) => {
      const options =
        layout.order === "fifo" ? layout.on(run.state, link) : layout.copiesOn(run.state, link).map(([one]) => one);
      const allowed = options.filter(({ message }) => fault.messages?.(message) ?? true);
      return allowed.length > 0 && run.remove([allowed[run.pick(allowed.length)]]) > 0;
    });
  const reset = (fault, link) => strikes(fault, "reset", { subject: link }, (run) => run.disturb(link, "any") > 0);
  const crash = (fault, node, health) =>
    strikes(fault, "crash", { node, subject: health }, (run) => {
      if (run.state.down[node]) return false;
      run.crash(node, health, fault.inFlight);
      return true;
    });
  const restart = (fault, node) =>
    rule("restart", { node }, { fair: fault.fair }, (run) => {
      if (run.state.down[node] !== "restarting") return false;
      delete run.state.down[node];
      if (layout.role(node).recover) run.call(node, layout.role(node).recover);
      return true;
    });
  const partition = (fault, sides) =>
    strikes(fault, "partition", { subject: sides }, (run) => {
      if (run.state.sides) return false;
      run.state.sides = sides;
      for (const link of layout.links) {
        if (!layout.connected(run.state, link.from, link.to)) run.disturb(link, fault.inFlight ?? "any");
      }
      return true;
    });
  const heal = (fault) =>
    rule("heal", {}, { fair: fault.fair }, (run) => {
      run.step.subject = run.state.sides;
      run.state.sides = null;
      return run.step.subject !== null;
    });

  const rulesOf = {
    losses: (fault) => linksOf(fault).map((link) => loss(fault, link)),
    resets: (fault) => linksOf(fault).map((link) => reset(fault, link)),
    crashes: (fault) => nodesOf(fault).map((node) => crash(fault, node, "stopped")),
    restarts: (fault) => nodesOf(fault).flatMap((node) => [crash(fault, node, "restarting"), restart(fault, node)]),
    partitions: (fault) => [
      ...splits(layout.ids(), fault.sides).map((sides) => partition(fault, sides)),
      ...(fault.heals === false ? [] : [heal(fault)]),
    ],
  };
  return Object.entries(layout.plan.faults ?? {}).flatMap(([name, fault]) =>
    fault ? rulesOf[name](typeof fault === "number" ? { name, budget: fault } : { name, ...fault }) : [],
  );
}

function splits(ids: string[], listed?: string[][]) {
  const subsets = () => ids.reduce<string[][]>((found, id) => found.flatMap((set) => [set, [...set, id]]), [[]]);
  const sides = listed ?? subsets().filter((side) => side.length > 0 && side.length < ids.length);
  const halves = (side) => new Set([new Set(side), new Set(ids.filter((id) => !side.includes(id)))]);
  return [...frozen(new Set(sides.map(halves)))];
}
