/** What a trace read from a file must look like. Unknown fields pass, since a version may gain some. */
import * as v from "valibot";
import { statesOf } from "./changes.js";
import { journeysOf } from "./messages.js";
import { IS_FAULT } from "../model/step-kinds.js";
import type { Execution, Trace } from "./trace.js";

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
  caption: v.optional(text),
  delivered: v.optional(message),
  chosen: v.array(v.unknown()),
  lost: v.array(message),
});

const step = v.object({
  ...happening.entries,
  rule: text,
  time: v.optional(v.number()),
  timers: v.optional(
    v.array(v.object({ node: text, name: text, length: v.optional(v.object({ min: v.number(), max: v.number() })) })),
  ),
  sent: v.array(message),
  events: v.array(v.object({ node: v.optional(text), event: anything })),
  changes: v.array(v.object({ path: v.pipe(v.array(v.unknown()), v.minLength(1)) })),
  inFlight: v.array(index),
});

const callTime = v.object({ step: index, moment: index });
const call = v.object({
  call: fields,
  made: callTime,
  answered: v.optional(callTime),
  possible: v.optional(v.array(v.unknown())),
});

const violation = v.object({
  property: text,
  kind: text,
  description: v.optional(text),
  explanation: v.optional(text),
  byHand: v.optional(v.literal(true)),
  ofSteps: v.optional(v.literal(true)),
  calls: v.optional(v.array(call)),
  trap: v.optional(
    v.object({
      states: index,
      partial: v.optional(v.literal(true)),
      from: index,
      isFirst: v.optional(v.literal(true)),
    }),
  ),
  rest: v.optional(v.object({ states: index, partial: v.optional(v.literal(true)), circling: texts, optional: texts })),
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
  description: v.optional(text),
  expected: v.optional(v.picklist(["holds", "violated"])),
  distance: v.optional(index),
});

const execution = v.object({
  model: v.picklist(["cluster", "machine"]),
  nodes: v.array(v.object({ id: text, role: text })),
  initial: v.object({
    nodes: v.optional(v.record(text, fields)),
    down: v.optional(texts),
    paused: v.optional(texts),
    partition: v.optional(v.array(texts)),
    figures: v.optional(fields),
  }),
  steps: v.pipe(v.array(step), v.minLength(1)),
});

const schema = v.object({
  spec: text,
  source: text,
  engine: text,
  scenario: text,
  params,
  overrides: params,
  after: v.optional(v.object({ step: index, file: v.optional(text) })),
  assumptions: texts,
  bounds: texts,
  violation,
  shortest: v.optional(v.boolean()),
  ...execution.entries,
  comparisons: v.array(comparison),
  engineDescription: v.optional(text),
  scenarioDescription: v.optional(text),
  simulation: v.optional(v.object({ seed: index, steps: v.optional(index) })),
  undecidedComparisons: v.optional(v.array(comparison)),
});

/** These throw an error that names the first thing wrong. */
export function expectShape<Shape>(shape: v.GenericSchema, value: unknown): asserts value is Shape {
  const issue = v.safeParse(shape, value, { abortEarly: true }).issues?.[0];
  if (!issue) return;
  throw new TypeError(
    `${v.getDotPath(issue) ?? "all of it"} is ${issue.input === undefined ? "missing" : "not valid"}`,
  );
}

export function expectExecution(value: unknown): asserts value is Execution {
  expectShape<Execution>(execution, value);
  expectCoherent(value);
}

export function expectTrace(value: unknown): asserts value is Trace {
  expectShape<Trace>(schema, value);
  if ((value.violation.loop?.backTo ?? 0) >= value.steps.length) throw new RangeError("its loop starts past its end");
  expectCoherent(value);
}

function expectCoherent(value: Execution): void {
  const bare = value.steps.findIndex(({ kind, delivered }) => kind === "deliver" && !delivered);
  if (bare >= 0) throw new TypeError(`steps.${bare}.delivered is missing`);
  statesOf(value);
  journeysOf(value);
}
