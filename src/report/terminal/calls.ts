/** The timeline of calls, in characters. */
import type { Call } from "../../trace/trace.js";
import { type CallBar, chartOf } from "../words/calls.js";
import { shortened, visible } from "../words/text.js";
import { padded, widestOf } from "./columns.js";
import type { Pen } from "./pen.js";

const MOST_IN_LABEL = 40;

export function callLines(calls: readonly Call[] | undefined, pen: Pen): string[] {
  if (!calls?.length) return [];
  const { title, steps, bars } = chartOf(calls);
  const cell = Math.max(2, String(steps.at(-1)).length) + 1;
  const column = (texts: readonly string[]): string[] => {
    const shown = texts.map((text) => shortened(visible(text), MOST_IN_LABEL));
    return shown.map((text) => padded(text, widestOf(shown) + 2));
  };
  const [clients, names] = [column(bars.map(({ client }) => client)), column(bars.map(({ call }) => call))];
  const margin = " ".repeat(widestOf(clients) + widestOf(names));
  const drawn = ({ from, to }: CallBar): string => {
    const length = ((to ?? steps.length) - from) * cell - 1;
    const bar = to === undefined ? `├${"╌".repeat(length)}╌` : `├${"─".repeat(length)}┤`;
    return (" ".repeat(from * cell) + bar).padEnd(steps.length * cell + 1);
  };
  return [
    pen.bold(title),
    pen.dim(
      margin +
        steps
          .map((step) => String(step).padEnd(cell))
          .join("")
          .trimEnd(),
    ),
    ...bars.map((bar, at) => {
      const line = `${clients[at]}${names[at]}${drawn(bar)}  ${shortened(bar.outcome, MOST_IN_LABEL)}`;
      return bar.isUnexplained ? pen.red(`${line} ✗`) : pen.plain(line);
    }),
  ];
}
