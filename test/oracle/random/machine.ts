import { Code, fieldsOf, initialValue, pickFields } from "./code.js";
import { actionOptions, commonStepScope, declaration, type Setting, STEP_EFFECTS } from "./declarations.js";
import type { Recipe } from "./models.js";

export function machineSource({ shape, style, isLive, actions, declarations }: Recipe): string {
  const ids = ["p1", "p2", "p3", "q1", "q2"].filter((_, at) => shape.oneIn([1, 1, 2, 1e9, 1e9][at]));
  const groups = shape.oneIn(8) ? [ids.slice(0, 2), ["q1", "q2"]] : shape.oneIn(20) ? [[...ids, "p4"]] : [ids];
  const bystanders = shape.oneIn(8) ? ["z"] : [];
  const fields = pickFields(shape, shape.pick([1, 2, 2, 3, 3, 4]));
  const setting: Setting = {
    style,
    isLive,
    world: (name) => ({ reads: fieldsOf(name, fields) }),
    step: commonStepScope,
  };
  const inits = Array.from({ length: shape.pick([1, 1, 2, 3]) }, () => initialValue(shape, fields));
  const each = () => new Code(shape, style).ordered("IDS.slice(0, -1)", "IDS");
  const perId =
    fields.includes("who") && shape.oneIn(2) ? `, ...${each()}.map((who) => ({ ...${inits[0]}, who }))` : "";
  const start = inits.length > 1 || perId ? `inits: [${inits.join(", ")}${perId}]` : `init: ${inits[0]}`;

  const action = (tape, position) => {
    const isEach = tape.oneIn(2);
    const code = new Code(tape, style, { reads: fieldsOf("s", fields), ids: isEach ? ["id"] : [] });
    const subjects = isEach ? `each: ${tape.oneIn(3) ? code.ordered("IDS.slice(1)", "IDS") : "IDS"}, ` : "";
    const options = actionOptions(tape, setting, 5);
    const run = code.with({ writes: fieldsOf("s", fields), choose: ["c.choose"] });
    const body = `${run.block()} ${tape.oneIn(3) ? run.with({ effects: STEP_EFFECTS }).statement() : ""}`;
    const when = tape.entry(3, "when", () => `(s, id) => ${code.bool()}`);
    return `.action("act${position}", { ${subjects}${options}${when}run(s, id, c) { ${body} } })`;
  };
  return [
    `const IDS = ${JSON.stringify([...groups.flat(), ...bystanders])};`,
    `return machine({ ${start}${style === "plain" ? "" : `, symmetric: ${JSON.stringify(groups)}`} })`,
    ...actions.map(action),
    ...declarations.map((tape, position) => declaration(tape, setting, position)),
  ].join("\n");
}
