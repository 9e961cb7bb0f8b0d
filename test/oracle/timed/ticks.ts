/**
 * What a timed cluster means, by counting ticks, with nothing taken from src/. A timer draws its true length when it is
 * set. At a paused node, what has no time left just waits.
 */
const range = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, index) => from + index);
const product = (lists) => lists.reduce((all, list) => all.flatMap((some) => list.map((one) => [...some, one])), [[]]);
const full = (fault) => (typeof fault === "number" ? { budget: fault } : (fault ?? { budget: 0 }));
const sorted = (record) => Object.entries(record).sort(([one], [other]) => (one < other ? -1 : 1));

export class Ticks {
  readonly ids: string[];
  /** Ticks in a length of 1. The only drift is 50%. */
  readonly unit: number;
  private readonly roles = {};

  constructor(private readonly config) {
    for (const [name, role] of Object.entries(config.roles))
      for (const id of role.count ? range(1, role.count).map((n) => name + n) : [name]) this.roles[id] = role;
    this.ids = Object.keys(this.roles);
    this.unit = config.time.driftPercent ? 2 : 1;
  }

  starts() {
    const nodes = this.ids.map((id) => [id, { state: this.roles[id].init(), up: true, paused: false, timers: {} }]);
    const spent = { losses: 0, pauses: 0, restarts: 0 };
    const first = { nodes: Object.fromEntries(nodes), mail: [], pauseLeft: null, spent };
    return this.ids.reduce((all, id) => all.flatMap((one) => this.call(one, id, this.roles[id].start)), [first]);
  }

  keyOf({ nodes, mail, pauseLeft, spent }): string {
    const timers = this.ids.map((id) => sorted(nodes[id].timers));
    return JSON.stringify([this.viewOf({ nodes, mail }), timers, this.onLinks(mail, true), pauseLeft, spent]);
  }

  /** All that a property can see. */
  viewOf({ nodes, mail }): string {
    const seen = this.ids.map((id) => [nodes[id].state.phase, nodes[id].state.sent, nodes[id].up, nodes[id].paused]);
    return JSON.stringify([seen, this.onLinks(mail, false)]);
  }

  /** Undefined if something must happen first. */
  tick(before) {
    const world = copyOf(before);
    const lessOne = (left, id) => (left === 0 && !world.nodes[id]?.paused ? NaN : left && left - 1);
    const lefts = [(world.pauseLeft = lessOne(world.pauseLeft, undefined))];
    for (const message of world.mail) lefts.push((message.left = lessOne(message.left, message.to)));
    for (const [id, { timers }] of Object.entries(world.nodes))
      for (const name in timers) lefts.push((timers[name] = lessOne(timers[name], id)));
    return lefts.some(Number.isNaN) ? undefined : world;
  }

  /** Each with the name of its rule if that is fair. */
  *steps(world) {
    const { network } = this.config;
    const [losses, pauses, restarts] = ["losses", "pauses", "restarts"].map((kind) => full(this.config.faults[kind]));
    const strikes = (kind, fault, id) => world.spent[kind] < fault.budget && (fault.nodes?.includes(id) ?? true);
    const changed = (change, kind?) => {
      const next = copyOf(world);
      change(next);
      if (kind) next.spent[kind]++;
      return next;
    };
    const by = (kind, node, nexts, fair?) =>
      nexts.map((next) => ({ kind, node, next, fair: fair && `${kind} ${fair}` }));
    for (const [at, { from, to, type }] of world.mail.entries()) {
      const take = (next) => next.mail.splice(at, 1);
      if (strikes("losses", losses, to)) yield* by("lose", undefined, [changed(take, "losses")]);
      const isFirst = world.mail.findIndex((other) => other.from === from && other.to === to) === at;
      if (world.nodes[to].paused || (network.order === "fifo" && !isFirst)) continue;
      const handler = (me, context) => this.roles[to].on[type](me, { type }, { ...context, from });
      yield* by("deliver", to, this.call(changed(take), to, handler), network.fair && `${from} ${to}`);
    }
    for (const id of this.ids) {
      const [{ up, paused, state, timers }, role] = [world.nodes[id], this.roles[id]];
      const set =
        (fields, pauseLeft = world.pauseLeft) =>
        (next) => {
          Object.assign(next.nodes[id], fields);
          next.pauseLeft = pauseLeft;
        };
      if (!up) yield* by("restart", id, this.call(changed(set({ up: true })), id, role.recover), restarts.fair && id);
      if (up && strikes("restarts", restarts, id)) {
        const fields = { up: false, paused: false, timers: {}, state: { phase: 0, sent: state.sent } };
        for (const mail of this.survivors(world.mail, id, restarts.inFlight))
          yield* by("crash", id, [{ ...changed(set(fields), "restarts"), mail }]);
      }
      if (paused) yield* by("resume", id, [changed(set({ paused: false }, null))], pauses.fair && id);
      if (!up || paused) continue;
      if (strikes("pauses", pauses, id))
        yield* by("pause", id, [changed(set({ paused: true }, this.inTicks(pauses.longest)), "pauses")]);
      for (const { when, run, fair } of Object.values(role.actions))
        if (when(state)) yield* by("action", id, this.call(world, id, run), fair && id);
      for (const timer of Object.keys(timers).filter((timer) => timers[timer] === 0)) {
        const [name, key] = timer.split(":");
        const handler = (me, context) => role.timers[name](me, { ...context, key: key || undefined });
        yield* by(
          "timer",
          id,
          this.call(
            changed((next) => delete next.nodes[id].timers[timer]),
            id,
            handler,
          ),
        );
      }
    }
  }

  private inTicks(length: number | undefined) {
    return length === undefined ? null : length * this.unit;
  }

  private onLinks(mail, withTime: boolean) {
    const link = ({ from, to }) => `${from}>${to}`;
    const text = (message) => `${link(message)} ${message.type}${withTime ? message.left : ""}`;
    const byLink = mail.toSorted((one, other) => (link(one) < link(other) ? -1 : Number(link(one) > link(other))));
    return this.config.network.order === "fifo" ? byLink.map(text) : mail.map(text).sort();
  }

  private survivors(mail, id: string, inFlight: string) {
    const fates = mail.map(({ from, to }) =>
      to === id || (from === id && inFlight === "lost")
        ? [false]
        : from === id && inFlight === "any"
          ? [true, false]
          : [true],
    );
    const isBehindLost = (kept, at) =>
      mail.slice(0, at).some(({ from, to }, earlier) => !kept[earlier] && from === mail[at].from && to === mail[at].to);
    return product(fates)
      .filter((kept) => this.config.network.order !== "fifo" || !kept.some((is, at) => is && isBehindLost(kept, at)))
      .map((kept) => mail.filter((_, at) => kept[at]));
  }

  private call(before, self: string, handler) {
    const world = copyOf(before);
    const { state, timers } = world.nodes[self];
    const { maxDelay } = this.config.network;
    const started = {};
    const peers = (role?) => this.ids.filter((id) => id !== self && id.startsWith(role ?? ""));
    const send = (to, { type }) => {
      const left = this.inTicks(typeof maxDelay === "function" ? maxDelay({ from: self, to }) : maxDelay);
      if (world.nodes[to].up) world.mail.push({ from: self, to, type, left });
    };
    const clearTimer = (name, key = "") => [started, timers].forEach((all) => delete all[`${name}:${key}`]);
    const setTimer = (name, length, key = "") =>
      (started[`${name}:${key}`] = typeof length === "number" ? { min: length, max: length } : length);
    const broadcast = (message) => peers().forEach((id) => send(id, message));
    handler(state, { self, peers, send, broadcast, setTimer, clearTimer });

    const most = (span) => span * this.unit + Math.abs(span) * (this.unit - 1);
    const lengths = Object.values(started);
    const shareClock = (lefts) =>
      lengths.every((one, i) => lengths.every((other, j) => lefts[i] - lefts[j] <= most(one.max - other.min)));
    return product(lengths.map(({ min, max }) => range(0 - most(-min), most(max))))
      .filter(shareClock)
      .map((lefts) => {
        const next = copyOf(world);
        Object.keys(started).forEach((timer, at) => (next.nodes[self].timers[timer] = lefts[at]));
        return next;
      });
  }
}

function copyOf({ nodes, mail, pauseLeft, spent }) {
  const copies = {};
  for (const id in nodes) copies[id] = { ...nodes[id], state: { ...nodes[id].state }, timers: { ...nodes[id].timers } };
  return { nodes: copies, mail: mail.map((message) => ({ ...message })), pauseLeft, spent: { ...spent } };
}

/** Every state with its edges and the fewest steps to it, ticks being free. Undefined if there are too many. */
export function tickGraph(ticks: Ticks, most: number) {
  const vertices = new Map();
  const vertexOf = (world) => {
    const key = ticks.keyOf(world);
    if (!vertices.has(key)) vertices.set(key, { world, view: ticks.viewOf(world), edges: undefined, depth: undefined });
    return vertices.get(key);
  };
  const starts = ticks.starts().map(vertexOf);
  for (let level = [...starts], depth = 0; level.length > 0; depth++) {
    const nextLevel = [];
    for (const vertex of level) {
      if (vertex.edges) continue;
      if (vertices.size > most) return undefined;
      vertex.depth = depth;
      vertex.edges = Array.from(ticks.steps(vertex.world), ({ next, ...step }) => ({ ...step, to: vertexOf(next) }));
      nextLevel.push(...vertex.edges.map(({ to }) => to));
      const later = ticks.tick(vertex.world);
      if (later) level.push((vertex.later = vertexOf(later)));
    }
    level = nextLevel;
  }
  return { starts, vertices: [...vertices.values()] };
}
