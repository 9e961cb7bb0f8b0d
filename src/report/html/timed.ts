/** The page holds each fact once, with the steps for which it is true. The script shows those of the current step. */
import type { Attributes } from "../markup.js";
import type { Moment } from "../words/timeline.js";

export function during(from: number, to = from): Attributes {
  return { "data-from": from, "data-to": to };
}

export interface Stretch {
  readonly text: string;
  readonly from: number;
  to: number;
}

/** The runs of steps over which a text stays the same. Undefined is a gap. */
export function stretchesOf(
  moments: readonly Moment[],
  textAt: (moment: Moment, at: number) => string | undefined,
): Stretch[] {
  const stretches: Stretch[] = [];
  moments.forEach((moment, at) => {
    const [text, last] = [textAt(moment, at), stretches.at(-1)];
    if (text === undefined) return;
    if (last?.text === text && last.to === moment.number - 1) last.to = moment.number;
    else stretches.push({ text, from: moment.number, to: moment.number });
  });
  return stretches;
}
