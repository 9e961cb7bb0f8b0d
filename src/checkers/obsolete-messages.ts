/** What the supervisor owes to a system that drops obsolete messages: its audit, and routes with them in place. */
import assert from "node:assert";
import type { Route } from "../model/concrete.js";
import type { Doubts } from "../model/doubts.js";
import { isAboutRest } from "../model/properties.js";
import { endsWithNoStep, restoreRoute } from "../model/restore-route.js";
import { Reshape } from "../model/slots.js";
import type { Dropping, System } from "../model/system.js";
import { LimitReached, type Watch } from "../runtime/limits.js";
import type { Task } from "../runtime/task.js";
import type { Conclusions, Finding } from "./checker.js";

/** How many checkpoints past a limit the audit may go, to save the verdicts that rest on it. About a second's worth. */
const GRACE = 64;

/** A limit ended the audit, so any verdict may rest on an unchecked drop. */
export class AuditCutShort extends LimitReached {}

/** The task never pauses or ends ahead of the audit. */
export function* audited<Result>(task: Task<Result>, system: System, watch: Watch): Task<Result> {
  let overdue = 0;
  const checkpoint = (): void => {
    const reason = watch.reasonToStop();
    if (reason && ++overdue > GRACE) throw new AuditCutShort(reason);
  };
  const lenient = { ...system, checkpoint };
  for (;;) {
    try {
      const step = task.next();
      if (step.done) return step.value;
    } finally {
      system.dropping?.check(lenient);
    }
    yield;
  }
}

export function withMessagesInPlace(
  { findings, failure }: Conclusions,
  reduced: System,
  dropping: Dropping,
  whole: System,
  doubts: Doubts,
): Pick<Conclusions, "findings" | "failure"> {
  const restored = (route: Route, isAtRest: boolean): Route | undefined =>
    restoreRoute(reduced, dropping, whole, route, isAtRest);
  const restoredFinding = (finding: Finding): Finding => {
    if (!finding.route) return finding;
    const aboutRest = reduced.properties.find(({ name, kind }) => name === finding.name && isAboutRest(kind));
    // A rest that circles may pile up obsolete messages, and so be no rest with them in place.
    if (aboutRest && !endsWithNoStep(reduced, finding.route, aboutRest.kind)) {
      doubts.keepsAll = true;
      throw new Reshape();
    }
    const route = restored(finding.route, aboutRest !== undefined);
    assert(route, `The run that breaks "${finding.name}" can be taken with obsolete messages in place`);
    return route.moves.length > finding.route.moves.length
      ? { ...finding, route, mayBeLonger: true }
      : { ...finding, route };
  };
  return {
    findings: findings.map(restoredFinding),
    failure: failure?.route ? { ...failure, route: restored(failure.route, false) } : failure,
  };
}
