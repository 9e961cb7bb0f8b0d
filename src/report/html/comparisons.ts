/** The other engines: each one's own verdict, and apart from that, what it does on a counterexample's steps. */
import { inProse } from "../../model/premises.js";
import type { Trace } from "../../trace/trace.js";
import { type Content, element, type Markup } from "../markup.js";
import { searchCommand } from "../words/commands.js";
import {
  avoids,
  contrast,
  NO_EFFECT,
  omissionText,
  outcomeText,
  type Parting,
  partingOf,
} from "../words/comparisons.js";
import { brokenIn, fromStep } from "../words/runs.js";
import { cureTitle, type Standing, standingText } from "../words/standing.js";
import { briefHeadline, type EffectLine, effectText } from "../words/steps.js";
import { firstFew, groupBy } from "../words/text.js";
import { runAnchor, type Surroundings } from "./exhibit.js";
import { note, tag } from "./parts.js";
import { during } from "./timed.js";

const TONES = { holds: "good", violated: "bad", undecided: "warn", unsearched: "name" } as const;

export function effectList(effects: readonly EffectLine[]): Markup {
  const items = effects.map((effect) => element("li", { class: effect.kind }, effectText(effect)));
  return element("ul", { class: "effect-list" }, items);
}

export function sideBySide({ recorded, instead }: Parting, own: string, other: string): Markup {
  const side = (engine: string, effects: readonly EffectLine[]): Markup =>
    element("div", {}, element("h4", {}, engine), effects.length > 0 ? effectList(effects) : note(NO_EFFECT));
  return element("div", { class: "side-by-side" }, side(own, recorded), side(other, instead));
}

/** It leads to the engine's own counterexample, or else to its run. Green for one property does not clear the others. */
function verdictTag(standing: Standing, { index, addressOf }: Surroundings): Content {
  const { verdict, run, counterexample, comparison } = standing;
  const address = counterexample ? addressOf(counterexample) : run && index?.concat(`#${runAnchor(run)}`);
  const isOnlyExpected = verdict === "unsearched" && comparison.expected !== undefined;
  const others = run && verdict === "holds" ? brokenIn(run).map(({ name }) => name) : [];
  return [
    tag(`verdict ${TONES[verdict]}`, (isOnlyExpected ? "not searched; " : "") + standingText(standing), address),
    others.length > 0 && element("span", { class: "bad" }, ` but it breaks ${inProse(others, "and")}`),
  ];
}

/** The step at which an engine that avoids the violation leaves the trace. */
export function turningPoint(trace: Trace, { comparison }: Standing): number | undefined {
  return partingOf(trace, comparison)?.step ?? comparison.obstacle?.step;
}

export function cureView(trace: Trace, cure: Standing, surroundings: Surroundings): Markup {
  const step = turningPoint(trace, cure);
  return element(
    "p",
    { class: "cure", "data-engine": cure.comparison.engine },
    `${cureTitle(cure)} is `,
    element("strong", {}, cure.comparison.engine),
    " (its own verdict on this property: ",
    verdictTag(cure, surroundings),
    `). ${omissionText(trace, cure.comparison)} `,
    step !== undefined && element("button", { class: "link on-screen", "data-go": step }, `Go to step ${step}`),
  );
}

export function comparisonsView(trace: Trace, standings: readonly Standing[], surroundings: Surroundings): Content {
  const card = (standing: Standing): Markup => {
    const { comparison, verdict } = standing;
    const { engine, description, obstacle } = comparison;
    const parting = partingOf(trace, comparison);
    const others = obstacle && firstFew(obstacle.instead.map(briefHeadline), 3, "; ");
    const isOpen = verdict === "unsearched" || verdict === "undecided";
    return element(
      "div",
      { class: "card engine", "data-engine": engine },
      element("h3", {}, engine),
      description && note(description),
      element("p", {}, element("strong", {}, "Its own verdict: "), verdictTag(standing, surroundings)),
      isOpen && note("To decide it: ", element("code", {}, searchCommand(trace, engine))),
      element("p", {}, element("strong", {}, "On these steps: "), outcomeText(trace, comparison)),
      parting && [
        element(
          "button",
          { class: "link", "data-go": parting.step },
          `Step ${parting.step}: ${briefHeadline(trace.steps[parting.step])}`,
        ),
        sideBySide(parting, trace.engine, engine),
      ],
      obstacle && note(`In place of step ${obstacle.step}: ${others || "nothing"}.`),
    );
  };
  if (standings.length === 0) return undefined;
  const caution = `An engine's own verdict is on ${trace.violation.property} in this scenario, over all its runs${fromStep(trace)}.`;
  return [
    element("h2", {}, "The other engines"),
    note(
      caution,
      standings.some(({ comparison }) => avoids(comparison)) &&
        " One that avoids these steps may still break it by others.",
    ),
    element("div", { class: "cards" }, standings.map(card)),
  ];
}

/** For the panel: what the other engines do in the current step. Those that do the same share an entry. */
export function differencesView(trace: Trace, standings: readonly Standing[]): Content {
  const comparisons = standings.map(({ comparison }) => comparison);
  const differences = comparisons.flatMap(({ engine, differences }) =>
    differences.map(({ step, instead }) => ({ engine, parting: contrast(step, trace.steps[step], instead) })),
  );
  const obstacles = comparisons.flatMap(({ engine, obstacle }) => (obstacle ? [{ engine, obstacle }] : []));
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
