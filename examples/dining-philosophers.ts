/**
 * Chandy and Misra's dining philosophers. Eating makes both forks dirty. A dirty fork is cleaned and handed to the
 * neighbour who shares it, and a clean one is kept until it has been used.
 */
import { always, alwaysEventually, defineSpec, every, machine } from "everyrun";

interface State {
  /** Fork n lies between philosophers n - 1 and n. */
  forks: { holder: number; clean: boolean }[];
  philosophers: { hungry: boolean; doing: "looking" | "eating" | "thinking" }[];
}

export default defineSpec({
  name: "dining-philosophers",
  description: "Chandy and Misra's dining philosophers",
  params: { philosophers: 5 },
  ranges: { philosophers: { min: 2, max: 16 } },
  model({ params }) {
    const seats = Array.from({ length: params.philosophers }, (_, seat) => seat);
    const after = (seat: number): number => (seat + 1) % seats.length;
    const before = (seat: number): number => (seat + seats.length - 1) % seats.length;
    const placeOf = ({ forks }: State, seat: number): { fork: State["forks"][number]; neighbour: number }[] => [
      { fork: forks[seat], neighbour: before(seat) },
      { fork: forks[after(seat)], neighbour: after(seat) },
    ];
    const isEating = ({ philosophers }: State, seat: number): boolean => philosophers[seat].doing === "eating";

    return machine<State>({
      init: {
        // The first philosopher starts with two forks. If all had one, each would wait for the next.
        forks: seats.map((seat) => ({ holder: seat === 1 ? 0 : seat, clean: false })),
        philosophers: seats.map(() => ({ hungry: true, doing: "looking" })),
      },
    })
      .action("look at the forks", {
        each: seats,
        fair: "weak",
        when: ({ philosophers }, seat) => philosophers[seat].doing === "looking",
        run(state, seat) {
          const me = state.philosophers[seat];
          const held = placeOf(state, seat).filter(({ fork }) => fork.holder === seat);
          const dirty = held.find(({ fork }) => !fork.clean);
          if (dirty) {
            dirty.fork.holder = dirty.neighbour;
            dirty.fork.clean = true;
          }
          if (!me.hungry) me.doing = "thinking";
          else if (held.length === 2 && !dirty) me.doing = "eating";
        },
      })
      .action("finish eating", {
        each: seats,
        fair: "weak",
        when: isEating,
        run(state, seat) {
          for (const { fork } of placeOf(state, seat)) fork.clean = false;
          state.philosophers[seat] = { hungry: false, doing: "looking" };
        },
      })
      .action("get hungry", {
        each: seats,
        fair: "weak",
        when: ({ philosophers }, seat) => philosophers[seat].doing === "thinking",
        run: ({ philosophers }, seat) => void (philosophers[seat] = { hungry: true, doing: "looking" }),
      })
      .properties({
        "exclusive-access": always(
          (state) => every(seats, (seat) => !(isEating(state, seat) && isEating(state, after(seat)))),
          { description: "Two neighbours never eat at once" },
        ),
        // One property for each seat: "each eats again and again" is not "again and again, all have just eaten".
        ...Object.fromEntries(
          seats.map((seat) => [
            `philosopher-${seat}-never-starves`,
            alwaysEventually(({ philosophers }: State) => !philosophers[seat].hungry),
          ]),
        ),
      });
  },
});
