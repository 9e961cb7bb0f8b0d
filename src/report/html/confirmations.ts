/** What real servers did with a counterexample. It comes after the pages are written, so each has slots to take it. */
import { lengthOf } from "../../trace/trace.js";
import { stepsDigest } from "../confirmations.js";
import { type Content, element, Markup, serialized } from "../markup.js";
import { runName } from "../words/runs.js";
import { counted } from "../words/text.js";
import { confirmationTitle } from "../words/verdict.js";
import { anchorOf, type Exhibit } from "./exhibit.js";
import { listCard, note, tag } from "./parts.js";

const FILLINGS = {
  tags: ({ confirmations }: Exhibit): Content =>
    confirmations.map((one) => tag(one.confirmed ? "bad" : "warn", confirmationTitle(one))),
  cards: ({ confirmations }: Exhibit): Content =>
    confirmations.map((one) => listCard(confirmationTitle(one), [one.summary, ...(one.details ?? [])])),
  entry: ({ trace, confirmations }: Exhibit): Content => {
    const title = `${runName(trace)}: ${trace.violation.property}, in ${counted(lengthOf(trace), "step")}`;
    const outcomes = confirmations.map((one) =>
      note(tag(one.confirmed ? "bad" : "warn", confirmationTitle(one)), " ", one.summary),
    );
    const link = element("a", { href: `#${anchorOf(trace)}` }, title);
    return outcomes.length > 0 && element("div", { class: "card" }, element("h3", {}, link), outcomes);
  },
};

type SlotKind = keyof typeof FILLINGS;

/** A user's text is escaped, so it can never look like one of these comments. */
function edgesOf(kind: SlotKind, { trace }: Exhibit): [opening: string, closing: string] {
  return [`<!--${kind} ${anchorOf(trace)} ${stepsDigest(trace)}-->`, "<!--end-->"];
}

export function confirmationSlot(kind: SlotKind, exhibit: Exhibit): Markup {
  const [opening, closing] = edgesOf(kind, exhibit);
  return new Markup(opening + serialized(FILLINGS[kind](exhibit)) + closing);
}

/** The page with the exhibit's confirmations brought up to date. Undefined if it does not show these very steps. */
export function withConfirmations(page: string, exhibit: Exhibit): string | undefined {
  if (!page.includes(edgesOf("cards", exhibit)[0])) return undefined;
  return (Object.keys(FILLINGS) as SlotKind[]).reduce((text, kind) => {
    const slot = new RegExp(edgesOf(kind, exhibit).join("[^]*?"), "g");
    return text.replace(slot, () => confirmationSlot(kind, exhibit).source);
  }, page);
}
