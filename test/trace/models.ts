import { always, alwaysEventually, atQuiescence, cluster, eventually, machine } from "everyrun";

/** A client retries a payment. Unless the server remembers ids, it charges twice. */
export function payments({
  remembers = false,
  extra = {},
  retries = true,
  client: more = {},
  order = "fifo",
  onPay = undefined,
} = {}) {
  const pay = (me, { send }) => {
    me.tries += 1;
    send("server", { type: "PAY", id: 7, ...extra });
  };
  const client = {
    init: () => ({ tries: 0, done: false }),
    actions: {
      ...more,
      pay: { when: (me) => me.tries === 0, run: pay },
      retry: { when: (me) => retries && me.tries === 1 && !me.done, run: pay },
    },
    on: { PAID: (me) => void (me.done = true) },
  };
  const server = {
    init: () => ({ charged: 0, ...(remembers && { seen: new Set() }) }),
    on: {
      PAY(me, { id }, context) {
        onPay?.(me, context);
        if (me.seen?.has(id)) return context.emit({ type: "ignored", id });
        me.seen?.add(id);
        me.charged += 1;
        context.emit({ type: "charged", id });
        context.send(context.from, { type: "PAID" });
      },
    },
  };
  const charged = ({ node }) => node("server", "server").state.charged;
  return cluster({ roles: { client, server }, network: { order } })
    .figures({ charged, allowed: () => 1 })
    .properties({
      "charged-once": always((world) => charged(world) <= 1, {
        description: "A payment is charged at most once",
        explain: (world) => `the server charged ${charged(world)} times`,
      }),
    });
}

/** A light that blinks for ever, and a job that can finish only while it is on. */
export function blinker({ blink = "weak", finish = undefined, canFinish = (state) => state.on } = {}) {
  return machine({ init: { on: false, done: false } })
    .action("blink", { fair: blink || undefined, run: (state) => void (state.on = !state.on) })
    .action("finish", { fair: finish, when: canFinish, run: (state) => void (state.done = true) })
    .properties({
      finishes: eventually((state) => state.done),
      blinks: alwaysEventually((state) => state.on),
    });
}

/** Pings never stop, and only an operator can mend the flag once it is broken. */
export function pinger({ mends = false } = {}) {
  return machine({ init: { broken: false, phase: 0 } })
    .action("ping", { run: (state) => void (state.phase = (state.phase + 1) % 3) })
    .action("break", { optional: true, budget: 1, run: (state) => void (state.broken = true) })
    .action("mend", { optional: !mends, when: (state) => state.broken, run: (state) => void (state.broken = false) })
    .properties({ whole: atQuiescence((state) => !state.broken) });
}
