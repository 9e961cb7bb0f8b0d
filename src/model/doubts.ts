/** What one check has learned about dropping messages. It outlasts the restarts of a search. */
export class Doubts {
  /** Types of messages, each with a role, that may matter after all. They stay on their links, marked. */
  readonly suspects = new Set<string>();
  /** Those that cannot be dropped even if the receiver ignores them, each with the reason. */
  readonly refusals = new Map<string, string>();
  /** Set when a counterexample could not be told with the messages in place. */
  keepsAll = false;
}
