/** Single-decree Paxos, with one leader for each ballot and messages that are never removed. */
import { always, contains, count, defineSpec, filter, machine, pure, some, sometimes } from "everyrun";

interface Vote {
  ballot: number;
  value: string;
}

type Prepare = { type: "1a"; ballot: number };
type Pledge = { type: "1b"; ballot: number; acceptor: string; lastVote: Vote | null };
type Proposal = { type: "2a"; ballot: number; value: string };
type Accepted = { type: "2b"; ballot: number; acceptor: string; value: string };

interface State {
  /** For each acceptor, the highest ballot that it has taken part in, or -1, and its latest vote. */
  acceptors: Record<string, { ballot: number; lastVote: Vote | null }>;
  sent: Set<Prepare | Pledge | Proposal | Accepted>;
}

const named = (prefix: string, length: number): string[] => Array.from({ length }, (_, at) => `${prefix}${at + 1}`);

/** Whether some quorum of the pledges reports no vote at all, or reports `value` as its latest. */
function isSafe(value: string, pledges: readonly Pledge[], quorum: number): boolean {
  const haveNotVotedAfter = (ballot: number): boolean =>
    pledges.filter(({ lastVote }) => lastVote === null || lastVote.ballot <= ballot).length >= quorum;
  return (
    haveNotVotedAfter(-1) ||
    pledges.some(({ lastVote }) => lastVote?.value === value && haveNotVotedAfter(lastVote.ballot))
  );
}

export default defineSpec({
  name: "paxos",
  description: "Lamport's single-decree Paxos",
  params: { acceptors: 3, values: 2, ballots: 2 },
  ranges: { acceptors: { min: 1, max: 64 }, values: { min: 1, max: 64 }, ballots: { min: 1, max: 64 } },
  scenarios: {
    "two-ballots": { description: "The size of TLC's MCPaxosTiny" },
    "three-ballots": { description: "The size of TLC's MCPaxosSmall", params: { ballots: 3 }, slow: true },
  },
  model({ params }) {
    const acceptors = named("acceptor", params.acceptors);
    const values = named("value", params.values);
    const ballots = Array.from({ length: params.ballots }, (_, ballot) => ballot);
    const proposals = ballots.flatMap((ballot) => values.map((value) => ({ ballot, value })));
    const quorum = Math.floor(acceptors.length / 2) + 1;
    const isChosen = ({ sent }: State, value: string): boolean =>
      some(
        ballots,
        (ballot) => count(acceptors, (acceptor) => contains(sent, { type: "2b", ballot, acceptor, value })) >= quorum,
      );

    return machine<State>({
      init: {
        acceptors: Object.fromEntries(acceptors.map((id) => [id, { ballot: -1, lastVote: null }])),
        sent: new Set(),
      },
    })
      .action("prepare", {
        each: ballots,
        when: ({ sent }, ballot) => !contains(sent, { type: "1a", ballot }),
        run: ({ sent }, ballot) => void sent.add({ type: "1a", ballot }),
      })
      .action("promise", {
        each: acceptors.flatMap((acceptor) => ballots.map((ballot) => ({ acceptor, ballot }))),
        when: (state, { acceptor, ballot }) =>
          ballot > state.acceptors[acceptor].ballot && contains(state.sent, { type: "1a", ballot }),
        run(state, { acceptor, ballot }) {
          const me = state.acceptors[acceptor];
          me.ballot = ballot;
          state.sent.add({ type: "1b", ballot, acceptor, lastVote: me.lastVote });
        },
      })
      .action("propose", {
        each: proposals,
        when({ sent }, { ballot, value }) {
          if (values.some((other) => contains(sent, { type: "2a", ballot, value: other }))) return false;
          const pledges = filter(
            sent,
            (message): message is Pledge => message.type === "1b" && message.ballot === ballot,
          );
          return isSafe(value, pledges, quorum);
        },
        run: ({ sent }, proposal) => void sent.add({ type: "2a", ...proposal }),
      })
      .action("accept", {
        each: acceptors.flatMap((acceptor) => proposals.map((proposal) => ({ acceptor, ...proposal }))),
        when: (state, { acceptor, ballot, value }) =>
          contains(state.sent, { type: "2a", ballot, value }) && ballot >= state.acceptors[acceptor].ballot,
        run(state, { acceptor, ballot, value }) {
          state.acceptors[acceptor] = { ballot, lastVote: { ballot, value } };
          state.sent.add({ type: "2b", ballot, acceptor, value });
        },
      })
      .properties({
        agreement: always(
          (state) =>
            count(
              values,
              pure((value) => isChosen(state, value)),
            ) <= 1,
          {
            description: "At most one value is chosen",
            explain: (state) => `${values.filter((value) => isChosen(state, value)).join(" and ")} are chosen`,
          },
        ),
        "a-value-is-chosen": sometimes((state) =>
          some(
            values,
            pure((value) => isChosen(state, value)),
          ),
        ),
      });
  },
});
