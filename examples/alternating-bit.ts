/**
 * The alternating bit protocol, over two queues that lose messages. A queue that keeps losing everything is empty
 * again and again, so weak fairness does not force a delivery. Strong fairness does.
 */
import { defineSpec, type Fairness, leadsTo, machine } from "everyrun";

interface State {
  sender: { bit: number; acked: number; value: string };
  receiver: { bit: number; value: string };
  messages: { bit: number; value: string }[];
  acks: number[];
}

const VALUES = ["red", "blue"];
const QUEUES = ["messages", "acks"] as const;
const params: { capacity: number; delivery: Fairness } = { capacity: 2, delivery: "strong" };

const inits = [0, 1].flatMap((bit) =>
  VALUES.flatMap((sent) =>
    VALUES.map((received): State => ({
      sender: { bit, acked: bit, value: sent },
      receiver: { bit, value: received },
      messages: [],
      acks: [],
    })),
  ),
);

const isWaiting = ({ sender }: State): boolean => sender.acked !== sender.bit;
const transmit = ({ sender, messages }: State): void => void messages.push({ bit: sender.bit, value: sender.value });

export default defineSpec({
  name: "alternating-bit",
  description: "The alternating bit protocol",
  params,
  ranges: { capacity: { min: 1 }, delivery: ["strong", "weak"] },
  scenarios: {
    "strong-fairness": {},
    "weak-fairness": {
      params: { delivery: "weak" },
      expect: { default: VALUES.map((value) => `${value}-is-received`) },
    },
  },
  model: ({ params: { capacity, delivery } }) =>
    machine({ inits })
      .action("send", {
        each: VALUES,
        when: (state) => !isWaiting(state),
        run(state, value) {
          state.sender.value = value;
          state.sender.bit = 1 - state.sender.bit;
          transmit(state);
        },
      })
      .action("resend", { fair: "weak", when: isWaiting, run: transmit })
      .action("receive", {
        fair: delivery,
        when: ({ messages }) => messages.length > 0,
        run: (state) => void ([state.receiver] = state.messages.splice(0, 1)),
      })
      .action("acknowledge", { fair: "weak", run: ({ acks, receiver }) => void acks.push(receiver.bit) })
      .action("receive ack", {
        fair: delivery,
        when: ({ acks }) => acks.length > 0,
        run: ({ sender, acks }) => void ([sender.acked] = acks.splice(0, 1)),
      })
      .action("lose from", {
        each: QUEUES,
        when: (state, queue) => state[queue].length > 0,
        run: (state, queue, { choose }) => void state[queue].splice(choose(state[queue].keys()), 1),
      })
      .bounds({ [`queues of ${capacity}`]: (state) => QUEUES.every((queue) => state[queue].length <= capacity) })
      .properties(
        Object.fromEntries(
          VALUES.map((value) => [
            `${value}-is-received`,
            leadsTo<State>(
              (state) => isWaiting(state) && state.sender.value === value,
              (state) => state.receiver.value === value,
            ),
          ]),
        ),
      ),
});
