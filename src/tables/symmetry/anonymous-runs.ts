/**
 * For orbits too large to search, such as that of a queue of ten ids. Ids that a rule only carries around are replaced
 * by opaque tokens. If no token trips, and the code cannot come by an id on its own, then the run is the same whichever
 * nodes the tokens stand for. What is left is the far smaller orbit of the ids that kept their names.
 */
import { gather } from "../../model/branches.js";
import { execute } from "../../model/execute.js";
import { testsIn } from "../../model/reads.js";
import type { Slot } from "../../model/slots.js";
import { Anonymity } from "../../model/source/anonymity.js";
import { SpecError } from "../../model/spec-error.js";
import { opaqueToken } from "../../values/opaque.js";
import type { Rename } from "../../values/snapshot.js";
import type { Assignment } from "./assignments.js";
import { Image, type Run } from "./image.js";
import { nodesIn } from "./permutation.js";
import type { Symmetry } from "./symmetry.js";

/** Ids with fewer placements than this are cheaper to try. Small groups never get here. */
const FEWEST_PLACEMENTS = 200;
const SMALL_GROUP = 6;

/** Ends an attempt. */
class NotAnonymous extends SpecError {}

export class AnonymousRuns {
  private readonly tokens: ReadonlyMap<string, string>;
  private readonly anonymity: Anonymity;
  private readonly isWorthTrying: boolean;
  private tripped: string | undefined;

  constructor(private readonly symmetry: Symmetry) {
    const { nodes } = symmetry;
    const tokenFor = (id: string, index: number): string =>
      opaqueToken(`?${index}`, () => {
        this.tripped ??= id;
        throw new NotAnonymous(`${id} was used by name.`);
      });
    this.tokens = new Map(nodes.map((id, index) => [id, tokenFor(id, index)]));
    this.anonymity = new Anonymity(nodes);
    this.isWorthTrying = nodes.length > SMALL_GROUP && !symmetry.system.dropping;
  }

  /**
   * Whether `holds` is true of the origin with some of its ids hidden. It gets the rule's runs on the tokens, and the
   * origin's own runs with tokens put in afterward. Each id that trips gets its name back for another attempt.
   */
  prove(origin: Image, holds: (hidden: Image, expected: Image) => boolean): boolean {
    const hasReactions = ({ reads }: Run): boolean => testsIn(reads).some(({ view }) => view?.isReaction);
    if (!this.isWorthTrying || origin.runs.some(hasReactions)) return false;
    const { named, carried } = this.idsIn(origin);
    while (this.placementsOf(carried, named) >= FEWEST_PLACEMENTS) {
      this.tripped = undefined;
      try {
        if (holds(...this.hide(origin, named)) && this.tripped === undefined) return true;
      } catch (thrown) {
        if (!(thrown instanceof NotAnonymous)) throw thrown;
      }
      if (this.tripped === undefined) return false;
      named.add(this.tripped);
    }
    return false;
  }

  /** Ids that the checker itself may hand to the rule keep their names: those in its key, its slots and its transforms. */
  private idsIn(origin: Image): { named: Set<string>; carried: Set<string> } {
    const { symmetry } = this;
    const tests = origin.runs.flatMap(({ reads }) => testsIn(reads));
    const writes = origin.runs.flatMap((run) => run.writes);
    const members = origin.runs.flatMap(({ listed }) => listed.flatMap((set) => [...set.members.values()]));
    const slots = [...tests.map(({ slot }) => slot), ...writes.map(({ slot }) => slot), ...members];
    const named = nodesIn(symmetry.nodes, [symmetry.rules[origin.rule].key, slots.map(({ path }) => path)]);
    const note: Rename = (text) => (named.add(text), text);
    for (const { view } of tests) view?.renamed(note);
    for (const write of writes) if ("change" in write) write.change.renamed(note);
    return {
      named,
      carried: nodesIn(
        symmetry.nodes,
        tests.map(({ slot }) => origin.at(slot).value),
      ),
    };
  }

  private placementsOf(carried: ReadonlySet<string>, named: ReadonlySet<string>): number {
    let placements = 1;
    for (const group of this.symmetry.system.symmetric) {
      const free = group.filter((id) => !named.has(id));
      free.filter((id) => carried.has(id)).forEach((_, placed) => (placements *= free.length - placed));
    }
    return placements;
  }

  private hide(origin: Image, named: ReadonlySet<string>): [hidden: Image, expected: Image] {
    const { assignments } = this.symmetry;
    const rename: Rename = (text) => (named.has(text) ? text : (this.tokens.get(text) ?? text));
    const conceal = ({ slot, value }: Assignment): Assignment => assignments.ofCopy(slot, value, rename);
    const state: Assignment[] = [];
    const at = (slot: Slot): Assignment => (state[slot.index] ??= conceal(this.expectSilent(origin.at(slot))));
    const expectedRuns = origin.runs.map((run) => {
      return { ...run, writes: run.writes.map((write) => ("change" in write ? write : conceal(write))) };
    });
    return [
      Image.origin(origin.rule, assignments, at, (image) => this.run(image)),
      Image.origin(origin.rule, assignments, at, () => expectedRuns),
    ];
  }

  private expectSilent(assignment: Assignment): Assignment {
    if (!this.anonymity.holdsForData(assignment.value)) throw new NotAnonymous("An id could be cut from a string.");
    return assignment;
  }

  private run(image: Image): Run[] {
    const { system, rules } = this.symmetry;
    const rule = rules[image.rule];
    const entered = new Set<unknown>();
    const options = { record: "flat", watchesOrder: true, entered } as const;
    const { list, exposed } = gather(execute(system, rule, (slot) => image.at(slot).value, [], options));
    const handed = [
      rule.key.slice(1),
      list.map(({ listed }) => listed.map((set) => [...set.members.values()].map(({ path }) => path.at(-1)))),
    ];
    const isSilent =
      this.anonymity.holdsForData(handed) && [...entered].every((code) => this.anonymity.holdsForCode(code));
    // Other orders are not tried on tokens.
    if (!isSilent || exposed.size > 0 || this.tripped !== undefined || list.some(({ error }) => error)) {
      throw new NotAnonymous("The rule may tell ids apart.");
    }
    return list.map((branch) => this.symmetry.runOf(image.rule, branch));
  }
}
