/** Follows a route of the real explorer through the naive graph, and checks that it shows what it claims to. */
import assert from "node:assert/strict";
import { lookUp, type Route, START, take } from "../../src/model/concrete.js";
import { LIVENESS, type NaiveResult } from "./naive/explore.js";
import type { Arrival } from "./naive/graph.js";
import { casesIn, isDeadlocked, isLost } from "./naive/progress.js";
import { text } from "./naive/values.js";
import { fairnesses, keepsOrder, lowered, restsButForOrder } from "./order.js";

const STEP_PARTS = ["kind", "name", "node", "subject", "delivered", "sent", "events", "chosen"];

/** One handler's messages may go out in the order of a collection, which the real explorer need not have kept. */
const stepText = (step) =>
  text(STEP_PARTS.map((part) => (part === "sent" ? step.sent.map((it) => text(it)).sort() : step[part])));

/** The runs of the naive explorer that a route could be. They differ only in insertion order. */
export function follow(model, naive: NaiveResult, route: Route): Arrival[][] {
  const { graph } = naive;
  const system = lowered(model);
  const pictureText = (picture) => textOfPicture(picture, (model.plan?.network?.order ?? "fifo") === "fifo");
  let taken = take(system, [], { rule: START, choices: route.start });
  const matching = (arrivals: Arrival[]) => {
    const [step, picture] = [stepText(taken.step), pictureText(system.picture(lookUp(taken.state)))];
    const found = arrivals.filter(
      ({ to, transition }) =>
        (!transition || stepText(transition()) === step) && pictureText(graph.semantics.picture(to.state)) === picture,
    );
    return found.filter((one, at) => at === found.findIndex(({ to, rule }) => to === one.to && rule === one.rule));
  };
  let runs = matching(graph.starts()).map((start) => [start]);
  assert.ok(runs.length > 0, "a route starts in an initial state");
  route.moves.forEach((move, at) => {
    taken = take(system, taken.state, move);
    assert.ok(taken.step && !taken.error, `step ${at + 1} of a route replays`);
    runs = runs.flatMap((run) => matching(graph.stepsFrom(run.at(-1).to)).map((arrival) => [...run, arrival]));
    assert.ok(runs.length > 0, `step ${at + 1} of a route is a step of the naive explorer`);
  });
  return runs;
}

/** Only a queue has an order. Each explorer lists the messages of any other link as suits it. */
function textOfPicture({ partition, inFlight, ...rest }, hasQueues: boolean): string {
  const messages = inFlight.map((envelope) => text(envelope));
  return text([
    { paused: undefined, ...rest },
    hasQueues ? messages : messages.sort(),
    new Set(partition?.map((side) => new Set(side))),
  ]);
}

export function checkCounterexample(model, naive: NaiveResult, name: string, route: Route): void {
  const breaking = follow(model, naive, route).filter((run) => breaks(naive, name, run, route.loopFrom));
  assert.ok(breaking.length > 0, `the route of ${name} breaks it`);
  if (!LIVENESS.includes(naive.model.declared.properties[name].kind)) return;

  assert.notEqual(route.loopFrom, undefined, `the route of ${name} has a loop`);
  const isFairLoop = (loop: Arrival[]) => {
    const visited = loop.map(({ to }) => to);
    const isFair = (fairness) => {
      const isTaken = (rule) =>
        loop.some((it, at) => at > 0 && it.rule === rule && fairness.isChange(visited[at - 1], it.to));
      return fairness.starved(visited, isTaken).length === 0;
    };
    const isClosed = naive.contentsOf(visited[0]) === naive.contentsOf(visited.at(-1));
    return isClosed && fairnesses(naive, keepsOrder(model)).some(isFair);
  };
  assert.ok(
    breaking.some((run) => isFairLoop(run.slice(route.loopFrom))),
    `the route of ${name} ends in a fair loop`,
  );
}

function breaks(naive: NaiveResult, name: string, run: readonly Arrival[], loopFrom?: number): boolean {
  const { semantics } = naive.graph;
  const property = naive.model.declared.properties[name];
  const { kind, ofStates, ofStart } = property;
  const last = run.at(-1);
  if (ofStart && run.length === 1) return !ofStart.predicates[0](semantics.world(last.to.state));
  // The step into a loop is no part of it, and the state after that step is.
  const loop = run.slice(ofStates ? loopFrom : loopFrom + 1);
  return casesIn(property).some(([first, second = first]) => {
    const meets = (predicate, { to, transition }: Arrival) =>
      ofStates ? predicate(semantics.world(to.state)) : transition !== undefined && predicate(transition());
    const fails = (arrival: Arrival) => !meets(second, arrival);
    return {
      always: () => fails(last),
      everyStep: () => last.transition !== undefined && fails(last),
      atQuiescence: () => fails(last) && restsButForOrder(naive)(last.to),
      noDeadlock: () => fails(last) && isDeadlocked(last.to, fairnesses(naive, false)[0].isChange),
      alwaysPossible: () => isLost(last.to, (to) => !fails({ to })),
      eventually: () => run.every(fails),
      leadsTo: () => loop.every(fails) && run.some((it, at) => meets(first, it) && run.slice(at).every(fails)),
      alwaysEventually: () => loop.every(fails),
      eventuallyAlways: () => loop.some(fails),
    }[kind]();
  });
}
