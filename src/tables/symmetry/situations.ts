/**
 * Splits a rule's runs into the parts that its tree reuses apart: each path, and each item of a sum. A situation is one
 * such part as a term: where it stands, what it read in any order, and what came of it. So a property over n nodes has
 * a few situations for each node, and not one for each combination.
 */
import type { Read, SumRead } from "../../model/reads.js";
import type { Image } from "./image.js";
import { sortNumbers, type Term } from "./terms.js";
import type { Vocabulary } from "./vocabulary.js";

/** Sorted. Undefined if two sums cannot be told apart, so that their items might be mixed up. */
export function situationsOf(vocabulary: Vocabulary, image: Image): Term[] | undefined {
  const { terms } = vocabulary;
  const situations: Term[] = [];
  let itemsBySum: Map<Term, Term> | undefined;
  let isAmbiguous = false;

  const factsIn = (reads: readonly Read[], context: Term): Term[] => {
    const facts: Term[] = [];
    for (const read of reads) {
      if (read.kind === "test") facts.push(vocabulary.fact(read.slot, read.view, image));
      else if (read.kind === "sum") facts.push(countOf(read, terms.of(context, facts)));
    }
    return facts;
  };

  /** Which items a sum has, and what each reads first, depend only on what was read before the sum. */
  const outlineOf = ({ items, enough }: SumRead): Term =>
    terms.of(
      vocabulary.constant(enough),
      items.map(({ reads: [first] }) =>
        first.kind === "test" ? vocabulary.use(first.slot, first.view).term : outlineOf(first as SumRead),
      ),
    );

  const countOf = (read: SumRead, context: Term): Term => {
    const sum = terms.of(context, [outlineOf(read)]);
    const items = read.items.map(({ reads, holds }) =>
      terms.of(sum, [...factsIn(reads, sum), vocabulary.constant(holds ? "holds" : "fails")]),
    );
    const all = terms.of(sum, items);
    const earlier = (itemsBySum ??= new Map()).get(sum);
    if (!earlier) situations.push(...items);
    else if (earlier !== all) isAmbiguous = true;
    itemsBySum.set(sum, all);
    return terms.of(sum, [vocabulary.constant(Math.min(read.enough, read.items.filter(({ holds }) => holds).length))]);
  };

  const listed = new Set(image.runs.flatMap((run) => run.listed));
  const root = terms.of(
    vocabulary.rule(image.rule),
    Array.from(listed, (set) => vocabulary.listing(set)),
  );
  for (const run of image.runs) {
    // The shares of all paths add up to one, so an image that has a path for each of these has no other.
    const share = run.reads.reduce((product, read) => (read.kind === "fork" ? product * read.options : product), 1);
    situations.push(terms.of(root, [...factsIn(run.reads, root), vocabulary.effect(run), vocabulary.constant(share)]));
  }
  return isAmbiguous ? undefined : mergeRepeats(vocabulary, situations);
}

/** How often a situation occurs is a part of it, since a node that is counted twice is not like one counted once. */
function mergeRepeats(vocabulary: Vocabulary, situations: Term[]): Term[] {
  sortNumbers(situations);
  const merged: Term[] = [];
  for (let first = 0, end = 0; first < situations.length; first = end) {
    const situation = situations[first];
    while (situations[end] === situation) end++;
    const times = end - first;
    merged.push(times === 1 ? situation : vocabulary.terms.of(situation, [vocabulary.constant(`${times} times`)]));
  }
  return sortNumbers(merged);
}
