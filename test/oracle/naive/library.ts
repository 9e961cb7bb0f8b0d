/** The functions that a model's code may call, as the plain loops that they stand for. None stops early. */
import { Shelf } from "./lens.js";
import { machineSemantics } from "./machine.js";
import { Choices } from "./semantics.js";
import { equal, frozen } from "./values.js";

const filter = (items, predicate) => [...items].filter((item) => predicate(item));

function refines({ config, actions }, mapping) {
  const { rules } = machineSemantics(config, actions, new Shelf());
  function* successorsOf(data) {
    const choices = new Choices();
    for (const rule of rules) {
      do {
        const made = rule.run({ data, spent: [] }, choices.pick);
        if (made) yield made.state.data;
      } while (choices.advance());
    }
  }
  const isAmong = (states, world) => states.some((state) => equal(state, mapping(world)));
  const isAllowed = ({ before, after }) => isAmong([mapping(before), ...successorsOf(frozen(mapping(before)))], after);
  const isInitial = (world) => isAmong(config.inits ?? [config.init], world);
  return { kind: "everyStep", ofSteps: { predicates: [isAllowed] }, ofStart: { predicates: [isInitial] } };
}

export const PLAIN_LIBRARY = {
  filter,
  count: (items, predicate) => filter(items, predicate).length,
  some: (items, predicate) => filter(items, predicate).length > 0,
  every: (items, predicate) => filter(items, (item) => !predicate(item)).length === 0,
  contains: (items, wanted) => [...items].some((item) => equal(item, wanted)),
  pure: (predicate) => predicate,
  equal,
  refines,
};
