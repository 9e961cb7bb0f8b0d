/** Random protocols of rounds, with declarations that some messages can be dropped. Some of these are false. */
import type { Tape } from "./tape.js";

export interface RoundsModel {
  readonly source: string;
  /** Whether the declarations are true by construction. */
  readonly isHonest: boolean;
}

const LATE = "m.r < me.r";

export function roundsModel(tape: Tape): RoundsModel {
  const isHonest = tape.oneIn(2);
  const flaw = (odds: number, honest: string, ...flawed: string[]) =>
    !isHonest && tape.oneIn(odds) ? tape.pick(flawed) : honest;
  const order = tape.pick(["fifo", "unordered", "fifo", "unordered", "duplicating"]);
  const isAbandoning = tape.oneIn(2);
  const ask = tape.pick([
    'c.broadcast({ type: "P", r: me.r })',
    'c.send(c.choose(c.peers("b")), { type: "P", r: me.r })',
  ]);
  const onLate = flaw(
    3,
    "",
    "me.n = 1;",
    'c.emit("late");',
    "if (me.n === 2) me.n = 0;",
    "if (me.by === c.from) me.n = 2;",
  );
  const a = `init: () => ({ r: 0, n: 0, by: null }), durable: ${flaw(2, '["r"]', "[]", '["n"]')},
    ${tape.oneIn(6) ? `start(me, c) { ${ask}; },` : ""} ${tape.oneIn(3) ? "recover(me) { me.r = Math.min(2, me.r + 1); }," : ""}
    actions: {
      ask: { budget: ${tape.pick([1, 2, 2])}, run(me, c) { ${tape.pick(["me.r = Math.min(2, me.r + 1);", ""])} ${ask}; } },
      other: { budget: 1, optional: ${tape.oneIn(2)}, when: (me) => ${tape.pick(["true", "me.n > 0", "me.r > 0"])},
        run(me, c) { ${flaw(2, tape.pick(["me.r = 2;", "me.n = 2;", 'c.broadcast({ type: "S", r: me.r });']), "me.r = 0;")} } },
      ${tape.oneIn(5) ? 'beat: { when: (me) => me.r === 2, run: (me, c) => c.broadcast({ type: "S", r: 0 }) },' : ""} },
    on: { Q(me, m, c) { if (${LATE}) { ${onLate} return; }
      ${tape.pick(["me.n = Math.min(2, me.n + 1);", "me.n = 1; me.r = Math.min(2, m.r + 1);", "me.by = c.from; me.r = 2;", 'me.n = m.v; c.emit("done");'])} } }`;
  const reply = 'c.send(c.from, { type: "Q", r: m.r, v: me.r });';
  const b = `count: ${tape.pick([1, 2, 2])}, symmetric: true, init: () => ({ r: 0 }), durable: ["r"],
    ${tape.oneIn(4) ? "actions: { bump: { budget: 1, run(me) { me.r = 2; } } }," : ""}
    on: { P(me, m, c) { ${flaw(4, isAbandoning ? "" : "me.r = Math.max(me.r, m.r);", "me.r = Math.max(me.r, m.r);")}
        ${tape.pick([reply, reply, `if (m.r >= me.r) ${reply}`, reply + reply])} },
      S(me, m) { me.r = Math.max(me.r, m.r); } }`;
  const stale = `(m, me) => m.type === "S" && m.r <= me.r${flaw(6, "", " + 1")}`;
  const obsolete = tape.pick([
    `{ a: (m, me) => ${LATE} }`,
    `{ a: (m, me) => ${LATE}, b: ${stale} }`,
    `(m, me) => m.type !== "P" && ${LATE}`,
    `{ a: (m, me) => m.r === me.r - 1, b: ${stale} }`,
  ]);
  const mayBeBounded = !isAbandoning && order !== "duplicating";
  const network = [
    `order: "${order}", `,
    isAbandoning && tape.oneIn(4) ? "" : `obsolete: ${obsolete}, `,
    isAbandoning ? `abandoned: { a: (m, me) => m.type === "P" && ${LATE} }, ` : "",
    mayBeBounded ? tape.pick(["", "capacity: 1, ", "capacity: 2, ", "maxInFlight: 2, ", "maxInFlight: 3, "]) : "",
    tape.entry(12, "coalesce", () => tape.pick(['["S"]', '["P"]', '["Q"]'])),
  ].join("");
  const inFlight = tape.pick(['"any"', '"kept"', '"lost"']);
  const faults = tape.pick([
    "",
    "",
    "losses: 1",
    "resets: 1",
    `crashes: { budget: 1, inFlight: ${inFlight} }`,
    `restarts: { budget: 1, nodes: ["a"], inFlight: ${inFlight} }`,
    `restarts: { budget: 1, inFlight: ${inFlight} }`,
    `partitions: { budget: 1, sides: [["a"]], heals: ${tape.oneIn(2)}, inFlight: ${inFlight} }`,
  ]);
  const seen = () =>
    tape.pick([...Array(5).fill("t.events.length > 0"), 't.kind === "lose"', "t.delivered?.message.r === 0"]);
  const state = (w: string) => {
    const atom = () =>
      tape.pick([
        `${w}.nodes.a[0].state.n === ${tape.below(3)}`,
        `${w}.nodes.a[0].state.r === ${tape.below(3)}`,
        `every(${w}.nodes.b, ({ state }) => state.r === ${tape.below(3)})`,
        tape.oneIn(8) ? `${w}.inFlightCount() === 1` : `${w}.ghost.seen`,
      ]);
    return `(${atom()} && ${atom()})`;
  };
  const step = () =>
    `(${tape.oneIn(2) ? seen() : 't.name === "other"'} && ${state(tape.pick(["t.before", "t.after"]))})`;
  const property = () =>
    tape.make(
      () => `always((w) => !${state("w")})`,
      () => `atQuiescence((w) => !${state("w")})`,
      () => `everyStep((t) => !${step()})`,
      () => `sometimes((w) => ${state("w")})`,
      () => `sometimes.step((t) => ${step()})`,
      tape.oneIn(4) && (() => `eventually((w) => ${state("w")})`),
    );
  const source = `return cluster({ roles: { a: { ${a} },\nb: { ${b} } },
    network: { ${network} }, faults: { ${faults} }, ghost: { seen: false } })
    ${tape.oneIn(5) ? ".tag((sent, t) => t.delivered?.message.r)" : ""}
    .observe((ghost, t) => { if (${seen()}) ghost.seen = true; })
    ${tape.oneIn(8) ? `.assume({ assumed: (t) => !${step()} })` : ""}
    .properties({ p0: ${property()}, p1: ${property()}, p2: ${property()} })`;
  return { source, isHonest };
}
