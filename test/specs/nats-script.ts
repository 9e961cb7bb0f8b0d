/** Steps the NATS model by a script, so that a test can set out one particular run. */
import spec from "../../specs/nats-catchup/index.js";
import { initialStates, successors } from "../../src/model/concrete.js";
import { advance, stopsTo, storyOf } from "../../src/trace/walk.js";

function wordsFor({ name, node, subject, kind }) {
  if (kind === "heal" || kind === "lose") return kind;
  if (kind === "partition") return `partition ${[...[...subject].find((side) => side.size === 1)]}`;
  return `${name} ${node ?? subject}`;
}

/**
 * Each line names a step and its server, as in "publish A", "partition B" or "SYNC_REPLY B". Raft's own messages are
 * all delivered after each line.
 */
export function play(engine, params, script) {
  const system = spec.model({ engine, params: { ...spec.params, ...params } }).lower();
  let stop = advance(system, undefined, initialStates(system)[0]);
  const take = (matches) => {
    const next = successors(system, stop.successor.state).find(({ step }) => step && matches(step));
    if (next) stop = advance(system, stop, next);
    return next !== undefined;
  };
  for (const line of script) {
    if (!take((step) => wordsFor(step) === line)) throw new Error(`"${line}" cannot happen`);
    while (take(({ delivered }) => delivered && delivered.channel !== "sync"));
  }
  const story = storyOf(system, stopsTo(stop));
  return { story, end: stop.view, events: story.steps.flatMap((step) => step.events) };
}
