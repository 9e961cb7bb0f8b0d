/** Steps the NATS model by a script, so that a test can set out one particular run. */
import spec from "../../specs/nats-catchup/index.js";
import { initialStates, successors } from "../../src/model/concrete.js";
import { advance, trailTo, executionOf } from "../../src/trace/walk.js";

function wordsFor({ name, node, subject, kind }) {
  if (kind === "heal") return kind;
  if (kind === "lose" || kind === "reset") return `${kind} ${subject.from}${subject.to}`;
  if (kind === "partition") return `partition ${[...[...subject].find((side) => side.size === 1)]}`;
  return `${name} ${node ?? subject}`;
}

/** A run that is made step by step. `take` picks among the possible steps, and says whether it picked one. */
export function begin(engine, params) {
  const system = spec.model({ engine, params: { ...spec.params, ...params } }).lower();
  let stop = advance(system, undefined, initialStates(system)[0]);
  return {
    take(pick) {
      const next = pick([...successors(system, stop.state)].filter(({ step }) => step));
      if (next) stop = advance(system, stop, next);
      return next !== undefined;
    },
    end() {
      const story = executionOf(system, trailTo(stop));
      return { story, servers: stop.view.nodes, events: story.steps.flatMap((step) => step.events) };
    },
  };
}

const first = (matches) => (options) => options.find(({ step }) => matches(step));

function perform(run, words) {
  if (!run.take(first((step) => wordsFor(step) === words))) throw new Error(`"${words}" cannot happen`);
}

/** Each line names a step and where it happens, as in "publish A", "APPEND B" or "reset AB". */
export function playExactly(engine, params, script) {
  const run = begin(engine, params);
  for (const line of script) perform(run, line);
  return run.end();
}

/** Delivers every message after each line, except that one ending in ", unanswered" loses the catch-up's requests. */
export function play(engine, params, script) {
  const run = begin(engine, params);
  const takeAny = (kind) => run.take(first((step) => step.kind === kind));
  for (const line of script) {
    const [words, isUnanswered] = line.split(/, (unanswered)$/);
    perform(run, words);
    while ((isUnanswered && takeAny("lose")) || takeAny("deliver"));
  }
  return run.end();
}
