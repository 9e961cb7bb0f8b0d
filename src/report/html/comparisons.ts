/** Buggy beside fixed: the same steps on the other engines. */
import type { Comparison, Trace } from "../../trace/trace.js";
import { type Content, element, type Markup } from "../markup.js";
import { briefHeadline, type EffectLine, effectText } from "../words/steps.js";
import { groupBy, firstFew } from "../words/text.js";
import { comparisonGroups, contrast, NO_EFFECT, outcomeText, type Parting } from "../words/verdict.js";
import { during } from "./timed.js";

const OUTCOMES = {
  violated: ["bad", "breaks it too"],
  passed: ["good", "does not break it"],
  blocked: ["good", "cannot take these steps"],
  undecided: ["warn", "undecided"],
  error: ["warn", "throws"],
} as const;

export function effectList(effects: readonly EffectLine[]): Markup {
  const items = effects.map((effect) => element("li", { class: effect.kind }, effectText(effect)));
  return element("ul", { class: "effect-list" }, items);
}

function sideBySide({ recorded, instead }: Parting, own: string, other: string): Markup {
  const side = (engine: string, effects: readonly EffectLine[]): Markup =>
    element(
      "div",
      {},
      element("h4", {}, engine),
      effects.length > 0 ? effectList(effects) : element("p", { class: "name" }, NO_EFFECT),
    );
  return element("div", { class: "side-by-side" }, side(own, recorded), side(other, instead));
}

export function comparisonsView(trace: Trace): Content {
  const card = (comparison: Comparison & { parting?: Parting }): Markup => {
    const { engine, outcome, obstacle, parting } = comparison;
    const [tone, verdict] = OUTCOMES[outcome];
    return element(
      "div",
      { class: "card" },
      element("h3", {}, engine, element("span", { class: `tag ${tone}` }, verdict)),
      element("p", {}, outcomeText(trace, comparison)),
      parting && [
        element(
          "button",
          { class: "link", "data-go": parting.step },
          `Step ${parting.step}: ${briefHeadline(trace.steps[parting.step])}`,
        ),
        sideBySide(parting, trace.engine, engine),
      ],
      obstacle &&
        element(
          "p",
          { class: "name" },
          `In place of step ${obstacle.step}: ${firstFew(obstacle.instead.map(briefHeadline), 3, "; ") || "nothing"}.`,
        ),
    );
  };
  if (trace.comparisons.length === 0) return undefined;
  return [
    element("h2", {}, "The same steps on the other engines"),
    element("div", { class: "cards" }, comparisonGroups(trace).map(card)),
  ];
}

/** For the panel: what the other engines do in the current step. Those that do the same share an entry. */
export function differencesView(trace: Trace): Content {
  const differences = trace.comparisons.flatMap(({ engine, differences }) =>
    differences.map(({ step, instead }) => ({ engine, parting: contrast(step, trace.steps[step], instead) })),
  );
  const obstacles = trace.comparisons.flatMap(({ engine, obstacle }) => (obstacle ? [{ engine, obstacle }] : []));
  const namesOf = (group: readonly { engine: string }[]): string => group.map(({ engine }) => engine).join(", ");
  return [
    Array.from(groupBy(differences, ({ parting }) => JSON.stringify(parting)).values(), (group) => {
      const [{ parting }] = group;
      const isEmpty = parting.recorded.length + parting.instead.length === 0;
      return (
        !isEmpty &&
        element("div", { class: "timed", ...during(parting.step) }, sideBySide(parting, trace.engine, namesOf(group)))
      );
    }),
    Array.from(groupBy(obstacles, ({ obstacle }) => `${obstacle.step} ${obstacle.reason}`).values(), (group) => {
      const [{ obstacle }] = group;
      const text = `This cannot happen on ${namesOf(group)}: ${obstacle.reason}.`;
      return element("p", { class: "timed obstacle", ...during(obstacle.step) }, text);
    }),
  ];
}
