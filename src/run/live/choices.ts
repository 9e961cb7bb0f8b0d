/** The calls of `choose` in one step. An option goes by a label, which a history and a trace can hold. */
import { format } from "../../values/format.js";
import { type Json, toJson } from "../../values/json.js";

export class StepChoices {
  readonly asked: unknown[][] = [];

  constructor(private readonly planned: readonly Json[]) {}

  choose<T>(options: readonly T[]): T {
    const labels = labelsOf(options);
    const wanted = JSON.stringify(this.planned[this.asked.length]);
    this.asked.push([...new Set(labels)]);
    return options[
      Math.max(
        0,
        labels.findIndex((label) => JSON.stringify(toJson(label)) === wanted),
      )
    ];
  }
}

function labelsOf(options: readonly unknown[]): unknown[] {
  if (options.every((option) => Object(option) !== option && typeof option !== "symbol")) return [...options];
  const texts = options.map(textOf);
  return new Set(texts).size === texts.length ? texts : texts.map((text, at) => `${at + 1}: ${text}`);
}

function textOf(option: unknown): string {
  try {
    return typeof option === "function" ? option.name : format(option);
  } catch {
    return Object(option).constructor.name;
  }
}
