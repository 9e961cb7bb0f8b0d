export { defineSpec } from "./spec/define-spec.js";
export type { Scenario, Spec } from "./spec/spec.js";
export type {
  Driver,
  DriverRun,
  DriverStep,
  Lab,
  Moment,
  NumberedMessage,
  ServerProcess,
  Session,
  Views,
} from "./spec/driver.js";

export { type Cluster, cluster } from "./model/cluster/cluster.js";
export type {
  ClusterStep,
  ClusterTransition,
  Environment,
  EnvironmentAction,
  Faults,
  Network,
  NodeView,
  Placement,
  World,
} from "./model/cluster/config.js";
export {
  type DeliveryContext,
  type Handlers,
  type Membership,
  type NodeAction,
  type NodeContext,
  type NodeIdentity,
  protocol,
  type Role,
  type TimerContext,
} from "./model/cluster/role.js";
export {
  live,
  type LiveAction,
  type LiveContext,
  type LiveNode,
  type LiveOptions,
  type Remote,
  type Tracked,
} from "./model/live/live.js";
export { settles } from "./model/live/properties.js";
export { service } from "./model/live/service.js";
export { type Machine, machine, type MachineTransition } from "./model/machine.js";
export {
  always,
  alwaysEventually,
  alwaysPossible,
  atQuiescence,
  eventually,
  eventuallyAlways,
  everyStep,
  leadsTo,
  noDeadlock,
  type Property,
  sometimes,
} from "./model/properties.js";
export { refines } from "./model/refinement.js";
export type { FairGroup } from "./model/fairness.js";
export type { SequentialObject } from "./model/consistency/claim.js";
export { linearizable, sequentiallyConsistent } from "./model/consistency/conditions.js";
export { keyValueStore, lock, queue, register } from "./model/consistency/objects.js";
export type { KeyValueCall, LockCall, QueueCall, RegisterCall } from "./model/consistency/objects.js";
export { contains, count, every, filter, some } from "./model/quantifiers.js";
export { equal } from "./values/encode.js";
export { pure } from "./model/side-effects.js";
export type { Envelope, Link, NodeId, Step } from "./model/step.js";
export type { Fairness, Model } from "./model/system.js";

export { check, find, replay, simulate, verify, walk } from "./api/index.js";
export type { PropertyReading } from "./explore/walk/readings.js";
export type { StepChoice, Walk, WalkStep } from "./explore/walk/walk.js";
export type { Disabled } from "./explore/walk/why-not.js";
export type { SpecArgument } from "./run/load.js";
export type {
  CheckOptions,
  FindOptions,
  ReplayOptions,
  RunName,
  SimulateOptions,
  VerifyOptions,
  WalkOptions,
} from "./run/options.js";
export type { ReplayResult } from "./run/replay.js";
export type { CommandResult, Problem, PropertyResult, RunResult, Status, Verdict } from "./run/result.js";
export type { Progress } from "./checkers/exploration.js";
export type { Profile } from "./profile/profile.js";
export type { Trace } from "./trace/trace.js";
