/* Raft with a log on three servers and FIFO links, as in specs/raft-commit: the fixed engine, with no faults.
 * Parameters: -DTERMS, -DWRITES and -DCAP, for its terms, writes and capacity. Each d_step is one step of the model.
 * -DBUGGY gives the buggy engine. */
#ifndef BUGGY
#define BUGGY 0
#endif
#define N 3
#define FOLLOWER 0
#define CANDIDATE 1
#define LEADER 2
#define REQUEST_VOTE 1
#define VOTE 2
#define APPEND 3
#define APPENDED 4
/* Six links: from i to j. */
#define link(i, j) links[2 * (i) + ((j) > (i) -> (j) - 1 : (j))]
#define termAt(i, k) ((k) == 0 -> 0 : s[i].log[(k) - 1])
#define hasRoom(i, j) (len(link(i, j)) < CAP)

typedef Server { byte term, votedFor, role, commit, votes, length; byte log[WRITES], next[N], match[N] }
Server s[N];
chan links[6] = [CAP] of { byte, byte, byte, byte, byte, byte };
byte written, committed, committedEntry[WRITES], committedIn[WRITES];
hidden byte type, t, a, b, c, d, k, n, m, ok;

inline follow(i) {
  s[i].role = FOLLOWER; s[i].votes = 0;
  s[i].next[0] = 0; s[i].next[1] = 0; s[i].next[2] = 0; s[i].match[0] = 0; s[i].match[1] = 0; s[i].match[2] = 0
}

inline check() {
  for (k : 0 .. N - 1) {
    assert(s[k].role != LEADER || s[(k + 1) % N].role != LEADER || s[k].term != s[(k + 1) % N].term);
    for (n : 0 .. WRITES - 1) {
      assert(n >= committed || s[k].role != LEADER || s[k].term < committedIn[n] || s[k].log[n] == committedEntry[n]);
      assert(n >= s[k].commit || n >= s[k].length || s[k].log[n] == committedEntry[n])
    }
  }
}

inline timeOut(i, p, q) {
  d_step {
    s[i].role != LEADER && s[i].term < TERMS && hasRoom(i, p) && hasRoom(i, q) ->
    follow(i); s[i].term++; s[i].role = CANDIDATE; s[i].votedFor = i + 1; s[i].votes = 1 << i;
    link(i, p) ! REQUEST_VOTE, s[i].term, s[i].length, termAt(i, s[i].length), 0, 0;
    link(i, q) ! REQUEST_VOTE, s[i].term, s[i].length, termAt(i, s[i].length), 0, 0
  }
}

inline write(i) {
  d_step { s[i].role == LEADER && written < WRITES -> written++; s[i].log[s[i].length] = s[i].term; s[i].length++ }
}

inline replicate(i, j) {
  d_step {
    s[i].role == LEADER && hasRoom(i, j) ->
    a = s[i].next[j] - 1;
    link(i, j) ! APPEND, s[i].term, a, termAt(i, a), (a < s[i].length -> s[i].log[a] : 0), s[i].commit
  }
}

/* Server i receives from server j; o is the third. A request waits until there is room for its answer. */
inline receive(i, j, o) {
  d_step {
    len(link(j, i)) > 0 && (hasRoom(i, j) || link(j, i) ? [VOTE, _, _, _, _, _] || link(j, i) ? [APPENDED, _, _, _, _, _]) ->
    link(j, i) ? type, t, a, b, c, d;
    if :: t > s[i].term -> s[i].term = t; s[i].votedFor = 0; follow(i) :: else fi;
    if
    :: type == REQUEST_VOTE ->
       m = termAt(i, s[i].length);
       ok = t == s[i].term && (b > m || (b == m && a >= s[i].length)) && (s[i].votedFor == 0 || s[i].votedFor == j + 1);
       if :: ok -> s[i].votedFor = j + 1 :: else fi;
       link(i, j) ! VOTE, s[i].term, ok, 0, 0, 0
    :: type == VOTE && s[i].role == CANDIDATE && t == s[i].term && a ->
       s[i].role = LEADER; s[i].votes = 0; s[i].next[j] = s[i].length + 1; s[i].next[o] = s[i].length + 1; check()
    :: type == APPEND ->
       if :: t == s[i].term -> follow(i) :: else fi;
       if
       :: t == s[i].term && a <= s[i].length && termAt(i, a) == b ->
          if
          :: c != 0 && s[i].log[a] != c ->
             for (k : a .. WRITES - 1) { s[i].log[k] = 0 }; s[i].log[a] = c; s[i].length = a + 1
          :: else
          fi;
          m = a + (c != 0); n = (d < m -> d : m);
          if :: n > s[i].commit -> s[i].commit = n :: else fi;
          link(i, j) ! APPENDED, s[i].term, 1, m, 0, 0; check()
       :: else -> link(i, j) ! APPENDED, s[i].term, 0, 0, 0, 0
       fi
    :: type == APPENDED && s[i].role == LEADER && t == s[i].term ->
       if :: a && b > s[i].match[j] -> s[i].match[j] = b :: else fi;
       s[i].next[j] = (a || s[i].match[j] + 1 > s[i].next[j] - 1 -> s[i].match[j] + 1 : s[i].next[j] - 1);
       n = (s[i].match[j] > s[i].match[o] -> s[i].match[j] : s[i].match[o]);
       if
       :: n > s[i].commit && (BUGGY || s[i].log[n - 1] == s[i].term) ->
          s[i].commit = n;
          do
          :: committed < n -> committedEntry[committed] = s[i].log[committed]; committedIn[committed] = s[i].term; committed++
          :: else -> break
          od;
          check()
       :: else
       fi
    :: else
    fi;
    skip
  }
}

active proctype cluster() {
end:
  do
  :: timeOut(0, 1, 2) :: timeOut(1, 0, 2) :: timeOut(2, 0, 1)
  :: write(0) :: write(1) :: write(2)
  :: replicate(0, 1) :: replicate(0, 2) :: replicate(1, 0) :: replicate(1, 2) :: replicate(2, 0) :: replicate(2, 1)
  :: receive(0, 1, 2) :: receive(0, 2, 1) :: receive(1, 0, 2) :: receive(1, 2, 0) :: receive(2, 0, 1) :: receive(2, 1, 0)
  od
}
