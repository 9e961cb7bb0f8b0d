/* Raft's leader election over reliable FIFO links, as in specs/leader-election.
 * Parameters: -DN=nodes (2..5), -DT=highest term. Each d_step is one step of the model. */
#define NOBODY 255
#define FOLLOWER 0
#define CANDIDATE 1
#define LEADER 2
#define REQUEST 0
#define GRANT 1
#define link(from, to) links[(from) * (N - 1) + ((to) > (from) -> (to) - 1 : (to))]

chan links[N * (N - 1)] = [T] of { byte }; /* a message is 2 * term + kind */
byte term[N], votedFor[N] = NOBODY, role[N], votes[N];
hidden byte message, peer, count;

inline receive(from) {
  link(from, _pid) ? message;
  if
  :: message % 2 == REQUEST ->
    if
    :: message / 2 > term[_pid] ->
      term[_pid] = message / 2; role[_pid] = FOLLOWER; votedFor[_pid] = NOBODY; votes[_pid] = 0
    :: else
    fi;
    if
    :: message / 2 == term[_pid] && votedFor[_pid] == NOBODY ->
      votedFor[_pid] = from; link(_pid, from) ! message + GRANT
    :: else
    fi
  :: message % 2 == GRANT && role[_pid] == CANDIDATE && message / 2 == term[_pid] ->
    votes[_pid] = votes[_pid] | (1 << from);
    count = 0;
    for (peer : 0 .. N - 1) { count = count + ((votes[_pid] >> peer) & 1) }
    if
    :: 2 * count > N ->
      for (peer : 0 .. N - 1) { assert(role[peer] != LEADER || term[peer] != term[_pid]) }
      role[_pid] = LEADER
    :: else
    fi
  :: else
  fi;
  skip
}

#define RECEIVE(from) d_step { from != _pid && len(link(from, _pid)) > 0 -> receive(from) }

active [N] proctype node() {
end:
  do
  :: d_step {
      role[_pid] != LEADER && term[_pid] < T ->
      term[_pid]++; role[_pid] = CANDIDATE; votedFor[_pid] = _pid; votes[_pid] = 1 << _pid;
      for (peer : 0 .. N - 1) {
        if
        :: peer != _pid -> link(_pid, peer) ! 2 * term[_pid] + REQUEST
        :: else
        fi
      }
      skip
    }
  :: RECEIVE(0)
  :: RECEIVE(1)
#if N > 2
  :: RECEIVE(2)
#endif
#if N > 3
  :: RECEIVE(3)
#endif
#if N > 4
  :: RECEIVE(4)
#endif
  od
}
