/** The calls that one node makes and serves. */
import { failureWith, type RemoteCall, type RemoteReply, replyTo } from "../../model/live/calls.js";
import type { PendingCall } from "../../model/live/history.js";
import type { LiveDefinition } from "../../model/live/live.js";
import type { Typed } from "../../model/cluster/role.js";
import type { NodeId } from "../../model/step.js";

interface Awaited extends PendingCall {
  readonly number: number;
  resolve(value: unknown): void;
  reject(reason: unknown): void;
}

export interface Caller {
  readonly restarts: number;
  readonly errors: LiveDefinition["errors"];
  send(to: NodeId, message: Typed, channel?: string): void;
  refusal(complaint: string): Error;
}

export class RemoteCalls {
  /** A number is used again if that lets a loop come back to a state, and once no reply can bear it any more. */
  reusesNumbers = false;
  private readonly awaited: Awaited[] = [];
  private readonly taken = new Set<number>();
  private readonly served: PendingCall[] = [];

  constructor(private readonly caller: Caller) {}

  standInFor(to: NodeId): object {
    return answering({}, (method) =>
      // The TypeError would be caught like any failure of the call, and a node that does nothing would pass.
      answering(
        (...args: unknown[]) => this.call(to, method, args),
        (inner) => () => {
          const remedy = `Hand the code an object such as { ${method}: remote("${to}") }.`;
          throw this.caller.refusal(`calls ${to}.${method}.${inner}(), but a stand-in has only methods. ${remedy}`);
        },
      ),
    );
  }

  settle(reply: RemoteReply): void {
    const [awaited] = this.awaited.splice(
      this.awaited.findIndex(({ call }) => call === reply.call),
      1,
    );
    if (this.reusesNumbers) this.taken.delete(awaited.number);
    if ("error" in reply) awaited.reject(this.errorIn(reply));
    else awaited.resolve(reply.value);
  }

  /** Its request may still arrive, and so may its reply, which is then ignored. */
  fail(position: number): void {
    const [{ reject }] = this.awaited.splice(position, 1);
    reject(Object.assign(new Error("read ECONNRESET"), { code: "ECONNRESET" }));
  }

  serve(server: object, request: RemoteCall, from: NodeId, channel: string): void {
    const serving = { call: request.call, to: from, method: request.type };
    this.served.push(serving);
    void new Promise((resolve) => resolve(Reflect.get(server, request.type).apply(server, request.args)))
      .then((value) => ({ value }), failureWith)
      .then((outcome) => {
        this.served.splice(this.served.indexOf(serving), 1);
        this.caller.send(from, replyTo(request, outcome), channel);
      });
  }

  pending(): PendingCall[] {
    return this.awaited.map(({ call, to, method }) => ({ call, to, method }));
  }

  /** What else decides the calls and replies to come. */
  get fingerprint(): unknown {
    return [this.caller.restarts, this.taken, this.served];
  }

  private call(to: NodeId, method: string, args: unknown[]): Promise<unknown> {
    let number = 1;
    while (this.taken.has(number)) number++;
    const call = this.caller.restarts === 0 ? `#${number}` : `#${this.caller.restarts}.${number}`;
    const request: RemoteCall = { type: method, call, args };
    this.caller.send(to, request);
    this.taken.add(number);
    return new Promise((resolve, reject) => this.awaited.push({ call, to, method, number, resolve, reject }));
  }

  /** Without its class, `instanceof` would quietly be false. */
  private errorIn({ method, error, errorClass }: RemoteReply & { error: unknown; errorClass?: string }): unknown {
    if (errorClass === undefined) return error;
    const kind = this.caller.errors?.find(({ name }) => name === errorClass);
    if (kind) return Object.setPrototypeOf(error, kind.prototype);
    throw this.caller.refusal(
      `gets a ${errorClass} from ${method}(). Name that class: live(..., { errors: [${errorClass}] }).`,
    );
  }
}

/** Gives an object every property that it lacks, but for those by which promises and JSON are told. */
function answering(object: object, valueOf: (key: string) => unknown): object {
  const get = (target: object, key: string | symbol): unknown =>
    typeof key === "symbol" || key in target || key === "then" || key === "toJSON"
      ? Reflect.get(target, key)
      : valueOf(key);
  return new Proxy(object, { get });
}

/** Those of an object and of its classes. */
export function methodsOf(server: object): string[] {
  const names = new Set<string>();
  for (let owner = server; owner && owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(owner)))
      if (typeof value === "function" && name !== "constructor") names.add(name);
  }
  return [...names];
}
