import {
  always,
  type ClusterTransition,
  count,
  eventually,
  every,
  everyStep,
  type NodeId,
  pure,
  some,
  sometimes,
} from "everyrun";
import type { Engine } from "./engines.js";
import { canBeDelayed, type Params } from "./params.js";
import type { Decision, Electorate } from "./protocol.js";
import {
  achievable,
  type Election,
  type ElectionStep,
  type ElectionWorld,
  type Ghost,
  type Roles,
  runningEpoch,
  type Tag,
} from "./truth.js";

type Decided<Type> = Decision & { type: Type; candidate: NodeId };

/** The decisions of one type that a step made. */
function decisions<Type extends Decision["type"]>({ events }: ElectionStep, type: Type): Decided<Type>[] {
  const all = events.flatMap(({ node, event }) => (node ? [{ ...event, candidate: node }] : []));
  return all.filter((decision): decision is Decided<Type> => decision.type === type);
}

/** Each is there only in a cluster that could break it, so that no pass is empty. */
export function withNackProperties(election: Election, params: Params): Election {
  const isSpent = ({ before, delivered }: ClusterTransition<Roles, Ghost, Tag>, epoch: number): boolean => {
    const { up, state } = before.node("voter", String(delivered?.from));
    return !up || state.lastVoteEpoch >= epoch || state.currentEpoch > epoch;
  };
  let model = election;
  if (params.epochs > 1) {
    model = model.properties({
      "no-foreign-nack": everyStep(
        (step) => decisions(step, "nack-counted").every(({ epoch }) => step.delivered?.tag?.answers === epoch),
        {
          description: "Each counted NACK answers the request of the running election",
          explain(step) {
            const [{ candidate, epoch }] = decisions(step, "nack-counted");
            const nack = `${step.delivered?.from}'s NACK of its epoch ${step.delivered?.tag?.answers} request`;
            return `${candidate} counted ${nack} against its election in epoch ${epoch}`;
          },
        },
      ),
    });
  }
  if (!params.lateFail || !canBeDelayed(params)) return model;
  return model.properties({
    "only-lost-races-count": everyStep(
      (step) =>
        decisions(step, "nack-counted").every(({ epoch }) => isSpent(step, step.delivered?.tag?.answers ?? epoch)),
      {
        description: "A NACK counts only if its voter has spent or passed that epoch, so that a new epoch can help",
        explain(step) {
          const [{ candidate }] = decisions(step, "nack-counted");
          return `${candidate} counted a NACK from ${step.delivered?.from}, which could still have voted in that epoch`;
        },
      },
    ),
    "a-voter-sees-the-primary-up": sometimes.step(
      ({ delivered }) => delivered?.message.type === "AUTH_NACK" && delivered.message.reason === "PRIMARY_UP",
    ),
  });
}

/** Fast-fail gives up only on an election that is really lost. */
export function withFastFailProperties(election: Election, engine: Engine, electorate: Electorate): Election {
  const { quorum } = electorate;
  const tally = (world: ElectionWorld, candidate: NodeId): { achievable: number; bound: number } | null => {
    const epoch = runningEpoch(world, candidate);
    if (epoch === null) return null;
    return {
      achievable: achievable(world, candidate, epoch),
      bound: engine.bound(world.node("candidate", candidate).state, electorate),
    };
  };
  const isCovered = (world: ElectionWorld, candidate: NodeId): boolean => {
    const votes = tally(world, candidate);
    return votes === null || votes.bound >= votes.achievable;
  };
  return election
    .properties({
      "bound-covers-achievable": always(
        (world) =>
          every(
            world.nodes.candidate,
            pure(({ id }) => isCovered(world, id)),
          ),
        {
          description: "A candidate's bound is never below the votes that it can really get",
          explain(world) {
            const [{ id }] = world.nodes.candidate.filter(({ id }) => !isCovered(world, id));
            const votes = tally(world, id);
            return `${id} underrates its election: bound ${votes?.bound}, achievable ${votes?.achievable}`;
          },
        },
      ),
      "no-needless-reset": everyStep(
        (step) =>
          decisions(step, "reset").every(({ candidate, epoch }) => achievable(step.before, candidate, epoch) < quorum),
        {
          description: "A candidate resets its election only when a quorum is out of reach",
          explain(step) {
            const [{ candidate, epoch, bound }] = decisions(step, "reset");
            const figures = `bound ${bound}, achievable ${achievable(step.before, candidate, epoch)}, quorum ${quorum}`;
            return `${candidate} gave up an election that it could win, in epoch ${epoch}: ${figures}`;
          },
        },
      ),
    })
    .figures({
      quorum: () => quorum,
      bound: (world) => byCandidate(world, (id) => tally(world, id)?.bound),
      achievable: (world) => byCandidate(world, (id) => tally(world, id)?.achievable),
    });
}

/** Each candidate's figure, null between its elections; with a sole candidate, just the figure. */
function byCandidate(world: ElectionWorld, figure: (candidate: NodeId) => number | undefined): unknown {
  const figures = world.nodes.candidate.map(({ id }) => [id, figure(id) ?? null]);
  return figures.length === 1 ? figures[0][1] : Object.fromEntries(figures);
}

export function withSafetyProperties(election: Election, { quorum }: Electorate, params: Params): Election {
  const votesOf = (world: ElectionWorld, candidate: NodeId): number =>
    count(world.nodes.voter, ({ id }) => world.ghost.votesReceived[candidate].has(id));
  const winnersOf = ({ nodes }: ElectionWorld, epoch: number): NodeId[] =>
    nodes.candidate.filter(({ state }) => state.phase === "won" && state.authEpoch === epoch).map(({ id }) => id);
  const model = election.properties({
    "quorum-in-epoch": everyStep(
      (step) => decisions(step, "won").every(({ candidate }) => votesOf(step.before, candidate) >= quorum),
      {
        description: "A winner has received the votes of a quorum, all given in the epoch that it wins",
        explain(step) {
          const [{ candidate, epoch }] = decisions(step, "won");
          const figures = `votes of that epoch ${votesOf(step.before, candidate)}, quorum ${quorum}`;
          return `${candidate} won epoch ${epoch} with too few votes: ${figures}`;
        },
      },
    ),
  });
  if (params.candidates === 1) return model;
  return model.properties({
    "one-winner-per-epoch": everyStep(
      (step) => decisions(step, "won").every(({ epoch }) => winnersOf(step.before, epoch).length === 0),
      {
        description: "No two candidates win the same epoch",
        explain(step) {
          const [{ epoch }] = decisions(step, "won");
          return `${winnersOf(step.after, epoch).join(" and ")} both won epoch ${epoch}`;
        },
      },
    ),
  });
}

export function withProgressProperties(election: Election, { quorum }: Electorate, params: Params): Election {
  const isContested = params.candidates > 1 || params.outsiderEpochs > 0;
  const isPromoted = ({ nodes }: ElectionWorld): boolean => some(nodes.candidate, ({ state }) => state.phase === "won");
  let model = election.properties({
    "an-election-is-won": sometimes.step((step) => decisions(step, "won").length > 0),
  });
  if (isContested) {
    model = model.properties({
      "a-nack-is-counted": sometimes.step((step) => decisions(step, "nack-counted").length > 0),
      "a-reset-is-justified": sometimes.step((step) =>
        decisions(step, "reset").some(({ candidate, epoch }) => achievable(step.before, candidate, epoch) < quorum),
      ),
    });
  }
  if (!params.liveness) return model;
  return model.properties({
    "eventually-promoted": eventually(isPromoted, {
      description: "In every fair run, a candidate becomes primary",
      explain: ({ nodes }) =>
        nodes.candidate
          .map(({ id, state }) => `${id} waits in epoch ${state.authEpoch}: votes ${state.authCount}, quorum ${quorum}`)
          .join("; "),
    }),
  });
}
