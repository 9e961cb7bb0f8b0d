/** Gives a run's model to the checker that its command calls for. */
import type { Finding } from "../checkers/checker.js";
import type { Route } from "../model/concrete.js";
import type { Model } from "../model/system.js";
import { continuing, joinRoutes, seeking } from "../model/variants.js";
import type { PlannedRun } from "./plan.js";
import { UsageError } from "./problem.js";
import type { Found, Hooks, RunRequest } from "./request.js";

/** The routes that it finds are whole runs of the model. */
export async function searchRun(run: PlannedRun, model: Model, request: RunRequest, hooks: Hooks): Promise<Found> {
  const { prefix } = run;
  if (!prefix) return searchModel(run, model, request, hooks);
  const { routesOf } = await import("./prefix.js");
  const found = await searchModel(
    run,
    continuing(model, () => routesOf(prefix, model)),
    request,
    hooks,
  );
  const whole = (route: Route | undefined): Route | undefined => route && joinRoutes(routesOf(prefix, model), route);
  return {
    ...found,
    findings: found.findings.map((finding) => ({ ...finding, route: whole(finding.route), mayBeLonger: true })),
    failure: found.failure && { ...found.failure, route: whole(found.failure.route) },
  };
}

async function searchModel(run: PlannedRun, model: Model, request: RunRequest, hooks: Hooks): Promise<Found> {
  if (request.share) return (await import("./simulate-share.js")).simulateShare(model, request, request.share, hooks);
  if (request.strategy === "guided" && request.maxDepth !== undefined)
    throw new UsageError("Guided search does not go by depth. Leave out --max-depth, or give --strategy bfs.");
  const explore = async (explored: Model): Promise<Found> =>
    request.checkpoint === undefined
      ? (await import("../checkers/auto/explore.js")).explore(explored, { ...request, ...hooks })
      : (await import("./search-on-disk.js")).searchOnDisk(run, explored, request, hooks);
  if (request.command !== "find") return explore(model);

  const found = await explore(seeking(model));
  const opposite = { holds: "violated", violated: "holds", undecided: "undecided" } as const;
  const findings = found.findings.map((finding): Finding => ({ ...finding, verdict: opposite[finding.verdict] }));
  const isAnswered = found.stoppedBy && !found.failure && findings.every(({ verdict }) => verdict !== "undecided");
  return { ...found, findings, stoppedBy: isAnswered ? "decided" : found.stoppedBy };
}
