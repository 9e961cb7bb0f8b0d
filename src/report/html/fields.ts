/** Values side by side as rows of a table, each cell with what it holds from step to step. */
import { partsOf } from "../../trace/changes.js";
import { format } from "../../values/format.js";
import { type Content, element } from "../markup.js";
import type { Frame } from "../words/timeline.js";
import { during, type Stretch, stretchesOf } from "./timed.js";

/** A value with more parts than this stays in one row. */
const MAX_PARTS = 32;
/** A longer value is not shown struck out beside the one that replaces it. */
const MAX_OLD_VALUE = 14;

export interface Field {
  readonly path: readonly unknown[];
  readonly cells: readonly (readonly Stretch[])[];
}

/** A column's value at each frame, boxed so that a missing one differs from `undefined`. */
type Column = readonly ({ readonly value: unknown } | undefined)[];

/** `columns` holds a value for each frame. One that is ever longer than `width` gets a row for each of its parts. */
export function fieldsOf(frames: readonly Frame[], columns: readonly (readonly unknown[])[], width: number): Field[] {
  const rows = (path: readonly unknown[], boxed: readonly Column[]): Field[] => {
    const texts = boxed.map((column) => column.map((box) => box && format(box.value)));
    const parts = boxed.map((column) =>
      column.map((box) => new Map(partsOf(box?.value)?.map(([key, value]) => [format(key), { key, value }]))),
    );
    const keys = new Map(parts.flat().flatMap((named) => [...named]));
    const isLong = texts.flat().some((text = "") => text.length > width);
    const splits = path.length === 0 || (isLong && keys.size <= MAX_PARTS);
    const cells = texts.map((column, lane) =>
      stretchesOf(frames, (_, at) => (splits && parts[lane][at].size > 0 ? undefined : column[at])),
    );
    const partNamed = (name: string): Column[] => parts.map((column) => column.map((named) => named.get(name)));
    return [
      ...(cells.flat().length > 0 ? [{ path, cells }] : []),
      ...(splits ? [...keys] : []).flatMap(([name, { key }]) => rows([...path, key], partNamed(name))),
    ];
  };
  return rows(
    [],
    columns.map((column) => column.map((value) => ({ value }))),
  );
}

/** Shows the value of the current step, marked if that step changed it. */
export function valueCell(stretches: readonly Stretch[], firstStep: number): Content {
  return stretches.map(({ text, from, to }, at) => {
    const old = stretches[at - 1]?.to === from - 1 ? stretches[at - 1].text : undefined;
    return element(
      "span",
      { class: from > firstStep ? "timed value changes" : "timed value", ...during(from, to) },
      old !== undefined && old.length <= MAX_OLD_VALUE && [element("del", {}, old), " "],
      text,
    );
  });
}
