import type { Progress } from "../../checkers/exploration.js";
import { counted, numeral } from "./text.js";

export function searchProgressText(progress: Progress): string {
  const { states, exactStates, resumedStates = 0, transitions = 0, depth, seconds, memoryBytes } = progress;
  const number = (value: number): string => numeral(Math.round(value));
  const usage = `${number(memoryBytes / 2 ** 20)} MiB, ${number(seconds)} s`;
  if (depth === undefined) return `${counted(BigInt(exactStates ?? states), "state")} so far, ${usage}`;
  const [done, unit] = states > 0 ? [states, "states"] : [transitions, "steps"];
  return `${number(done)} ${unit}, ${number(Math.max(0, done - resumedStates) / seconds)} a second, depth ${depth}, ${usage}`;
}
