/** The only door to the store, which knows a state only as a few words. */
export type { StateBatch } from "./frontier.js";
export { StateStore } from "./state-store.js";
export { CROWDED, CROWDED_ON_THE_WANE, MAX_STATES_PER_THREAD } from "./visited-set.js";
