/** What only V8 knows: the variables that a function closes over, private fields, and where code came from. */
import assert from "node:assert/strict";
import { type Debugger, type Runtime, Session } from "node:inspector";
import { runInThisContext } from "node:vm";

export interface Scope {
  /** Such as "Module" or "Closure (model)". */
  readonly description: string;
  /** A copy of the variables as they were when it was asked for. */
  readonly object: object;
}

export interface Internals {
  /** Innermost first, without the global object. */
  readonly scopes: readonly Scope[];
  readonly scriptId?: string;
  /** What a bound function or a proxy stands for. */
  readonly target?: unknown;
  readonly boundThis?: unknown;
  /** A bound function's arguments, or a proxy's handler. */
  readonly extras?: unknown;
}

interface Properties extends Runtime.GetPropertiesReturnType {
  readonly privateProperties?: Runtime.InternalPropertyDescriptor[];
}

export type Script = Pick<Debugger.ScriptParsedEventDataType, "scriptId" | "url" | "hash">;

const objectGroup = "everyrun";
/** Values pass to and from the inspector through this. */
const hatch: { value?: unknown } = {};
let connection: { session: Session; objectId?: string } | undefined;

export function internalsOf(value: object): Internals {
  return inspecting(value, ({ internalProperties = [] }) => {
    const named = (...names: string[]): Runtime.RemoteObject | undefined =>
      internalProperties.find(({ name }) => names.includes(name.slice(2, -2)))?.value;
    const scopes = Array.from((fetch(named("Scopes")) ?? []) as Scope[]);
    return {
      scopes: scopes.filter(({ description }) => description !== "Global"),
      scriptId: named("FunctionLocation")?.value?.scriptId,
      target: fetch(named("TargetFunction", "Target")),
      boundThis: fetch(named("BoundThis")),
      extras: fetch(named("BoundArgs", "Handler")),
    };
  });
}

export function privateField(owner: object, key: string): unknown {
  return inspecting(owner, ({ privateProperties }) =>
    fetch(privateProperties?.find(({ name }) => name === key)?.value),
  );
}

/** Lists every script of this thread, which takes tens of milliseconds. */
export function withScripts<Result>(use: (scripts: Script[], textOf: (script: Script) => string) => Result): Result {
  const scripts: Script[] = [];
  const session = new Session();
  session.connect();
  try {
    session.on("Debugger.scriptParsed", ({ params }) => scripts.push(params));
    ask(session, "Debugger.enable", {});
    const textOf = ({ scriptId }: Script): string =>
      ask<Debugger.GetScriptSourceReturnType>(session, "Debugger.getScriptSource", { scriptId }).scriptSource;
    return use(scripts, textOf);
  } finally {
    session.disconnect();
  }
}

function inspecting<Result>(value: object, use: (properties: Properties) => Result): Result {
  const { session } = (connection ??= connect());
  hatch.value = value;
  try {
    const { objectId } = callOnHatch("function () { return this.value }");
    return use(ask(session, "Runtime.getProperties", { objectId, ownProperties: true }));
  } finally {
    hatch.value = undefined;
    ask(session, "Runtime.releaseObjectGroup", { objectGroup });
  }
}

function fetch(remote: Runtime.RemoteObject | undefined): unknown {
  if (!remote) return undefined;
  const { objectId, value, unserializableValue } = remote;
  callOnHatch("function (value) { this.value = value }", objectId ? { objectId } : { value, unserializableValue });
  return hatch.value;
}

function callOnHatch(functionDeclaration: string, ...values: Runtime.CallArgument[]): Runtime.RemoteObject {
  assert.ok(connection);
  const { session, objectId } = connection;
  const call = { objectId, objectGroup, functionDeclaration, arguments: values };
  return ask<Runtime.CallFunctionOnReturnType>(session, "Runtime.callFunctionOn", call).result;
}

function connect(): NonNullable<typeof connection> {
  const session = new Session();
  session.connect();
  // A test runner may have given this module another global object than the one that the inspector sees.
  const global = Object.assign(runInThisContext("globalThis"), { everyrunHatch: hatch });
  const { result } = ask<Runtime.EvaluateReturnType>(session, "Runtime.evaluate", { expression: "everyrunHatch" });
  delete global.everyrunHatch;
  return { session, objectId: result.objectId };
}

/** A session with its own thread answers at once. */
function ask<Answer>(session: Session, method: string, params: object): Answer {
  let reply: { error: Error | null; answer: unknown } | undefined;
  session.post(method, params, (error, answer) => (reply = { error, answer }));
  assert.ok(reply);
  assert.ifError(reply.error);
  return reply.answer as Answer;
}
