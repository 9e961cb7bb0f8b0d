/** The random network and faults of a cluster. */
import type { Code } from "./code.js";
import { fairness, type Setting } from "./declarations.js";

export function networkSource(code: Code, setting: Setting, hasChannels: boolean): string {
  const { tape } = code;
  const byLink = `fair: (link) => (${linkTest(code)} ? "strong" : ${tape.pick(["undefined", '"weak"'])}), `;
  return `{ ${[
    tape.entry(2, "order", () => tape.pick(['"unordered"', '"duplicating"', '"unordered"', '"fifo"'])),
    hasChannels ? 'channels: ["one", "two"], ' : "",
    tape.entry(4, "coalesce", () => tape.pick(['["P"]', '["P", "Q"]'])),
    tape.oneIn(8) ? "" : `capacity: ${tape.pick([1, 1, 2, 2, 3])}, `,
    tape.entry(5, "maxInFlight", () => tape.pick([1, 2, 2, 3])),
    setting.isLive && tape.oneIn(4) ? byLink : fairness(tape, setting),
  ].join("")} }`;
}

export function faultsSource(code: Code, setting: Setting): string {
  const { tape } = code;
  const inFlight = () => tape.entry(2, "inFlight", () => tape.pick(['"lost"', '"kept"', '"any"']));
  const links = () => tape.entry(2, "links", () => `(link) => ${linkTest(code)}`);
  const nodes = () => tape.entry(2, "nodes", () => code.ordered("[IDS[0]]", '["a"]'));
  const sides = () => tape.entry(3, "sides", () => code.ordered("[[IDS[0]]]", "IDS.map((id) => [id])"));
  const options = {
    losses: () => links() + tape.entry(3, "messages", () => '(message) => message.type === "P"'),
    resets: links,
    crashes: () => nodes() + inFlight(),
    restarts: () => nodes() + inFlight() + fairness(tape, setting),
    partitions: () => sides() + inFlight() + tape.entry(4, "heals", () => "false") + fairness(tape, setting),
  };
  const fault = (name: string) => {
    const budget = tape.pick([1, 1, 1, 1, 1, 2, 0]);
    return `${name}: ${tape.oneIn(4) ? budget : `{ budget: ${budget}, ${options[name]()} }`}`;
  };
  const names = new Set(Array.from({ length: tape.pick([0, 1, 1, 1, 0, 2]) }, () => tape.pick(Object.keys(options))));
  return `{ ${[...names].map(fault).join(", ")} }`;
}

function linkTest(code: Code): string {
  const alike = code.tape.pick(["link.from !== link.to", 'link.channel !== "two"', 'roleOf(link.to) === "a"']);
  return code.ordered("link.from < link.to", alike);
}
