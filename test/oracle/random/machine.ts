import { Code } from "./code.js";
import {
  actionOptions,
  commonStepScope,
  declaration,
  isUnchanged,
  type Setting,
  STEP_EFFECTS,
} from "./declarations.js";
import { DIAL_FIELDS, dialProperties, dialScope, turns } from "./dials.js";
import { fieldsOf, initialValue, pickFields } from "./fields.js";
import type { Recipe } from "./models.js";

export function machineSource(recipe: Recipe): string {
  const { shape, dialect, isLive, hasDials, actions, declarations } = recipe;
  const outline = new Code(shape, dialect);
  const ids = ["p1", "p2", "p3", "q1", "q2"].filter((_, at) => shape.oneIn([1, 1, 2, 1e9, 1e9][at]));
  const groups = shape.oneIn(16) ? [ids.slice(0, 2), ["q1", "q2"]] : shape.oneIn(60) ? [[...ids, "p4"]] : [ids];
  const bystanders = shape.oneIn(8) ? ["z"] : [];
  const fields = pickFields(outline, shape.pick([1, 2, 2, 2, 3, 3, 4]) + Number(hasDials));
  const setting: Setting = {
    dialect,
    isLive,
    hasDials,
    isMachine: true,
    world: (name) => ({ reads: fieldsOf(name, fields) }),
    step: commonStepScope,
    changes: (t) => ({ bools: [(code) => isUnchanged(code, `${t}.before`, `${t}.after`, fields)] }),
  };
  const initial = () => initialValue(outline, fields, hasDials ? DIAL_FIELDS : "");
  const inits = Array.from({ length: shape.pick([1, 1, 2, 3]) }, initial);
  const each = () => outline.ordered("IDS.slice(0, -1)", "IDS");
  const perId =
    fields.includes("who") && shape.oneIn(2) ? `, ...${each()}.map((who) => ({ ...${inits[0]}, who }))` : "";
  const start = inits.length > 1 || perId ? `inits: [${inits.join(", ")}${perId}]` : `init: ${inits[0]}`;

  const action = (tape, position) => {
    const isEach = tape.oneIn(2);
    const code = new Code(tape, dialect, { reads: fieldsOf("s", fields), ids: isEach ? ["id"] : [] }).with(
      hasDials ? dialScope("s") : {},
    );
    const subjects = isEach ? `each: ${tape.oneIn(3) ? code.ordered("IDS.slice(1)", "IDS") : "IDS"}, ` : "";
    const options = actionOptions(tape, setting, 5);
    const run = code.with({ writes: fieldsOf("s", fields), choose: ["c.choose"] });
    // Half of the fields' own statements do nothing to an empty collection, so the first actions make sure to move.
    const stir = position < fields.length && !tape.oneIn(3) ? run.stir(`s.${fields[position]}`) : "";
    const body = `${stir || run.block()} ${stir && tape.oneIn(2) ? run.statement() : ""} ${tape.oneIn(3) ? run.with({ effects: STEP_EFFECTS }).statement() : ""}`;
    const when = position === 0 ? "" : tape.entry(3, "when", () => `(s, id) => ${code.bool()}`);
    return `.action("act${position}", { ${subjects}${options}${when}run(s, id, c) { ${body} } })`;
  };
  const steps = actions.map(action);
  // The machine itself as the abstract one, but for its budgets and the actions that can end badly, or for its last.
  const itself = steps.filter((text, at) => !/cut\(|fail\(/.test(text) && (at < steps.length - 1 || text.length % 2));
  const refinement = `.properties({ itself: refines(machine({ ${start} })${itself.join("").replace(/budget: \d, /g, "")}, (s) => s) })`;
  return [
    `const IDS = ${JSON.stringify([...groups.flat(), ...bystanders])};`,
    `return machine({ ${start}${dialect.style === "plain" ? "" : `, symmetric: ${JSON.stringify(groups)}`} })`,
    ...steps,
    ...(hasDials ? [turns(recipe, setting, "action", "s"), dialProperties(recipe, setting, "w")] : []),
    ...declarations.map((tape, position) => declaration(tape, setting, position, recipe.claims)),
    recipe.claims === "further" && !isLive && shape.oneIn(2) ? refinement : "",
  ].join("\n");
}
