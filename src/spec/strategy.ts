/** The ways to search that a command or a scenario can ask for. `auto` shares the work among the others. */
export const STRATEGY_NAMES = ["auto", "bfs", "guided", "symbolic"] as const;

export type Strategy = (typeof STRATEGY_NAMES)[number];
