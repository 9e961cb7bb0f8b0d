/** The calls of clients as bars on a timeline, and the answer that no order of them explains. */
import type { Call } from "../../trace/trace.js";
import { equal } from "../../values/encode.js";
import { format } from "../../values/format.js";
import { counted, firstFew } from "./text.js";

/** With more, the bars are too narrow to read. The trace has them all. */
const MOST_CALLS = 14;

export interface CallBar {
  readonly client: string;
  readonly call: string;
  /** Columns of the chart. A call with no answer has no end. */
  readonly from: number;
  readonly to?: number;
  readonly outcome: string;
  readonly isUnexplained: boolean;
}

export interface CallChart {
  readonly title: string;
  /** A column for each call and each answer, with its step. */
  readonly steps: readonly number[];
  readonly bars: readonly CallBar[];
}

export function chartOf(calls: readonly Call[]): CallChart {
  const shown = calls.filter(({ possible }, at) => possible || at >= calls.length - MOST_CALLS);
  const times = shown
    .flatMap(({ made, answered }) => (answered ? [made, answered] : [made]))
    .sort((one, other) => one.moment - other.moment);
  const leftOut = calls.length - shown.length;
  return {
    title: `The calls, by step${leftOut > 0 ? ` (without ${counted(leftOut, "earlier one")})` : ""}`,
    steps: times.map(({ step }) => step),
    bars: shown.map(({ client, call, made, answered, possible }) => ({
      client: format(client),
      call: callText(call),
      from: times.indexOf(made),
      to: answered && times.indexOf(answered),
      outcome: answered ? answerText(answered) : "no answer",
      isUnexplained: possible !== undefined,
    })),
  };
}

export function conflictSentence(calls: readonly Call[]): string | undefined {
  const { client, call, answered, possible } = calls.find((one) => one.possible) ?? {};
  if (!call || !answered || !possible) return undefined;
  const claim = `No order of the calls explains that ${callText(call)} of ${format(client)} ${answerText(answered)}.`;
  if ("fails" in answered) return `${claim} Other answers show that it took effect.`;
  if (possible.length === 0) return `${claim} It would still have had to wait.`;
  return `${claim} It could only have returned ${firstFew(possible.map(resultText), 6, " or ")}.`;
}

/** Calls that were meant to overlap make a run look wrong, since an answer goes to its client's last call. */
export function givenUpSentence(calls: readonly Call[]): string | undefined {
  const givenUp = calls.find(
    ({ client, answered }, at) => !answered && calls.slice(at + 1).some((later) => equal(later.client, client)),
  );
  return (
    givenUp &&
    `${format(givenUp.client)} made another call before ${callText(givenUp.call)} had an answer, and so gave it up. ` +
      'For calls that are open at once, give each a "client" of its own.'
  );
}

/** `write(11)`, `put(key: x, value: 1)` */
function callText(event: object): string {
  const { call, ...fields } = event as Record<string, unknown>;
  const given = Object.entries(fields);
  const argumentsText = given.length === 1 ? format(given[0][1]) : format(fields).slice(1, -1);
  return typeof call === "string" ? `${call}(${argumentsText})` : format(given.length > 0 ? event : call);
}

function answerText(answered: NonNullable<Call["answered"]>): string {
  if ("fails" in answered) return typeof answered.fails === "string" ? `fails: ${answered.fails}` : "fails";
  return `returns ${resultText(answered.returns)}`;
}

function resultText(result: unknown): string {
  return result === undefined || result === null ? "nothing" : format(result);
}
