/** The page holds each fact once, with the steps for which it is true. The script shows those of the current step. */
import type { Attributes } from "../markup.js";
import type { Frame } from "../words/timeline.js";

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
  frames: readonly Frame[],
  textAt: (frame: Frame, at: number) => string | undefined,
): Stretch[] {
  const stretches: Stretch[] = [];
  frames.forEach((frame, at) => {
    const [text, last] = [textAt(frame, at), stretches.at(-1)];
    if (text === undefined) return;
    if (last?.text === text && last.to === frame.number - 1) last.to = frame.number;
    else stretches.push({ text, from: frame.number, to: frame.number });
  });
  return stretches;
}
