/** The runs that were left for another, to go back to. */
import { tag } from "../../report/html/parts.js";
import { type Content, element, type Markup } from "../../report/markup.js";
import { briefHeadline } from "../../report/words/steps.js";
import { counted } from "../../report/words/text.js";
import { printFields } from "../link.js";
import type { Stand } from "../scene/director.js";
import { positionsTo } from "../walk/run-tree.js";

export function branchesView({ stage, link }: Stand): Content {
  const button = (ids: readonly string[]): Markup => {
    const end = stage.along(ids);
    const parting = end && positionsTo(end).find(({ id, number }) => link.steps[number] !== id);
    const how = parting
      ? `parts at step ${parting.number}: ${briefHeadline(stage.stepTo(parting))}`
      : "taken before the engine or the spec changed";
    const readings = end?.number === ids.length - 1 ? stage.readingsAt(end) : [];
    return element(
      "button",
      { class: "offer branch", "data-change": printFields([["steps", ids.join(".")]]) },
      element("span", {}, element("b", {}, counted(ids.length - 1, "step")), `, ${how}`),
      element(
        "span",
        { class: "tags" },
        readings.map((one) => "status" in one && one.status === "violated" && tag("bad", `breaks ${one.name}`)),
      ),
    );
  };
  return (
    link.branches.length > 0 &&
    element("section", { id: "branches" }, element("h2", {}, "Other branches"), link.branches.map(button))
  );
}
