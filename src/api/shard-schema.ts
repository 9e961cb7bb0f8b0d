/** What a shard's result must look like when it is read from a file. Unknown fields pass. */
import * as v from "valibot";
import { judge } from "../run/judge.js";
import type { ShardResult } from "../run/shard.js";
import { expectExecution, expectShape, expectTrace } from "../trace/schema.js";

const text = v.string();
const texts = v.array(text);
const amount = v.pipe(v.number(), v.minValue(0));
const ordinal = v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(9999));
const amounts = v.record(text, amount);
const params = v.record(text, v.union([text, v.number(), v.boolean()]));

const problem = v.object({
  message: text,
  place: v.optional(v.object({ file: text, line: v.optional(amount), column: v.optional(amount) })),
});

const property = v.object({
  name: text,
  kind: text,
  description: v.optional(text),
  verdict: v.picklist(["holds", "violated", "undecided"]),
  endsAtBound: v.optional(amount),
});

const spread = { values: amount, sampled: v.boolean() };
const range = v.object({ of: text, least: v.number(), most: v.number() });
const link = v.object({ from: text, to: text });
const profile = v.object({
  code: v.optional(v.array(v.object({ name: text, kind: text, calls: amount, seconds: amount }))),
  fields: v.array(
    v.object({
      ...spread,
      name: text,
      owner: text,
      role: v.optional(text),
      path: texts,
      copies: amount,
      range: v.optional(range),
    }),
  ),
  messages: v.array(v.object({ ...spread, type: text, links: amount, busiest: link, pile: amount, variants: amount })),
  ordered: texts,
});

const run = v.object({
  spec: text,
  description: v.optional(text),
  source: text,
  engine: text,
  engineDescription: v.optional(text),
  scenario: text,
  scenarioDescription: v.optional(text),
  params,
  overrides: params,
  expected: texts,
  verdict: text,
  hunt: v.optional(v.literal(true)),
  strategy: v.optional(text),
  status: text,
  unexpected: texts,
  missed: texts,
  states: amount,
  exactStates: v.pipe(text, v.digits()),
  transitions: v.optional(amount),
  depth: v.optional(amount),
  seconds: amount,
  properties: v.array(property),
  stoppedBy: v.optional(text),
  neverBroken: texts,
  unchecked: texts,
  switchedOff: texts,
  bounds: texts,
  assumptions: texts,
  fired: amounts,
  cuts: amounts,
  initialCuts: amounts,
  symmetry: v.boolean(),
  threads: amount,
  growing: v.array(v.object({ part: text, values: amount })),
  profile: v.optional(profile),
  error: v.optional(problem),
});

const schema = v.object({
  command: v.literal("verify"),
  runs: v.array(run),
  errors: v.array(problem),
  skipped: v.array(v.object({ spec: text, scenario: text })),
  shard: v.pipe(
    v.object({ index: ordinal, count: ordinal, plan: text }),
    v.check(({ index, count }) => index <= count),
  ),
  seconds: amount,
});

/** Throws an error that names the first thing wrong. */
export function expectShard(value: unknown): asserts value is ShardResult {
  expectShape<ShardResult>(schema, value);
  for (const [at, one] of value.runs.entries()) {
    for (const { trace } of one.properties) if (trace !== undefined) expectTrace(trace);
    if (one.error?.story !== undefined) expectExecution(one.error.story);
    const { status, verdict } = judge("verify", one);
    if (status !== one.status || verdict !== one.verdict) {
      throw new TypeError(`the verdict of runs.${at} does not follow from its properties`);
    }
  }
}
