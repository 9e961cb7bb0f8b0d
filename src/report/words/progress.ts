import type { Progress } from "../../checkers/exploration.js";
import { counted, numeral } from "./text.js";

export function searchProgressText({ states, exactStates, transitions = 0, depth, seconds, memoryBytes }: Progress): string {
  const number = (value: number): string => numeral(Math.round(value));
  const usage = `${number(memoryBytes / 2 ** 20)} MiB, ${number(seconds)} s`;
  if (depth === undefined) return `${counted(BigInt(exactStates ?? states), "state")} so far, ${usage}`;
  const [done, unit] = states > 0 ? [states, "states"] : [transitions, "steps"];
  return `${number(done)} ${unit}, ${number(done / seconds)} a second, depth ${depth}, ${usage}`;
}
