/** Properties about the calls and answers that clients emit. */
import { isObject } from "../../values/plain.js";
import { snapshot } from "../../values/snapshot.js";
import { PROPERTY_OPTIONS, type Property, type PropertyOptions } from "../properties.js";
import { aFunction, fields, that } from "../settings.js";
import { rootsOfObject } from "../source/roots.js";
import { blame } from "../spec-error.js";
import type { NodeId } from "../step.js";
import type { ConsistencyClaim, SequentialObject } from "./claim.js";
import { isReadyMade } from "./objects.js";

type Condition = <World, State extends object, Call, Client = NodeId>(
  object: SequentialObject<State, Call, Client>,
  options?: PropertyOptions<World>,
) => Property<World, unknown>;

const aState = that(isObject, "an object, such as { value: 0 }, since apply changes it in place");
const checkObject = fields({ init: aState, apply: aFunction, when: aFunction }, ["init", "apply"]);

function condition(name: ConsistencyClaim["condition"], description: string): Condition {
  return (object, options = {}) => {
    that((value) => typeof value !== "function", "an object, as in register(0)")(object, `the object of ${name}`);
    checkObject(object, `the object of ${name}`);
    fields(PROPERTY_OPTIONS)(options, `${name}'s options`);
    try {
      snapshot(object.init);
    } catch (thrown) {
      throw blame(`init of the object of ${name}`, thrown);
    }
    return {
      kind: "always",
      ofCalls: { description, ...options, condition: name, object },
      roots: rootsOfObject(object).filter(({ code }) => !isReadyMade(code)),
    };
  };
}

/** Each call seems to take effect on the object at one moment, between the call and its return. */
export const linearizable = condition(
  "linearizable",
  "Each call seems to take effect at one moment, after it is made and before it returns",
);

/** The calls seem to take effect on the object in one order, which keeps the order of each client's own. */
export const sequentiallyConsistent = condition(
  "sequentiallyConsistent",
  "The calls seem to take effect in one order, which keeps the order of each client's own",
);
