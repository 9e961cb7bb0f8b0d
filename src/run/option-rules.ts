/** What each option may be. The command line and the API both ask here, so that they cannot disagree. */
export interface OptionRule {
  readonly isRight: (value: unknown) => boolean;
  /** Completes "It must be ..." and "Give ...". */
  readonly wanted: string;
}

export const MAX_WORKERS = 256;

function whole(least: number, most = Infinity): OptionRule {
  return {
    isRight: (value) => typeof value === "number" && Number.isSafeInteger(value) && value >= least && value <= most,
    wanted: most === Infinity ? `a whole number, ${least} or more` : `a whole number from ${least} to ${most}`,
  };
}

function positive(unit: string): OptionRule {
  return {
    isRight: (value) => typeof value === "number" && value > 0,
    wanted: `a number of ${unit} above 0, with no unit`,
  };
}

const folder: OptionRule = { isRight: (value) => typeof value === "string" && value !== "", wanted: "a folder" };

const shardNumber = whole(1, 9999);

function isShard(value: unknown): boolean {
  const { index, count, ...others } = Object(value);
  return [index, count].every(shardNumber.isRight) && index <= count && Object.keys(others).length === 0;
}

export const OPTION_RULES = {
  workers: whole(1, MAX_WORKERS),
  timeoutSeconds: positive("seconds"),
  maxMemoryMiB: positive("MiB"),
  maxStates: whole(1),
  maxDepth: whole(0),
  at: whole(0),
  port: whole(0, 65_535),
  runs: whole(1),
  steps: whole(1),
  seed: whole(0, 2 ** 32 - 1),
  reports: folder,
  checkpoint: folder,
  shard: { isRight: isShard, wanted: "an index from 1 to the count, and a count below 10,000" },
} satisfies Record<string, OptionRule>;

export type RuledOption = keyof typeof OPTION_RULES;
