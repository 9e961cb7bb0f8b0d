/** How a node learns who is master: the part of `clusterProcessPacket` where the bug and both fixes are. */
import type { NodeId } from "everyrun";
import { resetManualFailover } from "./failover.js";
import { bindSlots, type Fixes, type Header, headerOf, type Reason, type Turn, type Update } from "./state.js";

/** What a PING or a PONG does to its receiver's view. */
export function processConfig(turn: Turn, sender: NodeId, header: Header, fixes: Fixes): void {
  const { me, self } = turn;

  if (header.slaveof !== null && me.masterOf[sender] === null) {
    if (me.epochOf[sender] > header.configEpoch) {
      turn.emit({ type: "stale packet", ignored: fixes.earlyReturn });
      // The first fix. Without it, the packet is logged as ignored and still turns the sender into a replica.
      if (fixes.earlyReturn) return;
    } else {
      inferFailover(turn, sender, header.slaveof, header.configEpoch);
    }
  }
  me.masterOf[sender] = header.slaveof;

  // The second fix. Without it, only a claim to slots that are on record as another's can mend a chain.
  if (fixes.safeguard) {
    const grandmaster = grandmasterOf(turn);
    if (grandmaster !== null && me.masterOf[grandmaster] === null) setMaster(turn, grandmaster, "new safeguard");
  }

  const isMaster = header.slaveof === null;
  const dirtySlots = header.slots !== (me.slotOwner === (header.slaveof ?? sender));
  if (dirtySlots && isMaster) updateSlotsConfigWith(turn, sender, header.configEpoch, header.slots);
  if (dirtySlots && header.slots) correctOldClaim(turn, sender, header.configEpoch);

  // clusterHandleConfigEpochCollision
  if (isMaster && me.masterOf[self] === null && header.configEpoch === me.epochOf[self] && self < sender) {
    me.epochOf[self] = ++me.currentEpoch;
    turn.willAnnounce = true;
    turn.emit({ type: "epoch collision", with: sender });
  }
}

export function processUpdate(turn: Turn, { node, configEpoch }: Update): void {
  const { me } = turn;
  if (me.epochOf[node] >= configEpoch) return;
  me.masterOf[node] = null;
  me.epochOf[node] = configEpoch;
  updateSlotsConfigWith(turn, node, configEpoch, true);
}

/** A master now calls itself a replica, so its slots go to the node it names. Nobody's own master is reconsidered. */
function inferFailover({ me, emit }: Turn, demoted: NodeId, master: NodeId, configEpoch: number): void {
  if (me.slotOwner === demoted) bindSlots(me, master);
  me.masterOf[master] = null;
  me.epochOf[master] = configEpoch;
  emit({ type: "infers a failover", from: demoted, to: master });
}

/** `clusterUpdateSlotsConfigWith`. */
function updateSlotsConfigWith(turn: Turn, claimant: NodeId, configEpoch: number, claimsSlots: boolean): void {
  const { me, self } = turn;
  if (claimant === self) return;
  const owner = me.slotOwner;
  if (owner === claimant) me.unclaimed = !claimsSlots;
  else if (claimsSlots && (me.unclaimed || me.epochOf[owner] < configEpoch)) bindSlots(me, claimant);

  const grandmaster = grandmasterOf(turn);
  if (me.slotOwner !== owner && owner === (me.masterOf[self] ?? self)) setMaster(turn, claimant, "slots moved");
  else if (grandmaster !== null) setMaster(turn, grandmaster, "old safeguard");
}

/** `clusterSendUpdate`, to a node that claims slots whose owner has a greater epoch. */
function correctOldClaim(turn: Turn, sender: NodeId, claimedEpoch: number): void {
  const { me } = turn;
  const about = { node: me.slotOwner, configEpoch: me.epochOf[me.slotOwner] };
  if (about.node === sender || me.unclaimed || about.configEpoch <= claimedEpoch) return;
  turn.send(sender, { type: "UPDATE", ...headerOf(turn), about });
}

/** Its master's master, unless there is none or that is the node itself. */
function grandmasterOf({ me, self }: Turn): NodeId | null {
  const master = me.masterOf[self];
  return master === null || me.masterOf[master] === self ? null : me.masterOf[master];
}

/** `clusterSetMaster`. */
function setMaster(turn: Turn, master: NodeId, because: Reason): void {
  const { me, self } = turn;
  me.masterOf[self] = master;
  me.copiesFrom = master;
  resetManualFailover(me);
  turn.willAnnounce = true;
  turn.emit({ type: "follows", master, because });
}
