/**
 * Tables local code apart from what a step composes around it. A view of the node's slot gives the outline, and a change
 * gives the next state. So the code runs once for each local state, and links, budgets, bounds and observers are learned
 * once for each outline.
 */
import assert from "node:assert";
import { encodeInOrder } from "../../../values/encode.js";
import { type Rename, snapshot } from "../../../values/snapshot.js";
import { aside } from "../../execute.js";
import { Reshape, WITHOUT_REACTIONS } from "../../slots.js";
import type { System } from "../../system.js";
import type { Transform } from "../../transform.js";
import type { StepRun } from "../step-run.js";
import type { ClusterNode, NodeState, Topology } from "../topology.js";
import { type LocalState, LocalStates, Outlines, type Reaction } from "./catalogue.js";
import { type Transposition, transpositionsIn, type HasImages, imageOf } from "./images.js";
import type { LocalCode, Occasion } from "./local-code.js";
import { enact } from "./outline.js";
import { Precedents } from "./precedents.js";
import { DIRECT, LocalRule, Rehearser, SUSPECT, type Untabled } from "./rehearser.js";

/** A larger orbit is left to the check of whole rules, which has other ways than to try each image. */
const MOST_IMAGES = 2000;

/** Local code on one occasion. */
interface Trigger extends HasImages<Trigger> {
  readonly rule: LocalRule;
  readonly node: ClusterNode;
  readonly reactions: Map<LocalState, Reaction | Untabled>;
  /** Gives the number of the outline, or else `Untabled`. */
  readonly view: Transform<NodeState, number>;
  /** By course. */
  readonly changes: Transform<NodeState, NodeState>[];
}

const tabled = new WeakMap<System, Reactions>();

/** Runs local code in a step: from the table, if the step is being probed for one. Returns false if a guard refuses. */
export function react<Given extends Occasion>(run: StepRun, code: LocalCode<Given>, occasion: Given): boolean {
  const { topology, transaction } = run;
  const { tablesReactionsOf, keptReactions = 0 } = transaction.options;
  const system = tablesReactionsOf as System | undefined;
  if (!system || run.isInHandler || transaction.effects.has(topology.node(occasion.node).state))
    return code.run(run, occasion);
  let reactions = tabled.get(system);
  if (!reactions) tabled.set(system, (reactions = new Reactions(topology, system, keptReactions)));
  return reactions.perform(run, code, occasion);
}

class Reactions {
  private readonly triggers = new Map<LocalCode, Map<string, Trigger>>();
  private readonly outlines = new Outlines();
  private readonly rehearser: Rehearser;
  private readonly transpositions: readonly Transposition[];
  private states: LocalStates;
  private triggerCount = 0;
  private kept = 0;

  constructor(
    private readonly topology: Topology,
    private readonly system: System,
    private readonly mostKept: number,
  ) {
    this.states = new LocalStates(topology);
    this.rehearser = new Rehearser(system, this.outlines);
    this.transpositions = system.isScouted ? [] : transpositionsIn(system.symmetric);
  }

  perform(run: StepRun, code: LocalCode, occasion: Occasion): boolean {
    const { transaction } = run;
    const trigger = this.triggerOf(code, occasion, run.step);
    const { node } = trigger;
    const number = transaction.view(node.state, trigger.view);
    if (number === SUSPECT) transaction.needsConfirming = true;
    if (number < 0) return code.run(run, occasion);
    const { courses } = this.outlines.list[number];
    if (courses[0].end === "refused") return false;
    transaction.code = transaction.handler = code.handlerFor(occasion);
    transaction.meter?.identify(run.step);
    transaction.meter?.passOver(transaction.code);
    const course = enact(courses, run, node);
    if (courses[course].end === "changed") transaction.update(node.state, this.changeOf(trigger, course));
    return true;
  }

  private triggerOf(code: LocalCode, occasion: Occasion, step: LocalRule["step"]): Trigger {
    let triggers = this.triggers.get(code);
    if (!triggers) this.triggers.set(code, (triggers = new Map()));
    const key = encodeInOrder([occasion.node, occasion.peer, occasion.channel, occasion.message]);
    const known = triggers.get(key);
    if (known) return known;
    const view: Trigger["view"] = {
      key: `outline(${this.triggerCount++})`,
      isReaction: true,
      apply: (value) => {
        const reaction = this.reactionOf(trigger, value);
        return typeof reaction === "number" ? reaction : reaction.outline.number;
      },
      renamed: (rename) => this.renamed(trigger, rename).view,
    };
    const rule = new LocalRule(this.topology, code, occasion, {
      kind: step.kind,
      name: step.name,
      action: step.action,
    });
    const node = this.topology.node(occasion.node);
    const trigger: Trigger = { rule, node, reactions: new Map(), view, changes: [], images: [] };
    triggers.set(key, trigger);
    return trigger;
  }

  private changeOf(trigger: Trigger, course: number): Transform<NodeState, NodeState> {
    return (trigger.changes[course] ??= {
      key: `after(${trigger.view.key},${course})`,
      isReaction: true,
      apply: (value) => {
        const reaction = this.reactionOf(trigger, value);
        assert(typeof reaction !== "number", "A change is made only where its outline was seen.");
        return reaction.results[course].value;
      },
      renamed: (rename) => this.changeOf(this.renamed(trigger, rename), course),
    });
  }

  private readonly renamed = ({ rule }: Trigger, rename: Rename): Trigger => {
    const { node, peer, channel, message } = rule.occasion;
    const occasion = {
      node: rename(node),
      peer: typeof peer === "string" ? rename(peer) : peer,
      channel,
      message: snapshot(message, rename, this.topology.messages),
    };
    return this.triggerOf(rule.code, occasion, rule.step);
  };

  private reactionOf(trigger: Trigger, value: NodeState): Reaction | Untabled {
    if (this.kept > this.mostKept) this.forget();
    const state = this.states.ofStored(trigger.node, value);
    return trigger.reactions.get(state) ?? aside(this.system, () => this.studyOrbit(trigger, state));
  }

  /** The symmetry check takes transforms on trust, so each image of a reaction must be the reaction of that image. */
  private studyOrbit(origin: Trigger, originState: LocalState): Reaction | Untabled {
    const { states, rehearser } = this;
    const first = rehearser.study(origin.rule, originState, states);
    const orbit = [{ trigger: origin, state: originState, reaction: first }];
    origin.reactions.set(originState, first);
    let failure = typeof first === "number" ? first : undefined;
    for (const from of orbit) {
      for (const transposition of this.transpositions) {
        const trigger = imageOf(from.trigger, transposition, this.renamed);
        const state = imageOf(from.state, transposition, states.renamed);
        let reaction = trigger.reactions.get(state);
        if (reaction === undefined) {
          trigger.reactions.set(state, (reaction = failure ?? rehearser.study(trigger.rule, state, states)));
          if (orbit.push({ trigger, state, reaction }) > MOST_IMAGES)
            throw (this.system.slots.overflow ??= new Reshape(WITHOUT_REACTIONS));
        }
        if (typeof reaction === "number") failure ??= reaction;
        else if (!failure && !this.isImage(from.reaction as Reaction, transposition, reaction)) failure = DIRECT;
      }
    }
    this.system.slots.expectCurrent();
    this.kept += orbit.length;
    if (failure) for (const { trigger, state } of orbit) trigger.reactions.set(state, failure);
    return failure ?? first;
  }

  private isImage({ outline, results }: Reaction, transposition: Transposition, other: Reaction): boolean {
    return (
      imageOf(outline, transposition, this.outlines.renamed) === other.outline &&
      results.every((state, course) => imageOf(state, transposition, this.states.renamed) === other.results[course])
    );
  }

  private forget(): void {
    this.states = new LocalStates(this.topology);
    for (const triggers of this.triggers.values()) {
      for (const { rule, reactions } of triggers.values()) {
        reactions.clear();
        rule.precedents = new Precedents();
      }
    }
    this.kept = 0;
  }
}
