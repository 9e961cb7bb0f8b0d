/** What a trace read from a file must look like. Unknown fields pass, since a version may gain some. */
import * as v from "valibot";
import { statesOf } from "./changes.js";
import { journeysOf } from "./messages.js";
import { IS_FAULT } from "./step-kinds.js";
import type { Trace } from "./trace.js";

const text = v.string();
const texts = v.array(text);
const index = v.pipe(v.number(), v.integer(), v.minValue(0));
const anything = v.optional(v.unknown());
const params = v.record(text, v.union([text, v.number(), v.boolean()]));
const fields = v.record(text, v.unknown());

const message = v.object({
  id: index,
  from: text,
  to: text,
  channel: text,
  message: v.object({ type: text }),
  dropped: v.optional(v.picklist(["down", "partition", "coalesced", "duplicate"])),
});

const happening = v.object({
  kind: v.picklist(Object.keys(IS_FAULT)),
  name: text,
  node: v.optional(text),
  delivered: v.optional(message),
  chosen: v.array(v.unknown()),
  lost: v.array(message),
});

const step = v.object({
  ...happening.entries,
  rule: text,
  sent: v.array(message),
  events: v.array(v.object({ node: v.optional(text), event: anything })),
  changes: v.array(v.object({ path: v.pipe(v.array(v.unknown()), v.minLength(1)) })),
  inFlight: v.array(index),
});

const violation = v.object({
  property: text,
  kind: text,
  description: v.optional(text),
  explanation: v.optional(text),
  rest: v.optional(v.object({ states: index, circling: texts, optional: texts })),
  loop: v.optional(
    v.object({
      backTo: index,
      triggeredAt: v.optional(index),
      neglected: v.array(v.object({ rule: text, needs: v.picklist(["weak", "strong"]) })),
    }),
  ),
});

const comparison = v.object({
  engine: text,
  outcome: v.picklist(["violated", "passed", "blocked", "undecided", "error"]),
  differences: v.array(v.object({ step: index, instead: step })),
  obstacle: v.optional(v.object({ step: index, reason: text, instead: v.array(happening) })),
  remark: v.optional(text),
});

const schema = v.object({
  spec: text,
  source: text,
  engine: text,
  scenario: text,
  params,
  overrides: params,
  assumptions: texts,
  bounds: texts,
  violation,
  model: v.picklist(["cluster", "machine"]),
  nodes: v.array(v.object({ id: text, role: text })),
  initial: v.object({
    nodes: v.optional(v.record(text, fields)),
    down: v.optional(texts),
    partition: v.optional(v.array(texts)),
    figures: v.optional(fields),
  }),
  steps: v.pipe(v.array(step), v.minLength(1)),
  comparisons: v.array(comparison),
});

/** Throws an error that names the first thing wrong. */
export function expectTrace(value: unknown): asserts value is Trace {
  const issue = v.safeParse(schema, value, { abortEarly: true }).issues?.[0];
  if (issue) throw new TypeError(`${v.getDotPath(issue)} is ${issue.input === undefined ? "missing" : "not valid"}`);
  const trace = value as Trace;
  if ((trace.violation.loop?.backTo ?? 0) >= trace.steps.length) throw new RangeError("its loop starts past its end");
  const bare = trace.steps.findIndex(({ kind, delivered }) => kind === "deliver" && !delivered);
  if (bare >= 0) throw new TypeError(`steps.${bare}.delivered is missing`);
  statesOf(trace);
  journeysOf(trace);
}
