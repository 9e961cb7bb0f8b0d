/** One live node as the handlers of a plain role: each hands its code one more input, and does what that did. */
import { type Json, toJson } from "../../values/json.js";
import { suggest } from "../../values/nearest.js";
import type { NodeContext, Typed } from "../cluster/role.js";
import type { NodeState } from "../cluster/topology.js";
import { SpecError } from "../spec-error.js";
import { isRemoteCall } from "./calls.js";
import type {
  History,
  Input,
  LiveIdentity,
  LiveOutput,
  Replayer,
  Response,
  LiveStanding,
  Stimulus,
  Surface,
} from "./history.js";
import type { LiveDefinition } from "./live.js";
import { Fingerprints, type Memory, WHOLE_HISTORY } from "./memory.js";
import { passOnTimers, type TimerOwner } from "./timers.js";

/** The fields that properties and traces do not see. The second survives a crash. */
export const PAST = "(history)";
export const LIFE = "(restarts)";

/** With no bound and no fingerprint, a node that gets this far is taken to go on for ever. */
const MOST_INPUTS = 200;
const MOST_RESPONSES = 2 ** 17;

type Context = NodeContext<Typed, unknown>;
type Life = readonly [restarts: number, clock: number];

export interface LiveSurroundings {
  readonly replayer: Replayer;
  /** Whether the clock must go on from where it was after a restart. */
  readonly canRestart: boolean;
  methodsOf(id: string): readonly string[] | undefined;
}

export function inputBound(role: string, maxInputs: number): string {
  return `at most ${maxInputs} input${maxInputs === 1 ? "" : "s"} to each ${role}`;
}

export class LiveHandlers implements TimerOwner {
  readonly surface: Surface;
  private readonly responses = new Map<string, Response>();
  private readonly memory: Memory;
  private readonly first: Response;

  constructor(
    readonly identity: LiveIdentity,
    private readonly definition: LiveDefinition,
    private readonly surroundings: LiveSurroundings,
  ) {
    this.first = this.responseTo([
      { kind: "start", restarts: 0, clock: 0, disk: toJson(definition.disk), choices: [] },
    ]);
    this.surface = this.first.surface as Surface;
    const { hasFingerprint } = this.surface;
    this.memory = hasFingerprint ? new Fingerprints(identity.self, this.responseTo, definition.setUp) : WHOLE_HISTORY;
  }

  /** Also the state while it is down, but for the disk. */
  initialState(): NodeState {
    return {
      ...this.visibleState({ ...this.first.standing, disk: this.definition.disk, uncaught: undefined }),
      [PAST]: null,
      [LIFE]: [-1, 0],
    };
  }

  standingOf(me: Readonly<NodeState>): LiveStanding {
    return this.responseTo(this.memory.historyOf(me[PAST])).standing;
  }

  timersOf(me: Readonly<NodeState>): LiveStanding["timers"] {
    return this.standingOf(me).timers;
  }

  fire(me: NodeState, at: number, context: Context): void {
    this.take(me, { kind: "timer", at }, context);
  }

  start(me: NodeState, context: Context): void {
    const [restarts, clock] = me[LIFE] as Life;
    me[LIFE] = [restarts + 1, clock];
    this.take(me, { kind: "start", restarts: restarts + 1, clock, disk: toJson(me.disk) }, context);
  }

  take(me: NodeState, stimulus: Stimulus, context: Context): void {
    const stored = stimulus.kind === "start" ? undefined : me[PAST];
    const past = stored === undefined ? [] : this.memory.historyOf(stored);
    const timers = stored === undefined ? [] : this.timersOf(me);
    this.enforceBound(past, context);
    const choices: Json[] = [];
    const input: Input = { ...stimulus, choices };
    let response: Response;
    while ((response = this.responseTo([...past, input])).asked.length > choices.length)
      choices.push(toJson(context.choose(response.asked[choices.length])));
    if (response.surface) this.expectSurface(response.surface);

    const visible = this.visibleState(response.standing);
    for (const field of Object.keys(me)) if (!(field in visible) && field !== PAST && field !== LIFE) delete me[field];
    Object.assign(me, visible, { [PAST]: this.memory.after(stored, input) });
    if (response.clock !== undefined && this.surroundings.canRestart)
      me[LIFE] = [(me[LIFE] as Life)[0], response.clock];
    for (const output of response.outputs) this.perform(output, context);
    if (this.identity.isTimed)
      passOnTimers(input.kind === "timer" ? timers.toSpliced(input.at, 1) : timers, response, context);
  }

  expectSurface(surface: Surface): void {
    if (JSON.stringify(surface) === JSON.stringify(this.surface)) return;
    throw new SpecError(
      `the nodes of "${this.identity.role}" differ in their handlers, actions, served methods or fingerprint. ` +
        "Return the same ones every time, or make two roles.",
      { code: this.definition.setUp },
    );
  }

  private readonly responseTo = (history: History): Response => {
    const key = JSON.stringify(history);
    let response = this.responses.get(key);
    if (response) return response;
    response = this.surroundings.replayer(this.identity, JSON.parse(key));
    if (this.responses.size === MOST_RESPONSES) this.responses.clear();
    this.responses.set(key, response);
    return response;
  };

  private visibleState({ view, disk, uncaught }: LiveStanding): NodeState {
    return { ...view, ...(disk !== undefined && { disk }), ...(uncaught !== undefined && { uncaught }) };
  }

  private enforceBound(past: History, { cut }: Context): void {
    const { maxInputs, setUp } = this.definition;
    const { role, self } = this.identity;
    if (maxInputs !== undefined && past.length > maxInputs) cut(inputBound(role, maxInputs));
    if (maxInputs !== undefined || this.surface.hasFingerprint || past.length <= MOST_INPUTS) return;
    throw new SpecError(
      `${self} has taken ${MOST_INPUTS} inputs. Its state is its history, so a loop never comes back to a state. ` +
        "Give live(...) a bound, such as { maxInputs: 12 }, or return a fingerprint.",
      { code: setUp },
    );
  }

  private perform(output: LiveOutput, context: Context): void {
    if (output[0] === "emit") return context.emit(output[1]);
    if (output[0] === "broadcast") return context.broadcast(output[1], output[2]);
    const [, message, channel, to] = output;
    const methods = isRemoteCall(message) ? this.surroundings.methodsOf(to) : undefined;
    if (methods?.includes(message.type) === false) {
      const cause = `it called ${to}.${message.type}(), which ${to} does not have`;
      throw new SpecError(`${cause}. ${suggest(message.type, methods)}`, { code: this.definition.setUp });
    }
    context.send(to, message, channel);
  }
}
