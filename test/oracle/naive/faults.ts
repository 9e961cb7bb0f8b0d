import { ClusterStep } from "./cluster-step.js";
import type { ClusterState, Layout } from "./layout.js";
import { type NaiveRule, newStep } from "./semantics.js";
import { text } from "./values.js";

type Rule = NaiveRule<ClusterState>;

interface Fault {
  readonly kind: string;
  readonly node?: string;
  readonly subject?: unknown;
  isPossible(state: ClusterState): boolean;
  /** Changes the step's state, or returns false if these picks lead to no step. */
  strike(run: ClusterStep): boolean | void;
}

export function faultRules(layout: Layout): Rule[] {
  const rule = (optional: boolean, fair, { kind, node, subject, isPossible, strike }: Fault): Rule => ({
    action: kind,
    isFault: true,
    optional,
    fair,
    member: optional ? undefined : { name: kind, node },
    run(state, pick) {
      if (!isPossible(state)) return undefined;
      const run = new ClusterStep(layout, state, newStep(kind, kind, node, subject), pick);
      return strike(run) === false ? undefined : run.finish();
    },
  });
  const damage = (options, fault: Fault) =>
    layout.budgets.limit(`fault ${options.name}`, options.budget, rule(true, undefined, fault));
  const repair = (options, fault: Fault) => rule(false, options.fair, fault);

  const onLinks = (options, kind: string, strike: (run: ClusterStep, link: number) => boolean) =>
    layout.links.flatMap((subject, link) => {
      if (options.links?.(subject) === false) return [];
      const isPossible = (state: ClusterState) => state.queues[link].length > 0;
      return [damage(options, { kind, subject, isPossible, strike: (run) => strike(run, link) })];
    });
  const nodesOf = ({ nodes }) =>
    layout.everyone.filter((id) => nodes?.some((name) => name === id || name === layout.roleName(id)) ?? true);

  const lose = (options, run: ClusterStep, link: number) => {
    const queue = run.state.queues[link];
    const positions = layout.order === "fifo" ? [...queue.keys()] : layout.copiesIn(queue).map(([first]) => first);
    const allowed = positions.filter((at) => options.messages?.(queue[at].message) ?? true);
    return allowed.length > 0 && run.remove(link, [allowed[run.pick(allowed.length)]]) > 0;
  };
  const crash = (options, node: string, health: string) =>
    damage(options, {
      kind: "crash",
      node,
      subject: health,
      isPossible: (state) => state.health[node] === "up",
      strike: (run) => run.crash(node, health, options.inFlight),
    });
  const restart = (options, node: string) =>
    repair(options, {
      kind: "restart",
      node,
      isPossible: (state) => state.health[node] === "restarting",
      strike(run) {
        run.state.health[node] = "up";
        if (layout.role(node).recover) run.call(node, layout.role(node).recover);
      },
    });
  const partition = (options, sides) =>
    damage(options, {
      kind: "partition",
      subject: sides,
      isPossible: (state) => state.sides === null,
      strike(run) {
        run.state.sides = sides;
        layout.links.forEach(({ from, to }, link) => {
          if (!layout.connected(run.state, from, to)) run.disturb(link, options.inFlight ?? "any");
        });
      },
    });
  const heal = (options) =>
    repair(options, {
      kind: "heal",
      isPossible: (state) => state.sides !== null,
      strike(run) {
        run.step.subject = run.state.sides;
        run.state.sides = null;
      },
    });

  const rulesOf = {
    losses: (options) => onLinks(options, "lose", (run, link) => lose(options, run, link)),
    resets: (options) => onLinks(options, "reset", (run, link) => run.disturb(link, "any") > 0),
    crashes: (options) => nodesOf(options).map((node) => crash(options, node, "stopped")),
    restarts: (options) =>
      nodesOf(options).flatMap((node) => [crash(options, node, "restarting"), restart(options, node)]),
    partitions: (options) => [
      ...splits(layout.everyone, options.sides).map((sides) => partition(options, sides)),
      ...(options.heals === false ? [] : [heal(options)]),
    ],
  };
  return Object.entries(layout.plan.faults ?? {}).flatMap(([name, given]) =>
    given ? rulesOf[name](typeof given === "number" ? { name, budget: given } : { name, ...given }) : [],
  );
}

function splits(ids: string[], listed?: string[][]) {
  const subsets = () => ids.reduce<string[][]>((found, id) => found.flatMap((set) => [set, [...set, id]]), [[]]);
  const sides = listed ?? subsets().filter((side) => side.length > 0 && side.length < ids.length);
  const halves = (side) => new Set([new Set(side), new Set(ids.filter((id) => !side.includes(id)))]);
  return [...new Map(sides.map(halves).map((split) => [text(split), split])).values()];
}
