/** A trace in the Informal Trace Format of Apalache's ADR-015, which the TLA+ and Quint viewers read. */
import { statesOf } from "../trace/changes.js";
import { defined, printJson } from "../trace/json.js";
import type { Json } from "../values/json.js";
import { journeysOf, messageIn } from "../trace/messages.js";
import { isWitness, type Trace, type TraceState } from "../trace/trace.js";
import { format } from "../values/format.js";
import { containerOf, isObject, isWhole } from "../values/plain.js";
import { headline } from "./words/steps.js";
import { titleOf } from "./words/verdict.js";

type Variables = Record<string, unknown>;

/** ITF has no null. This is how Quint writes an option that is empty. */
const NONE: Json = { tag: "None", value: { "#tup": [] } };

export function itfJson(trace: Trace): string {
  const states = trace.model === "cluster" ? clusterVariables(trace) : machineVariables(statesOf(trace));
  const vars = [...new Set(states.flatMap(Object.keys))];
  return printJson({
    "#meta": {
      generator: "everyrun",
      format: "ITF",
      "format-description": "https://apalache-mc.org/docs/adr/015adr-trace.html",
      source: trace.source,
      status: isWitness(trace) ? "ok" : "violation",
      description: titleOf(trace),
    },
    vars,
    states: states.map((variables, index) => ({
      "#meta": { index, action: trace.steps[index].name, step: headline(trace.steps[index]) },
      ...Object.fromEntries(vars.map((name) => [name, expression(variables[name])])),
    })),
    ...(trace.violation.loop && { loop: trace.violation.loop.backTo }),
  });
}

function clusterVariables(trace: Trace): Variables[] {
  const journeys = journeysOf(trace);
  const envelopeOf = (id: number): Variables => {
    const { from, to, channel, message, tag } = messageIn(journeys, id);
    return defined({ from, to, channel, message, ghostTag: tag });
  };
  return statesOf(trace).map(({ nodes = {}, down, paused, partition = [], ghost, figures }, at) =>
    defined({
      nodes: new Map(Object.entries(nodes)),
      inFlight: trace.steps[at].inFlight.map(envelopeOf),
      down: new Set(down),
      paused: paused && new Set(paused),
      time: trace.steps[at].time?.toString(),
      partition: new Set(partition.map((side) => new Set(side))),
      ghost,
      figures,
    }),
  );
}

/** A machine's fields are its variables, unless they come and go or have names that are taken. */
function machineVariables(states: readonly TraceState[]): Variables[] {
  const fieldsOf = ({ state }: TraceState): string[] =>
    isObject(state) && containerOf(state, 0) === "record" ? Object.keys(state) : ["#"];
  const fields = JSON.stringify(fieldsOf(states[0]));
  const canSpread =
    fieldsOf(states[0]).every((name) => name !== "figures" && !name.startsWith("#")) &&
    states.every((state) => JSON.stringify(fieldsOf(state)) === fields);
  return states.map(({ state, figures }) => ({
    ...(canSpread ? (state as Variables) : { state }),
    ...defined({ figures }),
  }));
}

/** A record becomes a map if a field's name means something to readers: "tag" marks a variant, and "#" the rest. */
function expression(value: unknown): Json {
  if (value === null || value === undefined) return NONE;
  if (typeof value === "bigint" || Number.isInteger(value)) return { "#bigint": String(BigInt(value as number)) };
  if (typeof value === "number") return { "#unserializable": String(value) };
  if (!isObject(value)) return value as string | boolean;
  if (isWhole(value)) return { "#unserializable": format(value) };
  if (Array.isArray(value)) return value.map(expression);
  if (value instanceof Set) return { "#set": Array.from(value, expression) };
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  if (value instanceof Map || entries.some(([key]) => key.startsWith("#") || key === "tag"))
    return { "#map": entries.map(expression) };
  return Object.fromEntries(entries.map(([key, item]) => [key, expression(item)]));
}
