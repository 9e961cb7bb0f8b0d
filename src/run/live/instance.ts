/** One life of one live node: the user's objects, and the virtual platform under them. */
import { inspect } from "node:util";
import { parseStack } from "error-stack-parser-es/lite";
import type { Typed } from "../../model/cluster/role.js";
import { isRemoteCall, isRemoteReply } from "../../model/live/calls.js";
import type { Input, LiveIdentity, Response, LiveStanding, Surface } from "../../model/live/history.js";
import type { LiveDefinition, LiveNode } from "../../model/live/live.js";
import { blame, expectBoolean, expectSynchronous, SpecError } from "../../model/spec-error.js";
import { AS_INSERTED } from "../../values/arrangement.js";
import { fromJson } from "../../values/json.js";
import { outlineHash } from "../../values/outline-hash.js";
import { fractions } from "../../values/scramble.js";
import { snapshot } from "../../values/snapshot.js";
import { StepChoices } from "./choices.js";
import { type Actor, contextOf, sender } from "./context.js";
import type { Printed } from "./protocol.js";
import { RemoteCalls } from "./remote-calls.js";
import { siteAmong } from "./site.js";
import type { Performer } from "./stage.js";
import { surfaceOf } from "./surface.js";
import { TimerQueue } from "./timer-queue.js";

type Start = Extract<Input, { kind: "start" }>;

const RESERVED_FIELDS = ["disk", "uncaught"];

export class Instance implements Performer, Actor {
  readonly timers: TimerQueue;
  readonly calls: RemoteCalls;
  readonly random: () => number;
  readonly disk: unknown;
  readonly restarts: number;
  printed: Printed[] = [];
  outputs: Actor["outputs"] = [];
  choices = new StepChoices([]);
  hasReadClock = false;
  private node: LiveNode<object, Typed> = {};
  private surface: Surface | undefined;
  private view: LiveStanding["view"] = {};
  private uncaught: string | undefined;
  private mistake: SpecError | undefined;
  private hasTimePassed = false;

  constructor(
    readonly identity: LiveIdentity,
    private readonly definition: LiveDefinition,
    { restarts, clock, disk }: Start,
  ) {
    this.restarts = restarts;
    this.disk = fromJson(disk);
    this.timers = new TimerQueue(clock);
    this.random = fractions(outlineHash([identity.self, restarts], () => undefined));
    this.calls = new RemoteCalls({ restarts, errors: definition.errors, send: sender(this), refusal: this.refusal });
  }

  readonly refusal = (complaint: string): SpecError => this.noted(new SpecError(`${this.identity.self} ${complaint}`));

  noted(mistake: SpecError): SpecError {
    return (this.mistake ??= mistake);
  }

  readClock(): number {
    const { elapsed } = this.definition;
    if (elapsed && !this.hasTimePassed) {
      const labels = elapsed.map((milliseconds) => `${milliseconds} ms later`);
      this.timers.now += elapsed[labels.length > 1 ? labels.indexOf(this.choices.choose(labels)) : 0];
    }
    this.hasReadClock = this.hasTimePassed = true;
    return this.timers.now;
  }

  dieOf(thrown: unknown): void {
    const site = thrown instanceof Error ? siteAmong(parseStack(thrown.stack ?? "")) : undefined;
    this.uncaught ??= (thrown instanceof Error ? String(thrown) : inspect(thrown)) + (site ? `, from ${site}` : "");
  }

  /** Runs as much of the input as is synchronous. */
  begin(input: Input): void {
    [this.outputs, this.printed, this.hasTimePassed] = [[], [], false];
    this.choices = new StepChoices(input.choices);
    this.timers.beginStep(input.kind !== "start" && input.kind !== "timer");
    try {
      this.dispatch(input);
    } catch (thrown) {
      if (input.kind === "start" && input.restarts === 0)
        this.noted(blame(`the set-up of ${this.identity.self}`, thrown));
      this.dieOf(thrown);
    }
  }

  /** Once its promises have run. Throws if the code cannot be checked. */
  end(input: Input): Response {
    const started = this.identity.isTimed ? this.timers.assignKeys() : undefined;
    const standing = this.mistake ? undefined : this.standing();
    if (this.mistake || !standing) throw this.mistake;
    const clock = this.definition.elapsed && this.timers.now;
    return {
      outputs: this.outputs,
      asked: this.choices.asked,
      standing,
      started,
      clock,
      surface: input.kind === "start" ? this.surface : undefined,
    };
  }

  private dispatch(input: Input): unknown {
    if (input.kind === "start") return this.setUp();
    if (input.kind === "action") return this.node.actions?.[input.name].run();
    if (input.kind !== "message")
      return input.kind === "timer" ? this.timers.fire(input.at) : this.calls.fail(input.at);
    const { from, channel } = input;
    const message = fromJson(input.message) as Typed;
    const { type } = message;
    const { on = {}, serve } = this.node;
    if (isRemoteReply(message)) return this.calls.settle(message);
    if (serve && isRemoteCall(message) && this.surface?.serves.includes(type))
      return this.calls.serve(serve, message, from, channel);
    if (!Object.hasOwn(on, type))
      throw this.refusal(`serves ${type}(), but got a message of that type that is no call.`);
    return on[type]?.(message, { from, channel });
  }

  private setUp(): void {
    const node = this.definition.setUp(contextOf(this)) ?? {};
    this.surface = this.attempt("the set-up", () => surfaceOf(node));
    this.node = node;
    this.calls.reusesNumbers = node.fingerprint !== undefined && !this.identity.repliesRepeat;
  }

  private standing(): LiveStanding {
    const { node, timers, calls, uncaught } = this;
    const disk = this.attempt("the disk", () => snapshot(this.disk, undefined, AS_INSERTED));
    timers.endStep();
    // What a dying node leaves behind may be in any state.
    if (uncaught !== undefined)
      return { view: this.view, disk, uncaught, timers: [], calls: [], enabled: [], fingerprint: [] };
    this.view = this.attempt("the view", () => viewOf(node));
    const enabled = Object.entries(node.actions ?? {}).flatMap(([name, action]) =>
      this.attempt(`the guard of ${name}`, () => !action.when || expectBoolean(action.when(), "it")) ? name : [],
    );
    const own = this.attempt("the fingerprint", () => snapshot(node.fingerprint?.()));
    const fingerprint = node.fingerprint && [own, timers.fingerprint, calls.fingerprint];
    return { view: this.view, disk, uncaught, timers: timers.pending(), calls: calls.pending(), enabled, fingerprint };
  }

  private attempt<Result>(what: string, work: () => Result): Result {
    try {
      return work();
    } catch (thrown) {
      throw this.noted(blame(`${what} of ${this.identity.self}`, thrown));
    }
  }
}

function viewOf(node: LiveNode<object, Typed>): LiveStanding["view"] {
  const view: unknown = node.view ? node.view() : {};
  expectSynchronous(view, "it");
  if (Object(view) !== view || Object.getPrototypeOf(view) !== Object.prototype)
    throw new SpecError("it must return a plain object, such as { status }.");
  const reserved = RESERVED_FIELDS.find((field) => Object.hasOwn(view as object, field));
  if (reserved) throw new SpecError(`it has a field "${reserved}", which the checker fills in. Rename it.`);
  return snapshot(view as LiveStanding["view"], undefined, AS_INSERTED);
}
