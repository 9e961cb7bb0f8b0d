/** Beyond this many levels a forecast says nothing. */
const HORIZON = 1000;
const LEAST_FALL = 0.02;

/**
 * About how many states lie in the levels after these, down to a depth. The factor by which levels widen is taken to go
 * on falling as it has lately, and by no less than `LEAST_FALL` a level.
 */
export function statesAhead(widths: readonly number[], depth: number): number {
  const last = widths.length - 1;
  const growthAt = (level: number): number => Math.log(widths[level] / widths[Math.max(0, level - 2)]) / 2;
  const earlier = Math.max(0, last - 2);
  const fall = Math.max(LEAST_FALL, (growthAt(earlier) - growthAt(last)) / 2);
  let [states, width, growth] = [0, widths[last], growthAt(last)];
  for (let level = last; level < Math.min(depth, last + HORIZON) && width >= 1; level++)
    states += width *= Math.exp((growth -= fall));
  return states;
}
