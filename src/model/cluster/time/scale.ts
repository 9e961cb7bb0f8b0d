/** Real time in whole units, fine enough that a length with its drift needs no rounding. */
import { type Check, that, wholeNumber } from "../../settings.js";
import { SpecError } from "../../spec-error.js";

const MILLION = 1_000_000;
const PARTS_PER_PERCENT = MILLION / 100;
/** No bound is more than twice a length, and no sum has more than two bounds, so all stay below 2^53. */
const MOST_UNITS = 2 ** 50;

const partsOf = (percent: number): number => Math.round(percent * PARTS_PER_PERCENT);

export const aDrift: Check = that(
  (value) => typeof value === "number" && value >= 0 && value < 100 && partsOf(value) / PARTS_PER_PERCENT === value,
  "a percentage from 0 to below 100, with at most four decimal places",
);

function greatestCommonDivisor(one: number, other: number): number {
  return other === 0 ? one : greatestCommonDivisor(other, one % other);
}

export class Scale {
  /** Units in a length of 1, and how many of them a clock may gain or lose in it. */
  private readonly unit: number;
  private readonly drift: number;

  constructor(driftPercent: number) {
    const divisor = greatestCommonDivisor(MILLION, partsOf(driftPercent));
    this.unit = MILLION / divisor;
    this.drift = partsOf(driftPercent) / divisor;
  }

  expectLength(length: unknown, where: string): void {
    if (typeof length === "number" && length > 0 && length % 1 > 0)
      throw new SpecError(`${where} is ${length}. It must be a whole number: round it, or count in a smaller unit.`);
    wholeNumber(0)(length, where);
    const longest = Math.floor(MOST_UNITS / this.unit);
    if ((length as number) > longest)
      throw new SpecError(`${where} is ${length}, and at this drift at most ${longest} is exact. Use a larger unit.`);
  }

  /** For the most that something may take. A loop of things that are due at once would hide all that is due later. */
  expectLimit(limit: unknown, where: string, remedy = "Give it 1"): void {
    this.expectLength(limit, where);
    if (limit === 0)
      throw new SpecError(
        `${where} is 0, which could stop time. ${remedy}, in a unit so small that 1 is as good as 0.`,
      );
  }

  /** The most real time that a span can be, measured on a clock that drifts or on a true one. It may be negative. */
  atMost(span: number, drifts: boolean): number {
    return span * this.unit + (drifts ? Math.abs(span) * this.drift : 0);
  }

  /** In the spec's own unit. The unit divides a million, so this has at most six decimal places. */
  shown(units: bigint): number {
    return Number(`${units * BigInt(MILLION / this.unit)}e-6`);
  }
}
