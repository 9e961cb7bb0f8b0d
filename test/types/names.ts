/**
 * What the package has promised, held against its built declarations by `npm run typecheck`. A line here is added for
 * each new promise, and is changed only with an upgrade step in the changelog.
 */
import type * as E from "everyrun";
import type { TestOptions, testSpecs } from "everyrun/vitest";
import { expectTypeOf } from "vitest";

/** Compiles only if the type has each of these members. */
type Has<Type, Members extends keyof Type> = Pick<Type, Members>;

type Message = { type: "PING" };
type Roles = { node: E.Role<{ n: number }, Message> };
type Controls = "engine" | "scenario" | "properties" | "workers" | "signal" | "onProgress" | "onRun" | "profile";
type Limits = "timeoutSeconds" | "maxMemoryMiB";
type Search = Controls | Limits | "symmetry" | "maxStates" | "maxDepth";
type Action = "when" | "run" | "each" | "budget" | "fair" | "optional";
type Declarations = "properties" | "bounds" | "assume" | "figures";
type StepMembers = "kind" | "name" | "node" | "subject" | "delivered" | "sent" | "events" | "chosen";
type Fault<Name extends keyof E.Faults> = Exclude<E.Faults[Name], number | undefined>;

export type Values = [
  Has<typeof E, "defineSpec" | "cluster" | "machine" | "protocol">,
  Has<typeof E, "always" | "everyStep" | "sometimes" | "atQuiescence">,
  Has<typeof E, "eventually" | "alwaysEventually" | "eventuallyAlways" | "leadsTo">,
  Has<typeof E, "contains" | "count" | "every" | "filter" | "some" | "pure" | "equal">,
  Has<typeof E, "check" | "verify" | "find" | "simulate" | "replay" | "walk">,
  Has<
    E.Walk,
    "steps" | "state" | "inFlight" | "next" | "disabled" | "properties" | "starts" | "take" | "back" | "trace"
  >,
  Has<E.WalkStep, StepMembers | "text" | "effects" | "changes">,
  Has<E.WalkOptions, "engine" | "scenario" | "set" | "at" | "spec">,
  Has<E.PropertyReading, "kind" | "value" | "status" | "step" | "isOwed" | "violation">,
  Has<E.Disabled, "rule" | "reason" | "guard" | "facts">,
  Has<typeof E.sometimes, "step">,
];

export type Modelling = [
  Has<Parameters<typeof E.defineSpec>[0], "name" | "description" | "params" | "ranges" | "engines" | "scenarios">,
  Has<E.Spec, "name" | "description" | "params" | "ranges" | "engines" | "scenarios" | "model" | "driver">,
  Has<E.Scenario<object, string>, "description" | "params" | "expect" | "engines" | "assumptions" | "slow">,
  Has<Parameters<typeof E.cluster>[0], "roles" | "network" | "faults" | "ghost">,
  Has<E.Cluster<Roles>, Declarations | "environment" | "observe" | "tag">,
  Has<E.Machine<object, unknown>, Declarations | "action">,
  Has<Parameters<E.Machine<object, unknown>["action"]>[1], Action>,
  Has<E.Role<object, Message>, "init" | "start" | "on" | "actions" | "durable" | "recover">,
  Has<E.Handlers<object, Message>, "PING">,
  Has<E.Placement, "count" | "ids" | "symmetric">,
  Has<E.NodeAction<object, Message>, Action>,
  Has<E.Membership, "ids">,
  Has<E.NodeIdentity, "ids" | "self" | "peers">,
  Has<E.NodeContext<Message>, keyof E.NodeIdentity | "send" | "broadcast" | "choose" | "emit" | "cut">,
  Has<E.DeliveryContext<Message>, keyof E.NodeContext<Message> | "from" | "channel">,
  Has<E.Network, "order" | "capacity" | "channels" | "coalesce" | "fair" | "maxInFlight" | "obsolete" | "abandoned">,
  Has<Fault<"losses">, "budget" | "links" | "messages">,
  Has<Fault<"resets">, "budget" | "links">,
  Has<Fault<"crashes">, "budget" | "nodes" | "inFlight">,
  Has<Fault<"restarts">, "budget" | "nodes" | "inFlight" | "fair">,
  Has<Fault<"partitions">, "budget" | "sides" | "heals" | "inFlight" | "fair">,
  Has<E.World<Roles>, "nodes" | "node" | "ghost" | "link" | "inFlight" | "inFlightCount" | "connected">,
  Has<E.NodeView<object>, "id" | "state" | "up">,
  Has<E.Environment<Roles, unknown, unknown>, keyof E.World<Roles> | "call" | "crash" | "choose" | "emit" | "cut">,
  Has<E.EnvironmentAction<Roles, unknown, unknown, unknown>, Action>,
  Has<E.Link, "from" | "to" | "channel">,
  Has<E.Envelope, keyof E.Link | "message" | "tag">,
  Has<E.Step, StepMembers>,
  Has<E.ClusterStep<Roles>, StepMembers>,
  Has<E.ClusterTransition<Roles>, StepMembers | "before" | "after">,
  Has<E.MachineTransition<object>, StepMembers | "before" | "after">,
  Has<NonNullable<Parameters<typeof E.always>[1]>, "description" | "explain">,
];

export type Checking = [
  Has<E.CheckOptions, Search | "reports" | "set" | "keepGoing">,
  Has<E.VerifyOptions, Search | "reports" | "all" | "shard">,
  Has<TestOptions, Search | "all">,
  Has<E.SimulateOptions, Controls | Limits | "reports" | "set" | "runs" | "steps" | "seed">,
  Has<E.ReplayOptions, "engine" | "spec" | "signal">,
  Has<E.ReplayResult, "ok" | "status" | "errors" | "trace" | "spec" | "engine" | "replay">,
  Has<NonNullable<E.ReplayResult["replay"]>, "outcome" | "story" | "differences" | "violation" | "obstacle">,
  Has<E.Trace, "format" | "version" | keyof E.RunName | "source" | "params" | "overrides" | "assumptions" | "bounds">,
  Has<E.Trace, "violation" | "model" | "nodes" | "initial" | "steps" | "comparisons">,
  Has<E.Trace["steps"][number], StepMembers | "rule" | "lost" | "changes" | "inFlight">,
];

export type Drivers = [
  Has<E.Driver, "server" | "start">,
  Has<E.Driver["server"], "command" | "version" | "objection" | "install">,
  Has<E.DriverRun, "engine" | "params" | "initial" | "steps">,
  Has<E.DriverStep, StepMembers | "lost" | "before" | "after">,
  Has<E.Lab, "version" | "folder" | "signal" | "freePort" | "launch" | "defer" | "until">,
  Has<E.Moment, "nodes" | "inFlight" | "partition" | "ghost" | "state">,
  Has<E.NumberedMessage, keyof E.Envelope | "id" | "dropped">,
  Has<E.ServerProcess, "output" | "kill">,
  Has<E.Session, "perform" | "observe" | "settle" | "evidence">,
  Has<E.Views, "model" | "real">,
];

expectTypeOf<E.Status>().toEqualTypeOf<"passed" | "failed" | "error" | "incomplete">();
expectTypeOf<E.Verdict>().toEqualTypeOf<"holds" | "violated" | "incomplete" | "nothing-found">();
expectTypeOf<E.Fairness>().toEqualTypeOf<"weak" | "strong">();
expectTypeOf<E.NodeId>().toEqualTypeOf<string>();
expectTypeOf<E.SpecArgument>().toEqualTypeOf<string | URL | E.Spec>();
expectTypeOf<E.Network["order"]>().toEqualTypeOf<"fifo" | "unordered" | "duplicating" | undefined>();
expectTypeOf<E.Step["kind"]>().toEqualTypeOf<
  | "start"
  | "action"
  | "deliver"
  | "timer"
  | "environment"
  | "lose"
  | "reset"
  | "crash"
  | "restart"
  | "partition"
  | "heal"
  | "pause"
  | "overdue"
  | "resume"
>();

type Specs = E.SpecArgument | readonly E.SpecArgument[];
expectTypeOf<typeof E.check>().toEqualTypeOf<(specs: Specs, options?: E.CheckOptions) => Promise<E.CommandResult>>();
expectTypeOf<typeof E.verify>().toEqualTypeOf<(specs?: Specs, options?: E.VerifyOptions) => Promise<E.CommandResult>>();
expectTypeOf<typeof E.simulate>().toEqualTypeOf<
  (specs: Specs, options?: E.SimulateOptions) => Promise<E.CommandResult>
>();
expectTypeOf<typeof E.replay>().toEqualTypeOf<
  (trace: string | E.Trace, options?: E.ReplayOptions) => Promise<E.ReplayResult>
>();
expectTypeOf<typeof testSpecs>().toEqualTypeOf<(specs?: Specs, options?: TestOptions) => Promise<void>>();

// Results may gain fields. Those that they have keep their types.
type Names = readonly string[];
type Counts = Readonly<Record<string, number>>;
type Params = Readonly<Record<string, string | number | boolean>>;
expectTypeOf<E.RunName>().toExtend<{ spec: string; engine: string; scenario: string }>();
expectTypeOf<E.Progress>().toExtend<Record<"states" | "seconds" | "memoryBytes", number>>();
// Symbolic search cannot always give these two.
type Sometimes = Record<"transitions" | "depth", number>;
expectTypeOf<Required<E.Progress>>().toExtend<Sometimes>();
expectTypeOf<Required<E.RunResult>>().toExtend<Sometimes>();
expectTypeOf<Required<E.Problem>>().toExtend<{
  message: string;
  place: { file: string; line?: number };
  story: Pick<E.Trace, "steps">;
}>();
expectTypeOf<Required<E.PropertyResult>>().toExtend<{
  name: string;
  kind: string;
  description: string;
  verdict: "holds" | "violated" | "undecided";
  trace: E.Trace;
  endsAtBound: number;
}>();
expectTypeOf<E.RunResult>().toExtend<
  E.RunName &
    Record<"states" | "seconds" | "threads", number> &
    Record<"expected" | "unexpected" | "missed" | "bounds" | "assumptions", Names> &
    Record<"params" | "overrides", Params> &
    Record<"fired" | "cuts", Counts> & {
      source: string;
      verdict: E.Verdict;
      status: E.Status;
      symmetry: boolean;
      properties: readonly E.PropertyResult[];
      growing: readonly { part: string; values: number }[];
    }
>();
expectTypeOf<Required<E.RunResult>>().toExtend<{
  stoppedBy: string;
  error: E.Problem;
  simulation: { seed: number; runs: number; steps: number; failingRun?: { index: number; seed: number } };
}>();
expectTypeOf<E.RunResult["profile"]>().toEqualTypeOf<E.Profile | undefined>();
expectTypeOf<Required<E.Profile>>().toExtend<{
  code: readonly { name: string; kind: string; calls: number; seconds: number }[];
  fields: readonly {
    name: string;
    values: number;
    sampled: boolean;
    copies: number;
    range?: { of: string; least: number; most: number };
    byMember?: boolean;
  }[];
  messages: readonly ({ type: string; sampled: boolean } & Record<"values" | "links" | "pile" | "variants", number>)[];
  ordered: Names;
}>();
expectTypeOf<E.CommandResult>().toExtend<{
  command: string;
  ok: boolean;
  status: E.Status;
  runs: readonly E.RunResult[];
  errors: readonly E.Problem[];
  skipped: readonly { spec: string; scenario: string }[];
  seconds: number;
}>();
