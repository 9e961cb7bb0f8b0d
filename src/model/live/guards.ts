/** The source of a guard that everyrun wrote would tell a user nothing, so each has words for why it is false. */

export function withReason<Guard extends object>(reason: string, guard: Guard): Guard {
  return Object.assign(guard, { reason });
}

export function reasonGivenFor(guard: object): string | undefined {
  return "reason" in guard && typeof guard.reason === "string" ? guard.reason : undefined;
}
