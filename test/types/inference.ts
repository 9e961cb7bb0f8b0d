/** What the compiler works out for a spec's author, and which mistakes it refuses. */
import { always, cluster, defineSpec, everyStep, filter, machine, protocol } from "everyrun";
import { alwaysEventually, alwaysPossible, linearizable, noDeadlock, refines, register } from "everyrun";
import type { Model, Property } from "everyrun";
import { expectTypeOf } from "vitest";

type Ping = { type: "PING"; n: number };
type Message = Ping | { type: "PONG" };

const node = protocol<Message, { type: "seen" }>().role({
  init: () => ({ last: 0 }),
  // @ts-expect-error A durable field is a field of the state.
  durable: ["lats"],
  on: {
    PING(me, message, { from, send, emit, choose }) {
      expectTypeOf(me).toEqualTypeOf<{ last: number }>();
      expectTypeOf(message.n).toEqualTypeOf<number>();
      expectTypeOf(choose([1, 2])).toEqualTypeOf<number>();
      send(from, { type: "PONG" });
      emit({ type: "seen" });
      // @ts-expect-error A message has all its fields.
      send(from, { type: "PING" });
      // @ts-expect-error An event is one of the protocol's.
      emit({ type: "other" });
    },
  },
});

const pair = cluster({ roles: { node: { ...node, count: 2 } }, ghost: { total: 0 } })
  .tag(({ message }) => message.type)
  .observe((ghost, step, before, after) => {
    expectTypeOf(after).toEqualTypeOf<typeof before>();
    expectTypeOf(after.inFlightCount()).toEqualTypeOf<number>();
    expectTypeOf(ghost).toEqualTypeOf<{ total: number }>();
    expectTypeOf(step.delivered?.tag).toEqualTypeOf<"PING" | "PONG" | undefined>();
  })
  .properties({
    typed: always(({ nodes, ghost }) => nodes.node[0].state.last <= ghost.total),
    rising: everyStep(({ before, after }) => before.ghost.total <= after.ghost.total),
    // @ts-expect-error A role is one of the cluster's.
    unknownRole: always(({ nodes }) => nodes.other.length > 0),
    // @ts-expect-error A predicate gives a boolean.
    notBoolean: always(({ ghost }) => ghost.total),
  });
expectTypeOf(pair).toExtend<Model>();

const idle = protocol<Message>().role({ init: () => ({ name: "" }) });
cluster({
  roles: { node, idle },
  network: {
    obsolete(message, receiver, { from }) {
      expectTypeOf(message).toEqualTypeOf<Message>();
      expectTypeOf(receiver).toEqualTypeOf<Readonly<{ last: number }> | Readonly<{ name: string }>>();
      return from === "idle";
    },
    abandoned: { node: (message, sender) => message.type === "PING" && message.n < sender.last },
  },
});
// @ts-expect-error A role is one of the cluster's.
cluster({ roles: { node }, network: { obsolete: { other: () => true } } });

const small: Property<{ n: number }, unknown> = always(({ n }) => n < 3);
const counter = machine({ init: { n: 0 } })
  .action("add", { each: [1, 2], run: (state, by) => void (state.n += by) })
  .properties({ small });

defineSpec({
  name: "typed",
  params: { nodes: 3, lossy: true, mode: "fast" },
  ranges: { mode: ["fast", "slow"] },
  engines: { fixed: { retries: 1 }, buggy: { retries: 0 } },
  scenarios: {
    calm: { params: { lossy: false }, expect: { buggy: ["small"] } },
    // @ts-expect-error An expectation names an engine.
    stray: { expect: { other: [] } },
    // @ts-expect-error A parameter keeps to its range.
    wide: { params: { mode: "medium" } },
  },
  model({ params, engine }) {
    expectTypeOf(params).toEqualTypeOf<{ nodes: number; lossy: boolean; mode: "fast" | "slow" }>();
    expectTypeOf(engine).toEqualTypeOf<{ retries: number }>();
    return counter;
  },
});

declare const messages: Message[];
expectTypeOf(filter(messages, (message): message is Ping => message.type === "PING")).toEqualTypeOf<Ping[]>();

const tally = machine({ init: { n: 0 } });
tally.properties({
  ends: noDeadlock({ unless: ({ n }) => n === 1 }),
  returns: alwaysPossible(({ n }, item) => n === item, { each: [0, 1] }),
  ticks: alwaysEventually.step(({ name, after }) => name === "tick" && after.n > 0),
  calls: linearizable(register(0)),
  same: refines(tally, ({ n }) => ({ n })),
  // @ts-expect-error A mapping returns a state of the abstract machine.
  other: refines(tally, ({ n }) => ({ m: n })),
});
// @ts-expect-error Only a field of the state can be hidden.
tally.hide("m");
