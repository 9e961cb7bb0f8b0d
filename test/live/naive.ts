/**
 * Goes through every schedule of a program from its start, on real promises and with clocks that count whole
 * milliseconds. It shares no code with the checker, and merges no states.
 */
import { start, STORE } from "./programs.js";

const drained = () => new Promise((resolve) => setImmediate(resolve));

/** Every situation that some schedule passes through, as `[store, ...logs]`. Undefined if there are too many schedules. */
export async function situationsOf(program, mostSchedules) {
  const situations = new Set<string>();
  const waiting = [[]];
  for (let schedules = 0; waiting.length > 0; schedules++) {
    if (schedules === mostSchedules) return undefined;
    const picks = waiting.pop();
    let used = 0;
    const pick = (count) => {
      if (used === picks.length) {
        for (let other = 1; other < count; other++) waiting.push([...picks, other]);
        picks.push(0);
      }
      return picks[used++];
    };
    await runOnce(program, pick, (situation) => situations.add(JSON.stringify(situation)));
  }
  return situations;
}

async function runOnce({ clients, failedCalls }, pick, note) {
  const store = { n: 0 };
  const network = new Set<() => void>();
  const unanswered = new Set<(error: object) => void>();
  let step = 0;

  const call = (method, args) =>
    new Promise((resolve, reject) => {
      const answer = (settle, value) => network.add(() => unanswered.delete(reject) && settle(value));
      unanswered.add(reject);
      network.add(() => {
        try {
          answer(resolve, STORE[method](store, ...args));
        } catch (error) {
          answer(reject, error);
        }
      });
    });
  const db = Object.fromEntries(Object.keys(STORE).map((method) => [method, (...args) => call(method, args)]));

  const clocks = clients.map(() => ({ now: 0, readAt: 0, timers: new Set<{ due; delay; fire }>() }));
  const logs = clients.map((client, at) => {
    const clock = clocks[at];
    const setTimeout = (fire, delay) => {
      // A step may come at any time. Once every timer is overdue, more time changes nothing.
      const last = Math.max(clock.now, ...[...clock.timers].map(({ due }) => due));
      if (clock.readAt !== step) clock.now += pick(last - clock.now + 1);
      clock.readAt = step;
      const timer = { due: clock.now + delay, delay, fire };
      clock.timers.add(timer);
      return timer;
    };
    return start(client, { db, setTimeout, clearTimeout: (timer) => clock.timers.delete(timer) });
  });

  const dueFirst = (clock) =>
    [...clock.timers]
      .filter((timer, at, all) =>
        all.every(
          ({ due, delay }, other) => due > timer.due || (due === timer.due && (other >= at || delay !== timer.delay)),
        ),
      )
      .map((timer) => () => {
        clock.timers.delete(timer);
        clock.now = Math.max(clock.now, timer.due);
        timer.fire();
      });
  const deliver = (arrive) => () => (network.delete(arrive), arrive());
  const fail = (reject) => () => (failedCalls--, unanswered.delete(reject), reject({ code: "ECONNRESET" }));

  for (;;) {
    await drained();
    note([store.n, ...logs]);
    const events = [
      ...[...network].map(deliver),
      ...clocks.flatMap(dueFirst),
      ...(failedCalls > 0 ? [...unanswered].map(fail) : []),
    ];
    if (events.length === 0) return;
    step++;
    events[pick(events.length)]();
  }
}
