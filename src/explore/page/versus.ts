/** The same steps on a second engine: where they go otherwise, and how the two states differ. */
import { effectList, sideBySide } from "../../report/html/comparisons.js";
import { note, tag } from "../../report/html/parts.js";
import { type Content, element, type Markup } from "../../report/markup.js";
import { contrast, type Parting } from "../../report/words/comparisons.js";
import { briefHeadline, channelText, headline } from "../../report/words/steps.js";
import { groupBy } from "../../report/words/text.js";
import { labelOf, pathText } from "../../report/words/values.js";
import { changesBetween } from "../../trace/changes.js";
import { journeysOf, messageIn } from "../../trace/messages.js";
import type { Execution, Obstacle, TraceStep } from "../../trace/trace.js";
import { format } from "../../values/format.js";
import type { Stand } from "../scene/director.js";
import type { Stage } from "../scene/stage.js";
import { type Followed, type Recorded, recordsOf } from "../walk/follower.js";
import type { Offer } from "../walk/outlook.js";
import { type Position, positionsTo } from "../walk/run-tree.js";
import { folded } from "./offers.js";
import type { PropertyColumn } from "./properties.js";

type Difference = readonly [name: string, own: string, other: string];

export class Versus {
  private readonly engines: readonly [own: string, other: string];
  private readonly records: readonly Recorded[];
  /** The other engine's run, as far as it can follow. */
  private readonly execution: Execution | undefined;
  private readonly obstacle: Obstacle | undefined;
  /** Where it stands at the step that is shown, if it gets there. */
  private readonly position: Position | undefined;
  private readonly offers = new Map<Offer, Followed>();

  constructor(
    private readonly stand: Stand,
    private readonly stage: Stage,
  ) {
    const { number } = stand.position;
    this.engines = [stand.stage.tree.run.engine, stage.tree.run.engine];
    this.records = recordsOf(stand.execution);
    const { position: end, obstacle } = stage.follow(this.records);
    this.obstacle = obstacle;
    this.execution = end && stage.executionTo(end);
    this.position = end && positionsTo(end).at(number);
    const offers = this.position ? stand.stage.outlookAt(stand.position).offers : [];
    const followed = stage.followEach(this.records.slice(0, number + 1), offers);
    offers.forEach((offer, at) => this.offers.set(offer, followed[at]));
  }

  propertyColumn(): PropertyColumn {
    return { engine: this.engines[1], readings: this.position && this.stage.readingsAt(this.position) };
  }

  /** For a row of the diagram. */
  tagAt(step: number): Content {
    if (step === this.obstacle?.step) return tag("warn", `not on ${this.engines[1]}`);
    const instead = this.execution?.steps.at(step);
    return instead && partingBetween(this.records[step].step, instead) && tag("warn", `${this.engines[1]} differs`);
  }

  offerView(offer: Offer): Content {
    const { position, obstacle } = this.offers.get(offer) ?? {};
    if (obstacle) return element("p", { class: "obstacle" }, `Not on ${this.engines[1]}: ${obstacle.reason}.`);
    const parting = position && partingBetween(offer.step, this.stage.stepTo(position));
    if (!parting) return undefined;
    const [missing, instead] = [element("del", {}, effectList(parting.recorded)), effectList(parting.instead)];
    return element("div", { class: "obstacle" }, element("b", {}, `On ${this.engines[1]}`), missing, instead);
  }

  ownOffersView(): Content {
    const shared = [...this.offers.values()].map(({ position }) => position);
    const offers = this.position ? this.stage.outlookAt(this.position).offers : [];
    const own = offers.filter(({ position }) => !shared.includes(position));
    const items = own.map(({ step }) => element("p", { class: "disabled" }, headline(step)));
    return own.length > 0 && folded("only-beside", `Only on ${this.engines[1]} (${own.length})`, items);
  }

  /** For the panel. */
  currentView(): Content {
    const { execution, obstacle, engines } = this;
    const { number } = this.stand.position;
    if (obstacle && obstacle.step <= number) {
      const step = `Step ${obstacle.step} (${briefHeadline(this.records[obstacle.step].step)})`;
      return element("p", { class: "obstacle" }, `${step} cannot happen on ${engines[1]}: ${obstacle.reason}.`);
    }
    if (!execution) return undefined;
    const differences = differencesAt(number, this.stand.execution, execution);
    return [
      this.contrastView(this.records[number].step, execution.steps[number]),
      differences.length > 0 ? differencesTable(engines, differences) : note(`The state is the same on ${engines[1]}.`),
    ];
  }

  private contrastView(own: TraceStep, other: TraceStep): Markup | undefined {
    const parting = partingBetween(own, other);
    return parting && sideBySide(parting, ...this.engines);
  }
}

function partingBetween(own: TraceStep, other: TraceStep): Parting | undefined {
  const parting = contrast(0, own, other);
  return parting.recorded.length + parting.instead.length > 0 ? parting : undefined;
}

function differencesAt(step: number, ...executions: [Execution, Execution]): Difference[] {
  const [own, other] = executions.map((execution) => recordsOf(execution)[step].view);
  const fields = changesBetween(own, other).map((change): Difference => {
    const isImplied = change.path.length > 1 && (change.path[0] === "nodes" || change.path[0] === "state");
    const [left, right] = (["from", "to"] as const).map((side) => (side in change ? format(change[side]) : "–"));
    return [pathText(change.path.slice(isImplied ? 1 : 0)), left, right];
  });
  const [ownLinks, otherLinks] = executions.map((execution) => linksAt(execution, step));
  const links = [...new Set([...ownLinks.keys(), ...otherLinks.keys()])].map((link): Difference => [
    link,
    ownLinks.get(link) ?? "nothing",
    otherLinks.get(link) ?? "nothing",
  ]);
  return [...fields, ...links.filter(([, left, right]) => left !== right)];
}

function linksAt(execution: Execution, step: number): Map<string, string> {
  const journeys = journeysOf(execution);
  const messages = execution.steps[step].inFlight.map((id) => messageIn(journeys, id));
  const links = groupBy(messages, (message) => `${message.from} → ${message.to}${channelText(message)}`);
  return new Map(Array.from(links, ([link, onIt]) => [link, onIt.map(({ message }) => labelOf(message)).join(", ")]));
}

function differencesTable(engines: readonly string[], differences: readonly Difference[]): Markup {
  const heads = engines.map((engine) => element("th", {}, engine));
  const rows = differences.map(([name, ...values]) =>
    element(
      "tr",
      {},
      element("th", { class: "name" }, name),
      values.map((value) => element("td", {}, value)),
    ),
  );
  return element(
    "table",
    { class: "nodes differences" },
    element("tr", {}, element("td", { class: "name" }, "differs"), heads),
    rows,
  );
}
