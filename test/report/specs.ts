import { always, atQuiescence, cluster, defineSpec, eventually, machine } from "everyrun";
import { blinker, payments } from "../trace/models.js";

export const paymentSpec = (remembersAlways = false) =>
  defineSpec({
    name: "payments",
    params: { note: "none" },
    engines: { buggy: { remembers: remembersAlways }, fixed: { remembers: true } },
    scenarios: { retry: { expect: { buggy: ["charged-once"] }, assumptions: ["The client retries once"] } },
    model: ({ engine }) => payments(engine),
  });

export const blinkerSpec = defineSpec({
  name: "blinker",
  scenarios: { looping: { params: { fair: true } }, stuttering: {} },
  params: { fair: false },
  model: ({ params }) => blinker(params.fair ? { finish: "weak" } : { blink: false }),
});

/** Every way that a name could stop being text. It sets `globalThis.injected` if a page runs it. */
export const NASTY =
  "::error::../../x</script><script>injected=1</script><img src=x onerror=injected=1>\"'|;```\n::stop\r\u001b[31m\u009b\u202e\u0000" +
  "]]>--> %%{init}%% #35; ##[error] [a](http://b.test) $$x$$ *y* &lt; end";

/** Puts the text in every place where a spec can have its own words. */
export function hostileSpec(text = NASTY) {
  const [sender, receiver] = [`${text}1`, `${text}2`];
  const role = (isFixed) => ({
    ids: [sender, receiver],
    init: () => ({ [text]: text }),
    actions: {
      [text]: {
        budget: 1,
        run: (_, { send, choose }) => send(receiver, { type: text, [text]: choose([text]) }),
      },
    },
    on: {
      [text](me, _, { emit }) {
        emit(isFixed ? text : { type: text, [text]: new Map([[text, new Set([text])]]) });
        if (!isFixed) me[text] = null;
      },
    },
  });
  const isWhole = ({ node }) => node(text, receiver).state[text] !== null;
  const words = { description: text, explain: () => text };
  return defineSpec({
    name: text,
    description: text,
    params: { [text]: text },
    engines: { [text]: false, [`${text}fixed`]: true },
    scenarios: { [text]: { description: text, assumptions: [text] } },
    model: ({ engine }) =>
      cluster({ roles: { [text]: role(engine) }, network: { channels: [text] }, ghost: { [text]: text } })
        .tag(() => text)
        .bounds({ [text]: () => true })
        .figures({ [text]: (world) => (isWhole(world) ? text : 0.5) })
        .properties({
          [text]: always(isWhole, words),
          [`${text}rest`]: atQuiescence(isWhole, words),
          [`${text}live`]: eventually(() => engine, words),
        }),
  });
}

/** A token goes round eight nodes while a slow report crosses it, with a fault of each kind on the way. */
export const ringSpec = defineSpec({
  name: "ring",
  model() {
    const next = (self) => `node${(Number(self.slice(4)) % 8) + 1}`;
    const node = {
      count: 8,
      init: () => ({ hops: 0, reports: 0 }),
      durable: ["hops"],
      start: (_, { self, send }) => self === "node1" && send("node2", { type: "TOKEN", hops: 1 }),
      on: {
        TOKEN(me, { hops }, { self, send, emit }) {
          me.hops = hops;
          send(next(self), { type: "TOKEN", hops: hops + 1 });
          if (hops % 16 === 3) send(hops > 40 ? self : "node1", { type: "REPORT", hops });
          if (hops % 8 === 0) emit({ type: "lap", number: hops / 8 });
        },
        REPORT: (me) => void (me.reports += 1),
      },
    };
    const hopsOf = ({ nodes }) => Math.max(...nodes.node.map(({ state }) => state.hops));
    const SCRIPT = { crash: 8, restart: 11, lose: 22, partition: 25, heal: 28, REPORT: [14, 44, 53] };
    const faults = {
      losses: { budget: 1, messages: ({ type }) => type === "REPORT" },
      restarts: { budget: 1, nodes: ["node7"] },
      partitions: { budget: 1, sides: [["node7", "node8"]] },
    };
    return cluster({ roles: { node }, faults, ghost: { done: 0 } })
      .observe((ghost, { name }) => void (ghost.done += { start: 0, TOKEN: 0, lose: 2 }[name] ?? 1))
      .assume({ scripted: ({ name, before }) => name === "TOKEN" || [SCRIPT[name]].flat().includes(hopsOf(before)) })
      .bounds({ "53 hops": (world) => hopsOf(world) <= 53 })
      .figures({ hops: hopsOf, laps: (world) => Math.floor(hopsOf(world) / 8) })
      .properties({ uneventful: always(({ ghost }) => ghost.done < 9) });
  },
});

export const counterSpec = (limit) =>
  defineSpec({
    name: "counter",
    model: () =>
      machine({ init: { count: 0 } })
        .action("add", { run: (state) => void (state.count += 1) })
        .properties({ small: always((state) => state.count < limit) }),
  });
