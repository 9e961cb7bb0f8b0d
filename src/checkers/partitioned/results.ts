/** The counts and verdicts of the finished levels, to and from the form in which they are stored. */
import type { Route } from "../../model/concrete.js";
import type { RuleKind, System } from "../../model/system.js";
import type { Label, LearningGenerator } from "../../tables/index.js";
import { encode } from "../../values/encode.js";
import type { SearchContext } from "../search.js";
import type { SavedResults } from "./format/schema.js";

type SavedRoute = NonNullable<SavedResults["verdicts"][number]["route"]>;

export function resultsOf({ relation, verdicts }: SearchContext, counts: Float64Array): SavedResults {
  const { system, labels } = relation;
  const saved = ({ start, moves }: Route): SavedRoute => {
    return { start, moves: moves.map(({ rule, choices }) => ({ rule: encode(system.rules[rule].key), choices })) };
  };
  const answered = system.properties
    .filter(
      ({ calls }) => calls && labels.some(({ index, marks }) => counts[index] > 0 && marks.includes(calls.answerMark)),
    )
    .map(({ name }) => name);
  return {
    answered: answered.length > 0 ? answered : undefined,
    counts: labels
      .filter(({ index, action, cutBy }) => counts[index] > 0 && (action ?? cutBy) !== undefined)
      .map(({ index, rule, action, cutBy }) => ({
        kind: system.rules[rule].kind,
        action,
        cutBy,
        count: counts[index],
      })),
    removals: [...system.removedBy].flatMap(([kind, names]) =>
      Array.from(names, (assumption) => ({ kind, assumption })),
    ),
    verdicts: verdicts.findings.flatMap(({ name, verdict, route }) =>
      verdict === "undecided" ? [] : { name, verdict, route: route && saved(route) },
    ),
  };
}

/** `misfit` makes the error for what this model could not have shown. */
export function recallResults(
  saved: SavedResults,
  { relation, verdicts }: SearchContext,
  generator: LearningGenerator,
  misfit: (difference: string) => Error,
): void {
  const { system } = relation;
  const ruleWhere = (what: string, isIt: (rule: System["rules"][number]) => boolean): number => {
    const rule = system.rules.findIndex(isIt);
    if (rule < 0) throw misfit(`it has no step ${what}`);
    return rule;
  };
  const count = (rule: number, met: Pick<Label, "action" | "cutBy" | "marks">, times: number): void => {
    const label = relation.recallLabel(rule, met);
    generator.adopt(relation.shared);
    if (label) generator.counts[label.index] += times;
  };
  for (const { kind, action, cutBy, count: times } of saved.counts)
    count(
      ruleWhere(`of the kind "${kind}"`, (rule) => rule.kind === kind),
      { action, cutBy, marks: [] },
      times,
    );
  for (const { name, calls } of system.properties)
    if (calls && saved.answered?.includes(name)) count(0, { marks: [calls.answerMark] }, 1);
  for (const removal of saved.removals) {
    const kind = removal.kind as RuleKind;
    system.removedBy.set(kind, (system.removedBy.get(kind) ?? new Set<string>()).add(removal.assumption));
  }
  const routeOf = ({ start, moves }: SavedRoute): Route => ({
    start,
    moves: moves.map(({ rule, choices }) => ({ rule: ruleWhere(rule, ({ key }) => encode(key) === rule), choices })),
  });
  for (const { name, verdict, route } of saved.verdicts) {
    const property = system.properties.find((one) => one.name === name);
    if (!property) throw misfit(`it has no property "${name}"`);
    verdicts.decide(property, route ? { verdict, route: routeOf(route) } : { verdict });
  }
}
