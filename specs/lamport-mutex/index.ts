/** Lamport's mutual exclusion by logical clocks, over FIFO channels. Processes are numbered from 0. */
import { always, count, defineSpec, every, machine, pure, some, sometimes } from "everyrun";

type Message = { type: "request"; clock: number } | { type: "ack" } | { type: "release" };

interface Process {
  clock: number;
  /** The timestamp of each process's open request, its own included, or 0 for none. */
  requests: number[];
  /** The processes that have acknowledged its own request. */
  acks: Set<number>;
  critical: boolean;
}

interface State {
  processes: Process[];
  /** By sender, then by receiver. */
  channels: Message[][][];
}

/** The older request goes first, and of two equally old ones that of the lower number. */
function goesBefore({ requests }: Process, self: number, other: number): boolean {
  const theirs = requests[other];
  return theirs === 0 || requests[self] < theirs || (requests[self] === theirs && self < other);
}

export default defineSpec({
  name: "lamport-mutex",
  description: "Lamport's distributed mutual exclusion",
  params: { processes: 3, maxClock: 3 },
  ranges: { processes: { min: 2, max: 64 }, maxClock: { min: 3 } },
  scenarios: {
    "clocks-to-3": { description: "Three processes, with clocks up to 3" },
    "clocks-to-6": { description: "The size of TLC's MCLamportMutex", params: { maxClock: 6 }, slow: true },
  },
  model({ params }) {
    const all = Array.from({ length: params.processes }, (_, id) => id);
    const others = (self: number): number[] => all.filter((id) => id !== self);
    const broadcast = ({ channels }: State, from: number, message: Message): void =>
      others(from).forEach((to) => channels[from][to].push(message));

    return machine<State>({
      init: {
        processes: all.map(() => ({ clock: 1, requests: all.map(() => 0), acks: new Set(), critical: false })),
        channels: all.map(() => all.map(() => [])),
      },
    })
      .action("request", {
        each: all,
        when: ({ processes }, self) => processes[self].requests[self] === 0,
        run(state, self) {
          const me = state.processes[self];
          me.requests[self] = me.clock;
          me.acks.add(self);
          broadcast(state, self, { type: "request", clock: me.clock });
        },
      })
      .action("enter", {
        each: all,
        when({ processes }, self) {
          const me = processes[self];
          return (
            !me.critical &&
            every(
              all,
              pure((id) => me.acks.has(id) && (id === self || goesBefore(me, self, id))),
            )
          );
        },
        run: ({ processes }, self) => void (processes[self].critical = true),
      })
      .action("exit", {
        each: all,
        when: ({ processes }, self) => processes[self].critical,
        run(state, self) {
          const me = state.processes[self];
          me.critical = false;
          me.requests[self] = 0;
          me.acks = new Set();
          broadcast(state, self, { type: "release" });
        },
      })
      .action("receive", {
        each: all.flatMap((to) => others(to).map((from) => ({ from, to }))),
        when: ({ channels }, { from, to }) => channels[from][to].length > 0,
        run({ processes, channels }, { from, to }, { cut }) {
          const me = processes[to];
          const [message] = channels[from][to].splice(0, 1);
          if (message.type === "ack") me.acks.add(from);
          else if (message.type === "release") me.requests[from] = 0;
          else {
            me.clock = Math.max(me.clock, message.clock) + 1;
            if (me.clock > params.maxClock) cut(`clocks up to ${params.maxClock}`);
            me.requests[from] = message.clock;
            channels[to][from].push({ type: "ack" });
          }
        },
      })
      .properties({
        mutex: always(({ processes }) => count(processes, (process) => process.critical) <= 1, {
          description: "At most one process is in its critical section",
        }),
        "a-process-enters": sometimes(({ processes }) => some(processes, (process) => process.critical)),
      });
  },
});
