import { Code, type Maker, type Scope } from "./code.js";
import {
  actionOptions,
  commonStepScope,
  declaration,
  isUnchanged,
  type Setting,
  STEP_EFFECTS,
} from "./declarations.js";
import { DIAL_FIELDS, dialProperties, dialScope, turns } from "./dials.js";
import { fieldsOf, initialValue, pickFields } from "./fields.js";
import type { Recipe } from "./models.js";
import { faultsSource, networkSource } from "./network.js";
import type { Tape } from "./tape.js";

const KINDS = ["start", "deliver", "action", "environment", "lose", "reset", "crash", "restart", "partition", "heal"];
/** How many nodes play roles `a` and `b`. */
const SIZES = [[2], [2], [2], [1, 1], [2, 1], [3], [2], [1, 1], [2, 1], [3], [2], [1, 1], [2], [2, 2]];

export function clusterSource(recipe: Recipe): string {
  return new ClusterWriter(recipe).source();
}

class ClusterWriter {
  private readonly sizes: number[];
  private readonly roles: string[];
  private readonly fields: string[];
  private readonly ghostFields: string[];
  /** The fields whose values travel in every message and tag. */
  private readonly carried: string[];
  private readonly hasChannels: boolean;
  private readonly hasTags: boolean;
  private readonly setting: Setting;

  constructor(private readonly recipe: Recipe) {
    const { shape, dialect, isLive, hasDials } = recipe;
    this.sizes = shape.pick(SIZES);
    this.roles = ["a", "b"].slice(0, this.sizes.length);
    this.fields = pickFields(this.code(shape), shape.pick([1, 1, 2]));
    this.ghostFields = shape.oneIn(6) ? [this.fields[0]] : pickFields(this.code(shape), shape.pick([0, 0, 0, 1]));
    this.carried = shape.oneIn(3) ? [this.fields[0]] : [];
    this.hasChannels = shape.oneIn(5);
    this.hasTags = shape.oneIn(4);
    this.setting = {
      dialect,
      isLive,
      hasDials,
      world: (name) => this.world(name),
      step: (name) => this.step(name),
      changes: (name) => this.changes(name),
    };
  }

  source(): string {
    const { shape, actions, declarations, hasDials } = this.recipe;
    const code = this.code(shape);
    const ids = this.roles.flatMap((role, at) => [1, 2, 3].slice(0, this.sizes[at]).map((number) => role + number));
    const owners = actions.map((tape, at) => (at === 0 ? "a" : tape.pick([...this.roles, "environment"])));
    const actionsOf = (owner: string, write: (tape: Tape, name: string) => string) =>
      actions.flatMap((tape, at) => (owners[at] === owner ? [write(tape, `act${at}`)] : []));
    const roles = this.roles.map((role, at) => {
      const own = actionsOf(role, (tape, name) => this.nodeAction(tape, name));
      return `${role}: { count: ${this.sizes[at]}, ${this.role(this.recipe.spares[at])}\nactions: { ${own.join(",\n")} } },`;
    });
    const [, , ghostTape] = this.recipe.spares;
    const hasGhost = this.ghostFields.length > 0;
    return [
      `const IDS = ${JSON.stringify(ids)}, roleOf = (id) => id[0];`,
      `return cluster({ roles: {\n${roles.join("\n")} },`,
      `network: ${networkSource(code, this.setting, this.hasChannels)}, faults: ${faultsSource(code, this.setting)},`,
      `${hasGhost || hasDials ? `ghost: ${initialValue(code, this.ghostFields, hasDials ? DIAL_FIELDS : "")}` : ""} })`,
      this.hasTags ? this.tagger(ghostTape) : "",
      hasGhost && !(owners.includes("environment") && ghostTape.oneIn(2)) ? this.observer(ghostTape) : "",
      shape.oneIn(4) && this.fields.includes("n") ? ".bounds({ small: { a: (me) => me.n < 2 } })" : "",
      ...actionsOf("environment", (tape, name) => this.environmentAction(tape, name)),
      ...(hasDials
        ? [
            turns(this.recipe, this.setting, "environment", "s.ghost"),
            dialProperties(this.recipe, this.setting, "w.ghost"),
          ]
        : []),
      ...declarations.map((tape, position) => declaration(tape, this.setting, position, this.recipe.claims)),
    ].join("\n");
  }

  private code(tape: Tape): Code {
    return new Code(tape, this.recipe.dialect);
  }

  private role(tape: Tape): string {
    const handler = (isRequest: boolean) => {
      const seen = {
        reads: fieldsOf("message", this.carried),
        ints: [() => "message.v"],
        ids: ["c.from", "(message.id ?? c.from)"],
      };
      const reply = isRequest && tape.oneIn(2) ? this.send(this.handler(tape, seen), "c.from", "Q") : "";
      const kept = this.carried.filter(() => tape.oneIn(3)).map((field) => `me.${field} = message.${field};`);
      return `(me, message, c) { ${kept.join("")} ${tape.oneIn(6) ? "" : this.handler(tape, seen).statement()} ${reply} }`;
    };
    const hook = () => `(me, c) => { ${this.handler(tape).statement()} }`;
    const initial = initialValue(this.code(tape), this.fields);
    const named = `{ ...${initial}, who: ${this.code(tape).ordered("IDS[0]", "self")} }`;
    return [
      this.recipe.dialect.style === "plain" ? "" : "symmetric: true, ",
      `init: ({ self }) => (${this.fields.includes("who") && tape.oneIn(3) ? named : initial}), `,
      tape.entry(2, "durable", () => `["${tape.pick(this.fields)}"]`),
      `\non: { P${handler(true)},\nQ${handler(false)} },\n`,
      tape.entry(4, "start", hook),
      tape.entry(2, "recover", hook),
    ].join("");
  }

  private handler(tape: Tape, more: Scope = {}): Code {
    const own = fieldsOf("me", this.fields);
    const send: Maker = (code) => code.withId((to) => this.send(code, to, tape.pick(["P", "Q"])));
    // How many choices come before a full link, and so the number of cuts, depends on the order of the loop.
    const inLoop = (code: Code) => (code.readsOrder ? code : code.withoutChoice());
    const sendToEach: Maker = (code) => `for (const to of me.ids) { ${this.send(inLoop(code), "to", "Q")} }`;
    const effects = [send, ...STEP_EFFECTS, ...(this.fields.includes("ids") ? [sendToEach] : [])];
    const scope = { reads: own, writes: own, ids: ["c.self"], choose: ["c.choose"], effects };
    return this.code(tape).with(scope).with(more);
  }

  private send(code: Code, to: string | undefined, type: string): string {
    const { tape } = code;
    // Sending a part of the state tests that a later change to it does not reach the message.
    const parts = this.carried.map((field) => `, ${field}: me.${field}`);
    const extra = tape.pick(["", "", "", ", id: c.self"]) + parts.join("");
    const message = `{ type: "${type}", v: ${tape.oneIn(2) ? code.small() : 0}${extra} }`;
    const channel = this.hasChannels ? tape.pick(["", ', "two"', ', c.channel ?? "two"']) : "";
    return to ? `c.send(${to}, ${message}${channel});` : `c.broadcast(${message}${channel});`;
  }

  private nodeAction(tape: Tape, name: string): string {
    const isEach = tape.oneIn(2);
    const options = actionOptions(tape, this.setting, tape.oneIn(3) ? 4 : 1);
    const code = this.handler(tape, { ids: ["c.peer"] });
    const send = () => this.send(code, isEach ? "c.peer" : undefined, tape.pick(["P", "P", "Q"]));
    const body = tape.make(
      send,
      () => `${send()} ${code.statement()}`,
      () => `${send()} ${send()}`,
      () => code.block(),
    );
    const guard = this.code(tape).with({ reads: fieldsOf("me", this.fields), ids: ["c.self", "c.peer"] });
    const when = name === "act0" ? "" : tape.entry(2, "when", () => `(me, c) => ${guard.bool()}`);
    const each = isEach ? `each: ({ peers }) => ${code.ordered("peers().slice(0, 1)", "peers()")}, ` : "";
    return `${name}: { ${each}${options}${when}run(me, c) { ${body} } }`;
  }

  private environmentAction(tape: Tape, name: string): string {
    const subject = tape.pick(["", "id", "pair"]);
    const ids = { "": [], id: ["it"], pair: ["it[0]", "it[1]"] }[subject];
    const pairs = "ids().flatMap((one) => ids().filter((other) => other !== one).map((other) => [one, other]))";
    const each = subject ? `each: ({ ids }) => ${subject === "id" ? "ids()" : pairs}, ` : "";
    const call: Maker = (code) => {
      const handler = () => this.handler(tape, { ids, ints: [() => "seen"] }).statement();
      const seen = code.int();
      return code.withId(
        (id) => `{ const seen = ${seen}; c.call(roleOf(${id}), ${id}, (me, c) => { ${handler()} }); }`,
      );
    };
    const crash: Maker = (code) => code.withId((id) => `c.crash(${id}${tape.pick(["", ', "lost"', ', "kept"'])});`);
    const reader = this.code(tape)
      .with(this.world("c"))
      .with({ ids })
      .with(this.recipe.hasDials ? dialScope("c.ghost") : {});
    const writes = fieldsOf("c.ghost", this.ghostFields);
    const run = reader.with({ writes, choose: ["c.choose"], effects: [call, call, call, crash, ...STEP_EFFECTS] });
    const options = actionOptions(tape, this.setting, 2);
    const body = run.block();
    const when = tape.entry(2, "when", () => `(c, it) => ${reader.bool()}`);
    return `.environment("${name}", { ${each}${options}${when}run(c, it) { ${body} } })`;
  }

  private tagger(tape: Tape): string {
    const tag = tape.pick(["t.delivered?.message.v ?? 1", "1 - (t.delivered?.tag.v ?? 0)", "sent.message.v"]);
    const parts = this.carried.map((field) => `, ${field}: sent.message.${field}`).join("");
    return `.tag((sent, t) => ({ v: ${tag}${parts}${tape.oneIn(3) ? ", cause: t.delivered?.from" : ""} }))`;
  }

  private observer(tape: Tape): string {
    const ghost = fieldsOf("ghost", this.ghostFields);
    const code = this.code(tape)
      .with(this.world(tape.pick(["before", "after"])))
      .with(this.step("t"))
      .with({ reads: ghost, writes: ghost });
    const body = `if (t.node) { ${code.with({ ids: ["t.node"] }).statement()} }`;
    return `.observe((ghost, t, before, after) => { ${this.recipe.hasDials ? "if (isTurn(t)) return; " : ""}${tape.oneIn(3) ? code.statement() : body} })`;
  }

  private envelope(name: string): Scope {
    return {
      reads: [`${name}.message`, ...(this.hasTags ? [`${name}.tag`] : [])].flatMap((it) => fieldsOf(it, this.carried)),
      ints: [() => `${name}.message.v`, ...(this.hasTags ? [() => `${name}.tag.v`] : [])],
      bools: [() => `${name}.message.type === "P"`, () => `${name}.dropped === undefined`],
      ids: [`${name}.from`, `${name}.to`],
    };
  }

  private world(w: string): Scope {
    const node = (name: string): Scope => ({
      reads: fieldsOf(`${name}.state`, this.fields),
      bools: [() => `${name}.up`],
      ids: [`${name}.id`],
    });
    const nodes = (code: Code) => `${w}.nodes.${code.tape.pick(this.roles)}`;
    const pair = (code: Code, use: (one: string, other: string) => string) =>
      code.withId((one) => code.withId((other) => use(one, other), "some"), "some");
    const envelope = (name: string) => this.envelope(name);
    return {
      reads: fieldsOf(`${w}.ghost`, this.ghostFields),
      ints: [
        (code) => `${w}.${code.tape.pick(["inFlight().length", "inFlightCount()"])}`,
        (code) => code.count(nodes(code), node),
        (code) => code.count(nodes(code), node),
        (code) => code.count(`${w}.inFlight()`, envelope),
      ],
      bools: [
        (code) => code.test(nodes(code), node),
        (code) => code.test(nodes(code), node),
        (code) => code.withId((id) => code.test(`[${w}.node(roleOf(${id}), ${id})]`, node), "some"),
        (code) => pair(code, (one, other) => `!${w}.connected(${one}, ${other})`),
        (code) => pair(code, (one, other) => code.test(`${w}.link(${one}, ${other})`, envelope)),
      ],
    };
  }

  private changes(t: string): Scope {
    const node = (world: string, id: string) => `${t}.${world}.node(roleOf(${id}), ${id}).state`;
    const ofNode: Maker = (code) =>
      code.withId((id) => isUnchanged(code, node("before", id), node("after", id), this.fields), "some");
    const ofGhost: Maker = (code) => isUnchanged(code, `${t}.before.ghost`, `${t}.after.ghost`, this.ghostFields);
    return { bools: this.ghostFields.length > 0 ? [ofNode, ofGhost] : [ofNode] };
  }

  private step(t: string): Scope {
    const { ints, bools } = commonStepScope(t);
    const envelope = (name: string) => this.envelope(name);
    return {
      ints: [...ints, (code) => code.count(`${t}.sent`, envelope)],
      bools: [
        ...bools,
        (code) => `${t}.kind !== "${code.tape.pick(KINDS)}"`,
        (code) => `${t}.delivered === undefined || ${code.test(`[${t}.delivered]`, envelope)}`,
        (code) => code.withId((id) => `${t}.node === ${id}`, "some"),
      ],
    };
  }
}
