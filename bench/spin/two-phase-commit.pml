/* Lamport's two-phase commit, as in specs/two-phase-commit. Parameter: -DN=managers (3..10).
 * Tuned for speed: one bit mask per set, and steps that would change nothing are not taken. */
#define ALL ((1 << N) - 1)
#define BIT(i) (1 << i)
#define WORKING(i) (((prepared | committed | aborted) & BIT(i)) == 0)

unsigned prepared : N, committed : N, aborted : N; /* each manager is in at most one */
unsigned sent : N, seen : N;
unsigned decision : 2; /* 0 undecided, 1 Commit sent, 2 Abort sent */

#define MANAGER(i) \
  :: d_step { decision == 0 && (sent & ~seen & BIT(i)) -> seen = seen | BIT(i) } \
  :: d_step { WORKING(i) -> prepared = prepared | BIT(i); sent = sent | BIT(i) } \
  :: d_step { WORKING(i) -> aborted = aborted | BIT(i) } \
  :: d_step { decision == 1 && !(committed & BIT(i)) -> \
       committed = committed | BIT(i); prepared = prepared & ~BIT(i); aborted = aborted & ~BIT(i) } \
  :: d_step { decision == 2 && !(aborted & BIT(i)) -> \
       aborted = aborted | BIT(i); prepared = prepared & ~BIT(i); committed = committed & ~BIT(i) }

active proctype system() {
end:
  do
  :: d_step { committed && aborted -> assert(false) }
  :: d_step { decision == 0 && seen == ALL -> decision = 1 }
  :: d_step { decision == 0 -> decision = 2 }
  MANAGER(0)
  MANAGER(1)
  MANAGER(2)
#if N > 3
  MANAGER(3)
#endif
#if N > 4
  MANAGER(4)
#endif
#if N > 5
  MANAGER(5)
#endif
#if N > 6
  MANAGER(6)
#endif
#if N > 7
  MANAGER(7)
#endif
#if N > 8
  MANAGER(8)
#endif
#if N > 9
  MANAGER(9)
#endif
  od
}
