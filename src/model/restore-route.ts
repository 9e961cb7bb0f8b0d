/** Retells a run of a search that dropped obsolete messages as a run of the model in which every message stays. */
import { encodeInOrder, equal } from "../values/encode.js";
import { sameItems } from "../values/plain.js";
import { lookUp, type Move, type Route, START, type State, type Successor, successorsBy, take } from "./concrete.js";
import { choicesOf, execute } from "./execute.js";
import type { PropertyKind } from "./properties.js";
import { isWayOn } from "./standstill.js";
import type { Envelope, Link } from "./step.js";
import type { Dropping, System } from "./system.js";

/** Each obsolete message doubles the ways in which a fault can strike. Past this many, they are delivered first. */
const MOST_WAYS = 1000;

const linkOf = ({ from, to, channel }: Link): string => encodeInOrder([from, to, channel]);

/** What is left of the envelopes when one copy of each of the others is taken out. */
function without(envelopes: readonly Envelope[], others: readonly Envelope[]): Envelope[] {
  const keys = others.map(encodeInOrder);
  return envelopes.filter((envelope) => {
    const at = keys.indexOf(encodeInOrder(envelope));
    return at < 0 || keys.splice(at, 1).length === 0;
  });
}

/** Whether there is no way on at the end of a route, not even one that changes nothing. */
export function endsWithNoStep(system: System, { start, moves }: Route, kind: PropertyKind): boolean {
  const end = [{ rule: START, choices: start }, ...moves].reduce<State>(
    (state, move) => take(system, state, move).state,
    [],
  );
  return system.rules.every((rule, index) => !isWayOn(kind, rule) || successorsBy(system, end, index).length === 0);
}

/**
 * An obsolete message is delivered only when it is in the way, or at the end of a route that must be `drained`. A last
 * move that fails is left out. Undefined if `whole` cannot take the steps.
 */
export function restoreRoute(
  reduced: System,
  dropping: Dropping,
  whole: System,
  route: Route,
  drained: boolean,
): Route | undefined {
  const retelling = new Retelling(reduced, dropping, whole);
  let state: State = [];
  for (const move of [{ rule: START, choices: route.start }, ...route.moves]) {
    const taken = take(reduced, state, move);
    if (!taken.step) break;
    while (!retelling.follow(taken)) if (!retelling.deliverOne(taken)) return undefined;
    state = taken.state;
  }
  while (drained && retelling.deliverOne());
  const [start, ...moves] = retelling.moves;
  return start && { start: start.choices, moves };
}

class Retelling {
  readonly moves: Move[] = [];
  private state: State = [];
  /** The messages in flight that the search has too, and those that it has dropped. */
  private live: readonly Envelope[] = [];
  private obsolete: readonly Envelope[] = [];

  constructor(
    private readonly reduced: System,
    private readonly dropping: Dropping,
    private readonly whole: System,
  ) {}

  /** Takes the same step, if that leads to the same state but for obsolete messages. */
  follow({ move: { rule }, state, step, transaction }: Successor): boolean {
    const { whole, dropping } = this;
    const { inFlight: live, ...wanted } = this.reduced.picture(lookUp(state));
    const obsolete = [...this.obsolete, ...dropping.droppedIn(transaction)];
    let waysLeft = this.obsolete.length === 0 || dropping.keepsDelivered ? Infinity : MOST_WAYS;
    for (const way of execute(whole, rule === START ? whole.start : whole.rules[rule], lookUp(this.state))) {
      if (waysLeft-- === 0) break;
      if (!way.step || !sameItems(way.transaction.marks, transaction.marks)) continue;
      // A monitor follows the events, and no picture shows it.
      if (!equal(way.step.events, step?.events)) continue;
      const next = take(whole, this.state, { rule, choices: choicesOf(way) });
      const { inFlight, ...rest } = whole.picture(lookUp(next.state));
      const surplus = without(inFlight, live);
      if (
        encodeInOrder(rest) !== encodeInOrder(wanted) ||
        without(surplus, obsolete).length > 0 ||
        !this.contains(inFlight, live)
      )
        continue;
      this.advance(next, live, surplus);
      return true;
    }
    return false;
  }

  /** Delivers an obsolete message, if that changes anything, and by preference from a link that the next step needs. */
  deliverOne(blocked?: Successor): boolean {
    const { whole, live, obsolete } = this;
    const needed = [blocked?.step?.delivered ?? [], blocked?.step?.sent ?? []].flat().map(linkOf);
    const deliveries = whole.rules
      .flatMap(({ kind }, rule) => (kind === "deliver" ? successorsBy(whole, this.state, rule) : []))
      .flatMap((next) => {
        const delivered = next.step && whole.shown(next.step).delivered;
        if (!delivered || without([delivered], obsolete).length > 0) return [];
        const { inFlight } = whole.picture(lookUp(next.state));
        const left = without(inFlight, live);
        const isOfUse = encodeInOrder(left) !== encodeInOrder(obsolete) && this.contains(inFlight, live);
        return isOfUse ? { next, left, link: linkOf(delivered) } : [];
      });
    const chosen = needed.flatMap((link) => deliveries.filter((one) => one.link === link)).at(0) ?? deliveries.at(0);
    if (chosen) this.advance(chosen.next, live, chosen.left);
    return chosen !== undefined;
  }

  /** Whether the live messages are all in flight, and on queues in the same order. */
  private contains(inFlight: readonly Envelope[], live: readonly Envelope[]): boolean {
    if (!this.dropping.isOrdered) return without(live, inFlight).length === 0;
    const keys = inFlight.map(encodeInOrder);
    let passed = 0;
    return live.every((envelope) => (passed = keys.indexOf(encodeInOrder(envelope), passed) + 1) > 0);
  }

  private advance({ move, state }: Successor, live: readonly Envelope[], obsolete: readonly Envelope[]): void {
    this.moves.push(move);
    this.state = state;
    this.live = live;
    this.obsolete = obsolete;
  }
}
