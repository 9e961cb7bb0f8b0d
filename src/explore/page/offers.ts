/** What can happen now, each step a button with what it would change; and what cannot, with why. */
import { IS_FAULT } from "../../model/step-kinds.js";
import { effectList } from "../../report/html/comparisons.js";
import { note, tag } from "../../report/html/parts.js";
import { type Content, element, type Markup } from "../../report/markup.js";
import { effectsOf, effectsOfState, headline } from "../../report/words/steps.js";
import { groupBy } from "../../report/words/text.js";
import type { Journey } from "../../trace/messages.js";
import { printFields } from "../link.js";
import type { Prospect } from "../scene/stage.js";
import { MOST_LISTED, type Offer } from "../walk/outlook.js";
import type { Disabled } from "../walk/why-not.js";

/** The first offers have a digit for a key. */
const KEYS = 9;

export interface OfferNotes {
  /** The id of the step that the run has next, if it goes on. */
  readonly nextId?: string;
  /** Of the run's messages. */
  readonly journeys: ReadonlyMap<number, Journey>;
  readonly extraFor?: (offer: Offer) => Content;
}

export function offersView(prospect: Prospect, { nextId, journeys, extraFor }: OfferNotes): Content {
  const faults = prospect.offers.filter(({ step }) => IS_FAULT[step.kind]);
  const usual = prospect.offers.filter((offer) => !faults.includes(offer));
  const alike = groupBy(prospect.offers, ({ step }) => headline(step));
  // A call and its retry read the same.
  const origin = ({ step }: Offer): Content => {
    const twins = alike.get(headline(step)) ?? [];
    const hasTwin = twins.some((twin) => twin.step.delivered?.id !== step.delivered?.id);
    const journey = hasTwin && step.delivered && journeys.get(step.delivered.id);
    return journey && tag("name", `sent at step ${journey.sentAt}`);
  };
  const button = (offer: Offer, place: number): Markup => {
    const { position, step } = offer;
    const effects = effectsOf(step);
    const change = printFields([
      ["at", position.number - 1],
      ["take", position.id],
    ]);
    const key = place < KEYS && place + 1;
    return element(
      "button",
      { class: "offer", "data-change": change, "data-key": key },
      element("span", { class: "headline" }, key && element("kbd", { "aria-hidden": "true" }, key), headline(step)),
      element(
        "span",
        { class: "tags" },
        origin(offer),
        position.id === nextId && tag("name", "next in this run"),
        consequences(prospect, offer),
      ),
      effects.length > 0 ? effectList(effects) : note("nothing else changes"),
      extraFor?.(offer),
    );
  };
  return [
    prospect.offers.length + prospect.errors.length === 0 && note("Nothing. Go back to try something else."),
    usual.map(button),
    faults.length > 0 && element("h3", {}, "Faults"),
    faults.map((offer, place) => button(offer, usual.length + place)),
    abridgedNotes(prospect),
  ];
}

export function startsView(prospect: Prospect, currentId: string): Content {
  const others = prospect.offers.filter(({ position }) => position.id !== currentId);
  const button = (offer: Offer): Markup =>
    element(
      "button",
      { class: "offer", "data-change": printFields([["start", offer.position.id]]) },
      element("span", { class: "headline" }, headline(offer.step)),
      element("span", { class: "tags" }, consequences(prospect, offer)),
      effectList([...effectsOfState(offer.view), ...effectsOf(offer.step)]),
    );
  return (
    others.length > 0 &&
    folded("starts", `Other ways to start (${others.length})`, [others.map(button), abridgedNotes(prospect)])
  );
}

export function disabledView(disabled: readonly Disabled[]): Content {
  const alike = groupBy(disabled, ({ reason, guard, facts }) => JSON.stringify([reason, guard, facts]));
  const items = Array.from(alike.values(), (group) => {
    const [{ reason, guard, facts = [] }] = group;
    return element(
      "div",
      { class: "disabled" },
      group.map(({ rule }) => element("p", { class: "headline" }, rule.replace(/^(environment )?action /, ""))),
      element("p", {}, reason, facts.length > 0 && `: ${facts.join(", ")}`),
      guard !== undefined && element("pre", { class: "name" }, guard),
    );
  });
  return disabled.length > 0 && folded("disabled", `What cannot happen, and why (${disabled.length})`, items);
}

/** The page keeps it open or shut from step to step, by its id. */
export function folded(id: string, title: string, content: Content): Markup {
  return element("details", { id }, element("summary", {}, title), content);
}

function consequences({ effectsOnProperties }: Prospect, { position }: Offer): Content {
  return effectsOnProperties
    .get(position)
    ?.map(({ name, kind }) => (kind === "sometimes" ? tag("good", `reaches ${name}`) : tag("bad", `breaks ${name}`)));
}

function abridgedNotes({ abridged }: Prospect): Content {
  return abridged.map((rule) => note(`Only the first ${MOST_LISTED} ways of ${rule} are listed. A search tries all.`));
}
