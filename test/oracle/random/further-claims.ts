/** Random claims of deadlock, possibility and refinement, and of liveness with steps, items and groups. */
import type { Code } from "./code.js";
import type { Tape } from "./tape.js";

export function furtherClaim(
  tape: Tape,
  { isLive, isMachine = false },
  position: number,
  world: Code,
  step: Code,
): string {
  /** `kind` with its predicates, at times for each of two numbers. */
  const claim = (kind: string, name: string, of: Code, predicates = 1) => {
    const hasItems = tape.oneIn(3);
    const predicate = () => {
      const test =
        name === "t" && tape.oneIn(2) ? `t.name ${tape.pick(["===", "!=="])} "act${tape.below(2)}"` : of.bool();
      return hasItems ? `(${name}, item) => (${test}) !== (item === 1 && ${of.bool()})` : `(${name}) => ${test}`;
    };
    return `${kind}(${Array.from({ length: predicates }, predicate).join(", ")}${hasItems ? ", { each: [0, 1] }" : ""})`;
  };
  const liveness = () => {
    const kind = tape.pick(["eventually", "alwaysEventually", "eventuallyAlways", "leadsTo"]);
    const predicates = kind === "leadsTo" ? 2 : 1;
    return tape.oneIn(4) ? claim(kind, "w", world, predicates) : claim(`${kind}.step`, "t", step, predicates);
  };
  const deadlock = () => `noDeadlock(${tape.oneIn(3) ? "" : `{ unless: (w) => ${world.bool()} }`})`;
  const possibility = () => claim("alwaysPossible", "w", world);
  const makers = isLive ? [liveness, liveness, liveness] : [deadlock, possibility, () => refinement(tape, world)];
  const properties = makers.map((make, at) => `p${position}${"abc"[at]}: ${make()}`);
  return `.properties({ ${properties.join(", ")} })${isLive && !tape.oneIn(4) ? group(tape, position, isMachine) : ""}`;
}

function refinement(tape: Tape, world: Code): string {
  const some = () => JSON.stringify([0, 1, 2].filter(() => !tape.oneIn(5)));
  const abstract = `machine({ inits: [false, true].flatMap((on) => [0, ...${some()}].map((n) => ({ n, on }))) })
    .action("move", { each: [0, 1, 2], when: (a, to) => some(${some()}, (n) => n === a.n), run(a, to, c) { a.n = to; ${tape.oneIn(2) ? "a.on = c.choose([false, true]);" : ""} } })
    .action("flip", { when: (a) => a.n !== ${tape.below(5)}, run(a) { a.on = !a.on; } })`;
  return `refines(${abstract}, (w) => ({ n: Math.abs(${world.int()}) % 3, on: ${world.bool()} }))`;
}

function group(tape: Tape, position: number, isMachine: boolean): string {
  const per = tape.pick([
    "undefined",
    isMachine ? '({ item }) => item ?? "none"' : '"node"',
    '"item"',
    "({ name }) => name",
    '({ name }) => name === "act1" || name === "deliver"',
  ]);
  // A group may not be empty, and every other action may be optional.
  const spare = `.${isMachine ? "action" : "environment"}("never${position}", { each: ${isMachine ? "" : "() => "}[0], when: () => false, run() {} })`;
  return `${spare}.fairness({ g${position}: { fair: "${tape.pick(["weak", "strong"])}", per: ${per} } })`;
}
