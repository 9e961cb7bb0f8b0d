/** The rest of the cluster bus, as far as it touches an election: gossip, rivals and the failure detector. */
import { type Membership, type NodeId, some } from "everyrun";
import { onlyIf, type Params } from "./params.js";
import { hearEpoch } from "./protocol.js";
import type { Election, ElectionWorld } from "./truth.js";
import { vote } from "./voter.js";

interface Mark {
  readonly candidate: NodeId;
  readonly voter: NodeId;
}

function epochsUpTo(last: number): number[] {
  return Array.from({ length: last }, (_, index) => index + 1);
}

/** A PING or PONG from any live node raises the receiver's epoch to the sender's. */
export function withGossip(election: Election, { gossip, epochs }: Params): Election {
  const roleOf = ({ nodes }: ElectionWorld, node: NodeId): "candidate" | "voter" =>
    nodes.candidate.some(({ id }) => id === node) ? "candidate" : "voter";
  const isKnownToSomeone = ({ nodes }: ElectionWorld, epoch: number): boolean =>
    some([...nodes.candidate, ...nodes.voter], (node) => node.state.currentEpoch === epoch && node.up);
  // One action for each receiver and epoch, since it does not matter who the sender is.
  return election.environment("gossip", {
    budget: onlyIf(gossip),
    each: ({ ids }) => ids().flatMap((to) => epochsUpTo(epochs).map((epoch) => ({ to, epoch }))),
    when(world, { to, epoch }) {
      const receiver = world.node(roleOf(world, to), to);
      return receiver.state.currentEpoch < epoch && receiver.up && isKnownToSomeone(world, epoch);
    },
    run: (world, { to, epoch }) => world.call(roleOf(world, to), to, (me) => hearEpoch(me, epoch)),
  });
}

/** The replica of another shard asks a voter for its vote. */
export function withOutsider(election: Election, { outsiderEpochs, epochs }: Params): Election {
  const contested = epochsUpTo(Math.min(outsiderEpochs, epochs));
  return election.environment("vote for an outsider", {
    budget: onlyIf(outsiderEpochs > 0),
    optional: true,
    each: ({ ids }) => ids("voter").flatMap((voter) => contested.map((epoch) => ({ voter, epoch }))),
    when(world, { voter, epoch }) {
      const { up, state } = world.node("voter", voter);
      return up && state.lastVoteEpoch < epoch && state.currentEpoch <= epoch;
    },
    run: ({ call }, { voter, epoch }) =>
      call("voter", voter, (me) => void vote(me, { type: "AUTH_REQUEST", currentEpoch: epoch, forceAck: true })),
  });
}

/** Each candidate marks voters FAIL in its own time: `markNodeAsFailingIfNeeded`, or a FAIL message. */
export function withFailureDetector(election: Election, { crashes, marks, falseMarks }: Params): Election {
  const each = ({ ids }: Membership): Mark[] =>
    ids("candidate").flatMap((candidate) => ids("voter").map((voter) => ({ candidate, voter })));
  const isMarked = (world: ElectionWorld, { candidate, voter }: Mark): boolean =>
    world.node("candidate", candidate).state.failed.has(voter);
  const isAccurate = (world: ElectionWorld, { candidate, voter }: Mark): boolean =>
    !world.node("voter", voter).up && !world.link(voter, candidate).some(({ message }) => message.type === "AUTH_ACK");
  const isAllowed = (world: ElectionWorld, { candidate, voter }: Mark): boolean =>
    marks === "any" || world.ghost.votesReceived[candidate].has(voter) === (marks === "acked");
  return election
    .environment("mark FAIL", {
      budget: onlyIf(crashes > 0),
      fair: "weak",
      each,
      when: (world, mark) => isAccurate(world, mark) && !isMarked(world, mark) && isAllowed(world, mark),
      run: ({ call }, { candidate, voter }) => call("candidate", candidate, (me) => void me.failed.add(voter)),
    })
    .environment("mark FAIL wrongly", {
      budget: falseMarks,
      optional: true,
      each,
      when: (world, mark) => !isAccurate(world, mark) && !isMarked(world, mark),
      run: ({ call }, { candidate, voter }) => call("candidate", candidate, (me) => void me.failed.add(voter)),
    })
    .environment("clear FAIL", {
      budget: onlyIf(falseMarks > 0),
      fair: "weak",
      each,
      when: (world, mark) => isMarked(world, mark) && world.node("voter", mark.voter).up,
      run: ({ call }, { candidate, voter }) => call("candidate", candidate, (me) => void me.failed.delete(voter)),
    });
}
