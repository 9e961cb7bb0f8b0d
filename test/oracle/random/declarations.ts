/** The random parts that machines and clusters share: action options, properties, bounds and assumptions. */
import { Code, type Maker, type Dialect, type Scope } from "./code.js";
import { FIELDS } from "./fields.js";
import { furtherClaim } from "./further-claims.js";
import type { Tape } from "./tape.js";

export interface Setting {
  readonly dialect: Dialect;
  readonly hasDials: boolean;
  readonly isMachine?: boolean;
  /** Whether the model has liveness properties, and so fairness. */
  readonly isLive: boolean;
  /** What code can see through a variable that holds the world. */
  world(name: string): Scope;
  /** What code can see of a step in a variable, apart from the worlds on either side. */
  step(name: string): Scope;
  /** What code can tell by holding the worlds on either side of a step against each other. */
  changes(name: string): Scope;
}

const PARTS = { rows: "[1]", twins: ".right" };

export function fairness(tape: Tape, { isLive }: Setting): string {
  return isLive ? tape.pick(["", 'fair: "weak", ', 'fair: "weak", ', 'fair: "strong", ']) : "";
}

export function actionOptions(tape: Tape, setting: Setting, budgetOdds: number): string {
  const budget = tape.entry(budgetOdds, "budget", () => (tape.oneIn(30) ? 0 : tape.pick([1, 1, 2])));
  return budget + tape.entry(4, "optional", () => "true") + fairness(tape, setting);
}

/** What any handler may do through its context `c`. */
export const STEP_EFFECTS: Maker[] = [
  (code) =>
    code.tape.make(
      () => `c.emit({ v: ${code.int()} });`,
      () => `c.emit({ v: ${code.int()}, nums: new Set([${code.int()} % 2, 1, 0]) });`,
      () => `if (${code.bool()}) c.cut("handler");`,
      () => (code.tape.oneIn(4) ? `${code.bool()} && ${code.bool()} && fail();` : ""),
      () => (code.tape.oneIn(4) ? `some([0, 1], () => ${code.bool()} && fail());` : ""),
      () => `try { some([0, 1], () => ${code.bool()} && fail()); } catch { c.emit({ v: 1 }); }`,
    ),
];

export function commonStepScope(step: string): Scope {
  return {
    ints: [
      (code) => code.count(`${step}.events.map(({ event }) => event)`, "record"),
      (code) =>
        code.count(`${step}.events.map(({ event }) => event).filter(({ nums }) => nums)`, (event) => ({
          reads: [`${event}.nums`],
        })),
      () => `${step}.chosen.length`,
    ],
    bools: [(code) => `${step}.name === "act${code.tape.below(3)}"`],
  };
}

/** Whether a step left something as it was: one of these fields, a part of one, or all of them. */
export function isUnchanged(code: Code, before: string, after: string, fields: readonly string[]): string {
  const field = code.tape.pick(fields);
  const part = code.tape.pick([`.${field}`, `.${field}${PARTS[field] ?? ""}`, ""]);
  // A reordering makes a new object, and even a record of plain fields can be reordered.
  const isOrderless = part !== "" && !FIELDS[field].order;
  return code.tape.pick([
    isOrderless || code.readsOrder
      ? `${before}${part} === ${after}${part}`
      : `equal(${before}${part}, ${after}${part})`,
    isOrderless || code.readsOrder ? `Object.is(${before}${part}, ${after}${part})` : `equal(${after}, ${before})`,
    `isDeepStrictEqual(${before}${part}, ${after}${part})`,
  ]);
}

export function declaration(tape: Tape, setting: Setting, position: number, claims = "basic"): string {
  const code = new Code(tape, setting.dialect);
  const world = code.with(setting.world("w"));
  const step = code
    .with(setting.world("t.before"))
    .with(setting.world("t.after"))
    .with(setting.step("t"))
    .with(setting.changes("t"));
  const lenient = (of: Code) => (tape.oneIn(4) ? of.bool() : `${of.bool()} || ${of.bool()}`);
  // Of a claim and its opposite, one is true at the start, and so has a longer counterexample or none.
  const bothWays = (kind: string, name: string, of: Code) => () => {
    const claim = lenient(of);
    return `.properties({ p${position}: ${kind}((${name}) => ${claim}), not${position}: ${kind}((${name}) => !(${claim})) })`;
  };
  // A sum reaches its higher values late, so these have long counterexamples.
  const ceilings = () => {
    const sum = [0, 1, 2].map(() => world.int()).join(" + ");
    return `.properties(Object.fromEntries([2, 3, 4].map((top) => ["p${position}-" + top, always((w) => ${sum} < top)])))`;
  };
  const rare = (name: string, of: Code) => `(${name}) => ${of.bool()} && ${of.bool()}`;
  const property = (make: () => string) => () => `.properties({ p${position}: ${make()} })`;
  const liveness = property(() =>
    tape.make(
      ...["eventually", "alwaysEventually", "eventuallyAlways"].map((kind) => () => `${kind}((w) => ${world.bool()})`),
      () => `leadsTo((w) => ${world.bool()}, (w) => ${world.bool()})`,
    ),
  );
  if (claims === "further" && (position === 0 || !tape.oneIn(3)))
    return furtherClaim(tape, setting, position, world, step);
  if (setting.isLive && !tape.oneIn(3)) return liveness();
  return tape.make(
    bothWays("always", "w", world),
    ceilings,
    bothWays("everyStep", "t", step),
    property(() => `sometimes(${rare("w", world)})`),
    property(() => `sometimes.step(${rare("t", step)})`),
    bothWays("atQuiescence", "w", world),
    () => `.bounds({ bound${position}: (w) => ${lenient(world)} || ${world.bool()} })`,
    () => `.assume({ assumption${position}: (t) => ${setting.hasDials ? "isTurn(t) || " : ""}${lenient(step)} })`,
  );
}
