/** Thresholds that change how fast an answer comes and never the answer. Tests lower them to reach every path. */
export interface Tuning {
  /** States to expand before the tables are compiled; Infinity for never. */
  readonly compileAfter: number;
  /** The width of a level, under symmetry, from which threads are worth starting; at 0 the search waits for them. */
  readonly threadsFrom: number;
  /** Skip steps that are known to commute with an earlier one. */
  readonly skipCommuting: boolean;
  /** In a cluster that keeps time, do not expand a state class that lies inside another. This lowers the counts. */
  readonly subsumes: boolean;
  /** Table each handler by its node's state, apart from what its rule does around it. */
  readonly reactions: boolean;
  /** The tables keep what they need, so past this many reactions are worked out anew when they are asked for. */
  readonly keptReactions: number;
  /** Leaves that a rule may learn before it must show that they pay; 0 for no tables. */
  readonly freeLeaves: number;
  /** The work that breadth-first search does alone, before `auto` brings in the other strategies. */
  readonly headStart: number;
  /** In a race on two threads: the work that symbolic search, which starts late, is taken to have done already. */
  readonly handicap: number;
  /** With the answer known, a search goes on for a shortest trace or whole counts if it is done within this much work. */
  readonly patience: number;
  /** The states that guided search holds at the least, however short the memory: forgetting fewer would free next to none. */
  readonly leastHeld: number;
  /** For symbolic search: the rules that its survey tries, and its work between two pauses. */
  readonly surveyAttempts: number;
  readonly symbolicStretch: number;
  /** The states that it draws to check its result on the handlers, besides those that long work earns. */
  readonly drawnStates: number;
  /** The words of diagrams and memos at which they are first collected; at 0, in every pause. */
  readonly collectAt: number;
  /** On disk: the fewest successors in a level that are worth a partition of their own. */
  readonly partitionFrom: number;
  /** How long one call of user code may take; Infinity for no watchdog. */
  readonly handlerSeconds: number;
}

export const DEFAULT_TUNING: Tuning = {
  compileAfter: 40_000,
  threadsFrom: 30_000,
  skipCommuting: true,
  subsumes: true,
  reactions: true,
  keptReactions: 2 ** 18,
  freeLeaves: 20_000,
  headStart: 150_000,
  handicap: 1_000_000,
  patience: 800_000,
  leastHeld: 100_000,
  surveyAttempts: 100_000,
  symbolicStretch: 50_000,
  drawnStates: 32,
  collectAt: 2 ** 27,
  partitionFrom: 2 ** 14,
  handlerSeconds: 10,
};
