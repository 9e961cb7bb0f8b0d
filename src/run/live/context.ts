/** What the set-up of a live node is handed. */
import { expectRoom, MAX_OUTPUTS } from "../../model/action.js";
import type { Typed } from "../../model/cluster/role.js";
import { isSlip } from "../../model/live/calls.js";
import type { LiveIdentity, LiveOutput } from "../../model/live/history.js";
import type { LiveContext, Tracked } from "../../model/live/live.js";
import { blame, SpecError } from "../../model/spec-error.js";
import type { NodeId } from "../../model/step.js";
import { AS_INSERTED } from "../../values/arrangement.js";
import { suggest } from "../../values/nearest.js";
import { snapshot } from "../../values/snapshot.js";
import type { StepChoices } from "./choices.js";
import type { RemoteCalls } from "./remote-calls.js";
import { stage } from "./stage.js";

type Context = LiveContext<Typed, unknown, unknown>;

const MOST_CHOICES = 100;

export const KEEP_IT_INSIDE =
  "Each run that is tried starts the node afresh, so make all that it changes inside live(...), and nothing in a module.";

export interface Actor {
  readonly identity: LiveIdentity;
  readonly calls: RemoteCalls;
  readonly disk: unknown;
  readonly restarts: number;
  readonly outputs: LiveOutput[];
  readonly choices: StepChoices;
  /** Makes sure that a mistake is reported, even if the user's code catches it. */
  noted(mistake: SpecError): SpecError;
}

/** Wraps one of the node's powers. */
function power<Args extends unknown[], Result>(actor: Actor, name: string, use: (...args: Args) => Result) {
  return (...args: Args): Result => {
    if (stage.node && stage.node !== (actor as unknown))
      throw stage.node.refusal(`uses the ${name} of an earlier start of ${actor.identity.self}. ${KEEP_IT_INSIDE}`);
    try {
      return use(...args);
    } catch (thrown) {
      throw actor.noted(blame(`${name} in ${actor.identity.self}`, thrown));
    }
  };
}

function put({ outputs }: Actor, kind: LiveOutput[0], value: unknown, ...address: unknown[]): void {
  expectRoom(outputs, MAX_OUTPUTS, kind);
  outputs.push([kind, snapshot(value, undefined, AS_INSERTED), ...address] as unknown as LiveOutput);
}

export function sender(actor: Actor, name = "a call or reply"): Context["send"] {
  return power(actor, name, (to: NodeId, message: Typed, channel?: string) => put(actor, "send", message, channel, to));
}

export function contextOf(actor: Actor): Context {
  const { self, members } = actor.identity;
  const ids = power(actor, "ids", (role?: string): NodeId[] => {
    if (role === undefined) return Object.values(members).flat();
    if (Object.hasOwn(members, role)) return [...members[role]];
    throw new SpecError(`there is no role "${role}". ${suggest(role, Object.keys(members))}`);
  });
  const choose = <T>(options: Iterable<T>): T => {
    const list = [...options];
    expectRoom(actor.choices.asked, MOST_CHOICES, "choose");
    if (list.length === 0) throw new SpecError("it was given no options.");
    return actor.choices.choose(list);
  };
  return {
    self,
    ids,
    peers: (role) => ids(role).filter((id) => id !== self),
    restarts: actor.restarts,
    get disk() {
      if (actor.disk !== undefined) return actor.disk;
      throw actor.noted(
        new SpecError(`${self} has no disk. Say what it holds at first: live(..., { disk: { ... } }).`),
      );
    },
    send: sender(actor, "send"),
    broadcast: power(actor, "broadcast", (message: Typed, channel?: string) =>
      put(actor, "broadcast", message, channel),
    ),
    emit: power(actor, "emit", (event: unknown) => put(actor, "emit", event)),
    choose: power(actor, "choose", choose),
    track: power(actor, "track", track),
    remote: power(actor, "remote", (id: NodeId) => {
      if (!ids().includes(id)) throw new SpecError(`there is no node "${id}". ${suggest(id, ids())}`);
      return actor.calls.standInFor(id) as never;
    }),
  };
}

function track(promise: PromiseLike<unknown>): Tracked {
  if (typeof promise?.then !== "function") throw new SpecError("it takes a promise, as in track(work()).");
  const tracked: { status: Tracked["status"]; reason?: string } = { status: "pending" };
  promise.then(
    () => void (tracked.status = "fulfilled"),
    (reason: unknown) => {
      Object.assign(tracked, { status: "rejected", reason: String(reason) });
      // A node that a slip stops at once would do nothing wrong, and pass.
      if (isSlip(reason)) throw reason;
    },
  );
  return tracked;
}
