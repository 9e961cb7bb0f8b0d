/** A store, a queue or a lock server, as plain data with atomic methods. It lowers to a role with a handler for each. */
import { NotPlainData, TooLarge } from "../../values/plain.js";
import { type DeliveryContext, type Role, ROLE, type Typed } from "../cluster/role.js";
import { aFunction, fields, notEmpty, recordOf } from "../settings.js";
import { Reshape } from "../slots.js";
import { expectSynchronous, SpecError } from "../spec-error.js";
import {
  type CallOutcome,
  failureWith,
  isRemoteCall,
  isSlip,
  type RemoteCall,
  type RemoteReply,
  REPLY,
  replyTo,
} from "./calls.js";

type Method<State> = (me: State, ...args: never[]) => unknown;
type Methods<State> = Readonly<Record<string, Method<State>>>;

export interface ServiceDefinition<State, M, Message extends Typed, Event> extends Omit<
  Role<State, Message, Event>,
  "on" | "types"
> {
  /** Each is one step. What it returns or throws goes back to the caller. `this` has `from`, `choose` and `emit`. */
  readonly methods: M & Methods<NoInfer<State>> & ThisType<DeliveryContext<Message, Event>>;
}

const SHARED_WITH_ROLES = Object.fromEntries(Object.entries(ROLE).filter(([key]) => key !== "on"));
const checkService = fields({ ...SHARED_WITH_ROLES, methods: notEmpty(recordOf(aFunction)) }, ["init", "methods"]);

export function service<State extends object, M extends Methods<State>, Message extends Typed = never, Event = never>(
  definition: ServiceDefinition<State, M, Message, Event>,
): Role<State, Message | RemoteCall<keyof M & string> | RemoteReply, Event> {
  checkService(definition, "service");
  if (Object.hasOwn(definition.methods, REPLY))
    throw new SpecError(`A method of a service is named "${REPLY}", as its answers are. Rename it.`);
  const on = Object.entries<Method<State>>(definition.methods).map(([name, method]) => [name, handlerOf(method)]);
  return { ...definition, on: Object.fromEntries(on) } as never;
}

function handlerOf<State>(method: Method<State>) {
  return (me: State, message: Typed, context: DeliveryContext<RemoteReply>): void => {
    if (!isRemoteCall(message)) {
      const remedy = `Send { type: "${message.type}", call: "1", args: [] }, or use remote() in a live role.`;
      throw new SpecError(`a service got a message that is no call. ${remedy}`);
    }
    const outcome = outcomeOf(() => method.call(context, me, ...(message.args as never[])));
    context.send(context.from, replyTo(message, outcome), context.channel);
  };
}

function outcomeOf(call: () => unknown): CallOutcome {
  try {
    const value = call();
    expectSynchronous(value, "the method");
    return { value };
  } catch (thrown) {
    const isCheckers = [SpecError, Reshape, NotPlainData, TooLarge].some((kind) => thrown instanceof kind);
    if (!(thrown instanceof Error) || isCheckers || isSlip(thrown)) throw thrown;
    return failureWith(thrown);
  }
}
