/**
 * Only representatives are explored, so whatever is learned on one must hold for its whole orbit. The check searches that
 * orbit by swaps of neighbours, and runs the rule once for each distinct image of what it read and did.
 */
import type { Prober, Study } from "../../model/prober.js";
import { testsIn } from "../../model/reads.js";
import type { MemberSlots, Slot } from "../../model/slots.js";
import { sameItems } from "../../values/plain.js";
import type { Path } from "../learn/path.js";
import { AnonymousRuns } from "./anonymous-runs.js";
import { Image, type Run } from "./image.js";
import { Asymmetry, type Swap } from "./permutation.js";
import { situationsOf } from "./situations.js";
import type { Symmetry } from "./symmetry.js";
import { sortNumbers, type Term } from "./terms.js";
import { type Use, Vocabulary } from "./vocabulary.js";

/** Past this many words of terms, the check forgets what it has verified. */
const MAX_TERM_WORDS = 2 ** 25;

/** The parts of a state that decide what a rule does. */
interface Support {
  readonly uses: readonly Use[];
  readonly listed: readonly MemberSlots[];
}

export class OrbitCheck {
  private vocabulary: Vocabulary;
  /** For rules whose images read differently: by what one of them reads, the supports that have sufficed for all. */
  private readonly supports = new Map<Term, Map<Term, Support>>();
  private readonly anonymousRuns: AnonymousRuns;

  constructor(
    private readonly symmetry: Symmetry,
    private readonly prober: Prober,
  ) {
    this.anonymousRuns = new AnonymousRuns(symmetry);
    this.vocabulary = new Vocabulary(symmetry.assignments, symmetry.nodes.length);
  }

  /**
   * `paths` are all the rule's runs on the state. Throws `Asymmetry`, or adds to them what they must also read for the
   * check to cover every state that takes them.
   */
  verify(rule: number, ids: Int32Array, paths: readonly Path[]): "needs-flat" | undefined {
    for (const path of paths) path.extraReads ??= [];
    if (paths.some((path) => path.label?.error)) return undefined;
    const slots = this.symmetry.system.slots.list;
    const slotsBefore = slots.length;
    const verdict = this.cover(this.originOf(rule, ids, paths), paths);
    // If an image met a new member of a set, the others may have listed the set without it.
    if (slots.length > slotsBefore || this.vocabulary.terms.used > MAX_TERM_WORDS) {
      this.vocabulary = new Vocabulary(this.symmetry.assignments, this.symmetry.nodes.length);
      this.supports.clear();
    }
    return verdict;
  }

  private cover(origin: Image, paths: readonly Path[]): "needs-flat" | undefined {
    const situations = situationsOf(this.vocabulary, origin);
    if (situations?.every((situation) => this.vocabulary.terms.isVerified(situation))) return undefined;
    const hasSums = paths.some((path) => path.reads.some((read) => read.kind === "sum"));
    let support = hasSums ? undefined : this.knownSupport(origin);
    if (!support && !hasSums && this.readsAlikeOnTokens(origin)) return undefined;
    if (!support && situations && this.imagesReadAlike(origin, situations)) return undefined;
    if (hasSums) return "needs-flat";
    support ??= this.findSupport(origin);
    for (const path of paths) {
      const own = this.supportOf([path]);
      const extra = this.missingFrom(own, support.uses);
      path.extraReads = [
        ...(path.extraReads ?? []),
        ...extra.map(({ slot, transform }) => ({ kind: "test" as const, slot, view: transform })),
      ];
      path.listed = support.listed;
    }
    return undefined;
  }

  private originOf(rule: number, ids: Int32Array, paths: readonly Path[]): Image {
    const { prober, symmetry } = this;
    const { assignments, rules } = symmetry;
    const ownRuns = paths.map(({ reads, extraReads = [], listed, label, writes }): Run => {
      const effects = writes.map(({ slot, id, change }) => (change ? { slot, change } : assignments.ofId(slot, id)));
      return { reads: [...reads, ...extraReads], listed, label, writes: effects };
    });
    const run = (image: Image): readonly Run[] => {
      if (image.isOrigin) return ownRuns;
      prober.probeLike(rules[image.rule], rules[rule]);
      const valueOf = (slot: Slot): unknown => image.at(slot).value;
      const probed = prober.probe(rules[image.rule], valueOf, []);
      // Code that singles a node out may depend on order in this image and in no other.
      const { list, extraReads = [] }: Study =
        probed.exposed.size > 0 ? prober.study(rules[image.rule], valueOf, []) : probed;
      return list.map((branch) => symmetry.runOf(image.rule, { ...branch, reads: [...branch.reads, ...extraReads] }));
    };
    return Image.origin(rule, assignments, (slot) => assignments.ofId(slot, ids[slot.index] ?? 0), run);
  }

  /** Whether the rule does on tokens what it did on the ids, and does so in every image. */
  private readsAlikeOnTokens(origin: Image): boolean {
    return this.anonymousRuns.prove(origin, (hidden, expected) => {
      const [actual, wanted] = [hidden, expected].map((image) => situationsOf(this.vocabulary, image));
      return !!actual && !!wanted && sameItems(actual, wanted) && this.imagesReadAlike(hidden, actual);
    });
  }

  /** The usual case: every image of each situation is a situation too. Then none needs checking again. */
  private imagesReadAlike(origin: Image, situations: Term[]): boolean {
    const { terms } = this.vocabulary;
    const seen = new Set<Term>();
    const isNew = (situation: Term): boolean => !terms.isVerified(situation) && seen.size < seen.add(situation).size;
    const queue = [{ image: origin, all: situations, fresh: situations.filter(isNew) }];
    for (const { image, all, fresh } of queue) {
      for (const swap of this.symmetry.swaps) {
        if (fresh.every((situation) => seen.has(terms.image(situation, swap)))) continue;
        const next = image.under(swap);
        const expected = sortNumbers(all.map((situation) => terms.image(situation, swap)));
        const actual = situationsOf(this.vocabulary, next);
        if (!actual || !sameItems(actual, expected)) return false;
        queue.push({ image: next, all: expected, fresh: expected.filter(isNew) });
      }
    }
    for (const situation of seen) terms.markVerified(situation);
    return true;
  }

  private knownSupport(origin: Image): Support | undefined {
    if (this.supports.size === 0) return undefined;
    const candidates = this.supports.get(this.nameOf(origin, this.supportOf(origin.runs))) ?? [];
    for (const [, support] of candidates) {
      if (this.vocabulary.terms.isVerified(this.factsOf(origin, support))) return support;
    }
    return undefined;
  }

  /**
   * A loop that stops at its first match reads other nodes in each image. So the support grows by whatever an image reads
   * besides, until the orbit of its values holds no surprise.
   */
  private findSupport(origin: Image): Support {
    let support = this.supportOf(origin.runs);
    for (let missing; (missing = this.firstMissing(origin, support));) {
      support = { uses: [...support.uses, ...missing.uses], listed: [...support.listed, ...missing.listed] };
    }
    return support;
  }

  /** What some image needs beyond the support, in the origin's names. If none does, the orbit is remembered as verified. */
  private firstMissing(origin: Image, support: Support): Support | undefined {
    const { terms } = this.vocabulary;
    const queue = [{ image: origin, support, facts: this.factsOf(origin, support), effects: this.effectsOf(origin) }];
    const seen = new Set([terms.of(queue[0].facts, [queue[0].effects])]);
    for (const from of queue) {
      for (const swap of this.symmetry.swaps) {
        const [facts, effects] = [terms.image(from.facts, swap), terms.image(from.effects, swap)];
        if (seen.size === seen.add(terms.of(facts, [effects])).size) continue;
        const image = from.image.under(swap);
        const covered = this.supportUnder(from.support, swap);
        const needed = this.neededBy(image, origin, effects);
        const missing = {
          uses: this.missingFrom(covered, needed.uses),
          listed: needed.listed.filter((set) => !covered.listed.includes(set)),
        };
        if (missing.uses.length + missing.listed.length > 0) {
          return image.swaps.reduceRight<Support>((moved, back) => this.supportUnder(moved, back), missing);
        }
        queue.push({ image, support: covered, facts, effects });
      }
    }
    for (const member of queue) this.remember(member.image, member.support, member.facts);
    return undefined;
  }

  /** Writes that differ may still leave this state the same, as setting a slot to its value does. Then they count as reads. */
  private neededBy(image: Image, origin: Image, expectedEffects: Term): Support {
    const { vocabulary } = this;
    const support = this.supportOf(image.runs);
    if (this.effectsOf(image) === expectedEffects) return support;
    const { swaps } = image;
    const expected = swaps.reduce((term, swap) => vocabulary.terms.image(term, swap), this.resultsOf(origin));
    if (this.resultsOf(image) !== expected) {
      const [title, imageTitle] = [origin, image].map(({ rule }) => this.symmetry.rules[rule].title);
      const difference = title === imageTitle ? "has a different result" : `does not do what ${title} did`;
      throw new Asymmetry(`${imageTitle} ${difference}`, swaps);
    }
    const writtenBy = ({ runs }: Image): Slot[] => runs.flatMap((run) => run.writes.map(({ slot }) => slot));
    const moved = writtenBy(origin).map((slot) => swaps.reduce((from, swap) => swap.slot(from), slot));
    const written = [...moved, ...writtenBy(image)].map((slot) => vocabulary.use(slot));
    return { uses: [...new Set([...support.uses, ...written])], listed: support.listed };
  }

  private remember(image: Image, support: Support, facts: Term): void {
    this.vocabulary.terms.markVerified(facts);
    const own = this.nameOf(image, this.supportOf(image.runs));
    const known = this.supports.get(own) ?? new Map<Term, Support>();
    this.supports.set(own, known.set(this.nameOf(image, support), support));
  }

  private supportOf(runs: readonly Pick<Run, "reads" | "listed">[]): Support {
    const tests = runs.flatMap((run) => testsIn(run.reads));
    return {
      uses: [...new Set(tests.map(({ slot, view }) => this.vocabulary.use(slot, view)))],
      listed: [...new Set(runs.flatMap((run) => run.listed))],
    };
  }

  private supportUnder({ uses, listed }: Support, swap: Swap): Support {
    return { uses: uses.map((use) => this.vocabulary.imageOf(use, swap)), listed: listed.map((set) => swap.set(set)) };
  }

  private missingFrom({ uses }: Support, wanted: readonly Use[]): Use[] {
    return wanted.filter((use) => !uses.includes(use) && !uses.includes(this.vocabulary.use(use.slot)));
  }

  private nameOf({ rule }: Image, support: Support): Term {
    return this.describe(rule, support, (use) => use.term);
  }

  private factsOf(image: Image, support: Support): Term {
    return this.describe(image.rule, support, (use) => this.vocabulary.fact(use.slot, use.transform, image));
  }

  private describe(rule: number, { uses, listed }: Support, termOf: (use: Use) => Term): Term {
    const { vocabulary } = this;
    const parts = [...uses.map(termOf), ...listed.map((set) => vocabulary.listing(set))];
    return vocabulary.terms.of(vocabulary.rule(rule), parts);
  }

  private effectsOf(image: Image): Term {
    return this.outcomesOf(image, (run) => this.vocabulary.effect(run));
  }

  private resultsOf(image: Image): Term {
    return this.outcomesOf(image, (run) => this.vocabulary.result(run, image));
  }

  private outcomesOf({ runs }: Image, termOf: (run: Run) => Term): Term {
    return this.vocabulary.terms.of(this.vocabulary.constant("runs"), runs.filter((run) => run.label).map(termOf));
  }
}
