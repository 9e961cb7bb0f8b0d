/** Decides linearizability as a run goes, by keeping every way in which the calls so far could have taken effect. */
import { encodeInOrder, equal } from "../../values/encode.js";
import type { Place } from "../../values/places.js";
import { snapshot } from "../../values/snapshot.js";
import type { Transaction } from "../transaction.js";
import type { ConsistencyClaim } from "./claim.js";
import type { CallEvent } from "./events.js";
import {
  distinctResults,
  effectOf,
  entryOf,
  type ClientCall,
  type Places,
  resultOf,
  type Tester,
  unasked,
  withEntry,
} from "./tester.js";

/** A call has yet to take effect, or it has, with this result. */
type Progress = { readonly call: object } | { readonly result: unknown };

/** One order of the calls, as far as the future can tell. */
interface Way {
  readonly state: unknown;
  readonly open: ReadonlyMap<unknown, Progress>;
  /** How many there are of each call whose client has gone on to another. They may take effect at any time, or never. */
  readonly givenUp: ReadonlyMap<ClientCall, number>;
}

/** A `Set` would merge ways that differ only in an order that is kept. With none left, the history is not linearizable. */
type Ways = ReadonlyMap<Way, true>;

export class LinearizabilityTester implements Tester<Ways> {
  readonly initial: Ways;
  private readonly places: Places;
  private readonly placesOfGivenUp: Places;

  constructor(
    private readonly object: ConsistencyClaim["object"],
    private readonly place: Place,
  ) {
    this.initial = new Map([[{ state: object.init, open: new Map(), givenUp: new Map() }, true]]);
    const state = place.keys.field("state");
    this.places = { state, call: place.keys.field("open").items.field("call") };
    this.placesOfGivenUp = { state, call: place.keys.field("givenUp").keys.field("call") };
  }

  after(ways: Ways, event: CallEvent, transaction: Transaction): Ways {
    const found = new Map<string, Way>();
    const add = (way: Way): void => {
      const stored = snapshot(way, undefined, this.place.keys);
      found.set(encodeInOrder(stored), stored);
    };
    for (const way of ways.keys()) if (isBorneOutBy(way, event)) add(withEvent(way, event));
    // An answer only rules ways out. After a call, the loop also visits what it adds.
    if (event.is === "call") for (const way of found.values()) this.waysOn(way, transaction).forEach(add);
    return new Map(Array.from(found.values(), (way) => [way, true]));
  }

  holds(ways: Ways): boolean {
    return ways.size > 0;
  }

  hasOpenCall(ways: Ways, client: unknown): boolean {
    return [...ways.keys()].some(({ open }) => entryOf(open, client) !== undefined);
  }

  resultsFor(ways: Ways, client: unknown): unknown[] {
    const calls = Array.from(ways.keys(), ({ open }) => entryOf(open, client));
    return distinctResults(calls.flatMap((progress) => (progress && "result" in progress ? [progress.result] : [])));
  }

  /** One more call takes effect. */
  private waysOn({ state, open, givenUp }: Way, transaction: Transaction): Way[] {
    const { object } = this;
    const ways: Way[] = [];
    for (const [client, progress] of open) {
      const effect = "call" in progress && effectOf(object, state, { client, ...progress }, this.places, transaction);
      if (effect) ways.push({ state: effect.state, open: withEntry(open, client, { result: effect.result }), givenUp });
    }
    for (const invocation of givenUp.keys()) {
      const effect = effectOf(object, state, invocation, this.placesOfGivenUp, transaction);
      if (effect) ways.push({ state: effect.state, open, givenUp: withCopies(givenUp, invocation, -1) });
    }
    return ways;
  }
}

function isBorneOutBy({ open }: Way, event: CallEvent): boolean {
  if (event.is === "call") return true;
  const progress = entryOf(open, event.client);
  if (!progress) throw unasked(event);
  return "result" in progress
    ? event.is === "returns" && equal(progress.result, resultOf(event.result))
    : event.is === "fails";
}

function withEvent({ state, open, givenUp }: Way, event: CallEvent): Way {
  const { client } = event;
  if (event.is !== "call") return { state, open: withEntry(open, client, undefined), givenUp };
  const earlier = entryOf(open, client);
  return {
    state,
    open: withEntry(open, client, { call: event.call }),
    givenUp: earlier && "call" in earlier ? withCopies(givenUp, { client, call: earlier.call }, 1) : givenUp,
  };
}

function withCopies(givenUp: Way["givenUp"], invocation: ClientCall, change: number): Way["givenUp"] {
  const key = encodeInOrder(invocation);
  const isSame = ([other]: [ClientCall, number]): boolean => encodeInOrder(other) === key;
  const copies = ([...givenUp].find(isSame)?.[1] ?? 0) + change;
  const others = new Map([...givenUp].filter((entry) => !isSame(entry)));
  return copies > 0 ? others.set(invocation, copies) : others;
}
