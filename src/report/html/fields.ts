/** A value as rows of a table, each with what it holds from step to step. */
import { partsOf } from "../../trace/changes.js";
import type { TraceState } from "../../trace/trace.js";
import { format } from "../../values/format.js";
import type { Moment } from "../words/timeline.js";
import { pathText } from "../words/values.js";
import { type Stretch, stretchesOf } from "./timed.js";

/** A value with more parts than this stays in one row. */
const MAX_PARTS = 32;

export interface Field {
  readonly name: string;
  readonly stretches: readonly Stretch[];
}

/** A value that is ever longer than `width` gets a row for each of its parts. */
export function fieldsOf(moments: readonly Moment[], valueIn: (state: TraceState) => unknown, width: number): Field[] {
  const rows = (path: readonly unknown[], boxes: readonly ({ value: unknown } | undefined)[]): Field[] => {
    const texts = boxes.map((box) => box && format(box.value));
    const parts = boxes.map((box) => partsOf(box?.value) ?? []);
    const keys = new Map(parts.flat().map(([key]) => [format(key), key]));
    const isRoot = path.length === 0;
    const splits = isRoot || (keys.size <= MAX_PARTS && texts.some((text = "") => text.length > width));
    const whole = stretchesOf(moments, (_, at) => (splits && parts[at].length > 0 ? undefined : texts[at]));
    const byName = parts.map((entries) => new Map(entries.map(([key, value]) => [format(key), { value }])));
    return [
      ...(whole.length > 0 ? [{ name: pathText(path), stretches: whole }] : []),
      ...(splits ? [...keys] : []).flatMap(([name, key]) =>
        rows(
          [...path, key],
          byName.map((boxed) => boxed.get(name)),
        ),
      ),
    ];
  };
  return rows(
    [],
    moments.map(({ state }) => ({ value: valueIn(state) })),
  );
}
