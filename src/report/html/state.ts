/** The state after the current step: each node's fields with the changes marked, and the messages in flight. */
import type { Story, TraceState } from "../../trace/trace.js";
import { format } from "../../values/format.js";
import { type Content, element, type Markup } from "../markup.js";
import { channelText, sidesText } from "../words/steps.js";
import type { Moment, Timeline } from "../words/timeline.js";
import { labelOf } from "../words/values.js";
import { type Field, fieldsOf } from "./fields.js";
import { during, type Stretch, stretchesOf } from "./timed.js";

/** In characters: the longest value kept in one row, and the longest row of a card that may stand beside another. */
const MAX_VALUE = 44;
const MAX_NARROW_ROW = 30;

export function valueCells(stretches: readonly Stretch[], firstStep: number): Content {
  return stretches.map(({ text, from, to }, at) => {
    const old = stretches[at - 1]?.to === from - 1 ? stretches[at - 1].text : undefined;
    return element(
      "span",
      { class: from > firstStep ? "timed value changes" : "timed value", ...during(from, to) },
      old !== undefined && old.length <= MAX_VALUE && element("del", {}, old),
      text,
    );
  });
}

export function stateView(story: Story, { moments }: Timeline): Content {
  const first = moments[0].number;
  const flag = (textIn: (state: TraceState) => string | undefined): Content =>
    stretchesOf(moments, ({ state }) => textIn(state)).map(({ text, from, to }) =>
      element("span", { class: "timed tag bad", ...during(from, to) }, text),
    );
  const card = (title: Content, fields: readonly Field[]): Markup => {
    const isNarrow = fields.every(({ name, stretches }) =>
      stretches.every(({ text }) => (name + text).length <= MAX_NARROW_ROW),
    );
    const rows = fields.map(({ name, stretches }) =>
      element("div", { class: "field" }, element("span", { class: "name" }, name), valueCells(stretches, first)),
    );
    return element(
      "div",
      { class: isNarrow ? "node" : "node wide" },
      element("h4", {}, title),
      element("div", { class: "fields" }, rows),
    );
  };
  const fieldsIn = (valueIn: (state: TraceState) => unknown): Field[] => fieldsOf(moments, valueIn, MAX_VALUE);
  const cards = [
    story.nodes.map(({ id }) =>
      card(
        [id, flag(({ down }) => (down?.includes(id) ? "down" : undefined))],
        fieldsIn(({ nodes }) => nodes?.[id]),
      ),
    ),
    story.model === "machine" &&
      card(
        "state",
        fieldsIn(({ state }) => state),
      ),
    moments.some(({ state }) => state.ghost !== undefined) &&
      card(
        "ghost (no node sees this)",
        fieldsIn(({ ghost }) => ghost),
      ),
  ];
  const partition = flag((state) => state.partition && `partition: ${sidesText(state.partition)}`);
  return element("section", {}, element("h3", {}, "State", partition), element("div", { class: "nodes" }, cards));
}

export function inFlightView({ moments, journeys }: Timeline): Content {
  const items = [...journeys.values()]
    .filter(({ inFlightUntil }) => inFlightUntil >= moments[0].number)
    .map(({ message, sentAt, inFlightUntil }) =>
      element(
        "li",
        { class: "timed", ...during(sentAt, inFlightUntil) },
        element("span", { class: "name" }, `${message.from} → ${message.to}${channelText(message)} `),
        labelOf(message.message),
        element(
          "span",
          { class: "name" },
          ` from step ${sentAt}`,
          message.tag !== undefined && `, tag ${format(message.tag)}`,
        ),
      ),
    );
  const none = stretchesOf(moments, ({ step }: Moment) => (step.inFlight.length === 0 ? "nothing" : undefined)).map(
    ({ text, from, to }) => element("li", { class: "timed name", ...during(from, to) }, text),
  );
  return element("section", {}, element("h3", {}, "In flight"), element("ul", { class: "in-flight" }, items, none));
}
