/**
 * What makes a random model large: two counters that go round, of `DIAL` and `GEAR` positions. Steps see only whether
 * the dial is odd, so the number of states is in proportion to both, and a small trial tells how to set them.
 * Properties see everything.
 */
import { Code, type Scope } from "./code.js";
import { fairness, type Setting } from "./declarations.js";
import type { Recipe } from "./models.js";

export const DIAL_FIELDS = "dial: 0, gear: 0, ";

export interface Dials {
  /** An even number. */
  readonly dial: number;
  readonly gear: number;
}

export const TRIAL: Dials = { dial: 2, gear: 1 };

/** The dials that just take a model past `wanted` states, if it has `states` in the trial. */
export function dialsFor(states: number, wanted: number): Dials {
  const factor = Math.floor(wanted / states) + 1;
  const options = [1, 2, 3, 4, 5, 6, 7].map((half) => ({ dial: 2 * half, gear: Math.ceil(factor / half) }));
  // The nearer the two are to each other, the wider the levels.
  const cost = ({ dial, gear }: Dials) => (dial * gear * 100) / factor + dial + gear;
  return options.sort((one, other) => cost(one) - cost(other))[0];
}

export function dialScope(owner: string): Scope {
  return {
    ints: [() => `(${owner}.dial % 2)`],
    effects: [(code) => `${owner}.dial = (${owner}.dial + ${code.int()}) % DIAL;`],
  };
}

/** `owner` is where the dials are, for a handler whose first parameter is `s`. */
export function turns({ spares }: Recipe, setting: Setting, method: string, owner: string): string {
  const tape = spares[3];
  const turn = (name: string, body: string) =>
    `.${method}("${name}", { ${tape.entry(2, "optional", () => "true")}${fairness(tape, setting)}run(s) { ${body} } })`;
  const [dial, gear] = ["dial", "gear"].map((it) => `${owner}.${it} = (${owner}.${it} + 1) % ${it.toUpperCase()};`);
  if (tape.oneIn(2)) return turn("turn", `${dial} if (${owner}.dial === 0) ${gear}`);
  return `${turn("turnDial", dial)}\n${turn("turnGear", gear)}`;
}

/** Properties that only the far end of the search can decide. */
export function dialProperties({ spares }: Recipe, setting: Setting, owner: string): string {
  const world = new Code(spares[3], setting.dialect).with(setting.world("w"));
  const isFar = `${owner}.gear === GEAR - 1 && ${owner}.dial >= DIAL - 2`;
  const claim = world.bool();
  const live = setting.isLive ? `, farLeads: leadsTo((w) => ${isFar} && ${claim}, (w) => ${owner}.gear === 0)` : "";
  return `.properties({ far: always((w) => !(${isFar}) || ${claim}), farNot: sometimes((w) => ${isFar} && !${claim} && ${world.bool()})${live} })`;
}
