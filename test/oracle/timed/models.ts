/** Random clusters that keep time, with lengths small enough to count in ticks. Each handler is a row of a table. */
import { Tape } from "../random/tape.js";

const PHASES = 3;
const TIMERS = ["a", "b"];

function lengthFrom(tape: Tape) {
  const min = 1 + tape.below(3);
  return tape.oneIn(4) ? { min: Math.max(0, min - tape.below(3)), max: min } : min;
}

function effectFrom(tape: Tape) {
  const timer = { name: tape.pick(TIMERS), isKeyed: tape.oneIn(6) };
  const op = tape.pick(["set", "set", "set", "clear", "send", "send", "broadcast", "none"]);
  return { op, ...timer, length: lengthFrom(tape), type: tape.pick(["M", "M", "N"]) };
}

function roleFrom(tape: Tape, fair) {
  const sends = 1 + tape.below(2);
  const handler = (most: number) => {
    const rows = Array.from({ length: PHASES }, () => ({
      phase: tape.below(PHASES),
      effects: Array.from({ length: tape.below(most + 1) }, () => effectFrom(tape)),
    }));
    return (me, { peers, self, from, key, send, broadcast, setTimer, clearTimer }) => {
      const { phase, effects } = rows[me.phase];
      const other = from ?? key ?? peers("hub")[0] ?? self;
      me.phase = phase;
      for (const { op, name, isKeyed, length, type } of effects) {
        if (op === "set") setTimer(name, length, isKeyed ? other : undefined);
        else if (op === "clear") clearTimer(name, isKeyed ? other : undefined);
        else if (op !== "none" && me.sent < sends) {
          me.sent++;
          if (op === "send") send(other, { type });
          else broadcast({ type });
        }
      }
    };
  };
  const [onM, onN, first] = [handler(2), handler(2), lengthFrom(tape)];
  const start = handler(2);
  return {
    init: () => ({ phase: 0, sent: 0 }),
    durable: ["sent"],
    start(me, context) {
      context.setTimer("a", first);
      start(me, context);
    },
    recover: handler(1),
    on: { M: (me, _, context) => onM(me, context), N: (me, _, context) => onN(me, context) },
    timers: Object.fromEntries(TIMERS.map((name) => [name, handler(2)])),
    actions: tape.oneIn(3) ? { poke: { fair, when: (me) => me.phase === 1, run: handler(1) } } : {},
  };
}

/** What `cluster` takes. With `hasFairness`, most steps that can be fair are. */
export function timedConfig(seed: number, hasFairness = false) {
  const tape = new Tape(Infinity, Math.imul(seed, 0x9e3779b1));
  const fair = () => (hasFairness && !tape.oneIn(3) ? "weak" : undefined);
  const delay = 1 + tape.below(3);
  const inFlight = tape.pick(["any", "any", "lost", "kept"]);
  const faults = tape.pick([
    {},
    {},
    { pauses: { budget: 1, fair: fair() } },
    { pauses: { budget: 1, longest: 1 + tape.below(2) } },
    { pauses: { budget: 1, nodes: ["hub"] }, restarts: { budget: 1, nodes: ["hub"], inFlight } },
    { restarts: { budget: 1, inFlight, fair: fair() } },
    { losses: 1 },
  ]);
  return {
    roles: {
      hub: roleFrom(tape, fair()),
      leaf: { ...roleFrom(tape, fair()), count: tape.oneIn(3) ? 2 : 1, symmetric: true },
    },
    network: {
      order: tape.pick(["fifo", "unordered"]),
      maxDelay: tape.pick([undefined, delay, delay, ({ to }) => (to === "hub" ? delay : undefined)]),
      fair: fair(),
    },
    time: { driftPercent: tape.oneIn(3) ? 50 : 0 },
    faults,
  };
}
