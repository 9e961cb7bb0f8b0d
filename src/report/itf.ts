/** A trace in the Informal Trace Format of Apalache's ADR-015, which the TLA+ and Quint viewers read. */
import { statesOf } from "../trace/changes.js";
import { defined, printJson } from "../trace/json.js";
import { journeysOf, messageIn } from "../trace/messages.js";
import { isWitness, type Trace, type TraceState } from "../trace/trace.js";
import { containerOf, isObject } from "../values/plain.js";
import { TypedPlace } from "./itf-values.js";
import { headline } from "./words/steps.js";
import { titleOf } from "./words/verdict.js";

type Variables = Record<string, unknown>;

export function itfJson(trace: Trace): string {
  const states = trace.model === "cluster" ? clusterVariables(trace) : machineVariables(statesOf(trace));
  const vars = [...new Set(states.flatMap(Object.keys))];
  const roles = new Map(trace.nodes.map(({ id, role }) => [id, role]));
  const places = vars.map(() => new TypedPlace(roles));
  for (const variables of states) places.forEach((place, at) => place.add(variables[vars[at]]));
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
      ...Object.fromEntries(vars.map((name, at) => [name, places[at].expression(variables[name])])),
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
