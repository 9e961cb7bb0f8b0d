import { closureKeyInRun } from "../../source/watch.js";
import { isCode } from "../../source/syntax.js";
import type { StepRun } from "../step-run.js";
import type { ClusterNode } from "../topology.js";
import type { LocalCode } from "./local-code.js";
import { react } from "./reactions.js";

type Handler = Parameters<StepRun["call"]>[1];

/** Makes the calls of one environment action. A handler that closes over nothing of the action's is local code. */
export function callsOf(title: string): (run: StepRun, node: ClusterNode, handler: Handler) => void {
  const known = new Map<unknown, LocalCode>();
  const codeOf = (handler: Handler): LocalCode => ({
    title: () => title,
    handlerFor: () => handler,
    run: (run, { node }) => (run.call(run.topology.node(node), handler), true),
  });
  return (run, node, handler) => {
    const key = run.transaction.options.tablesReactionsOf && isCode(handler) && closureKeyInRun(handler);
    if (!key) return run.call(node, handler);
    let code = known.get(key);
    if (!code) known.set(key, (code = codeOf(handler)));
    react(run, code, { node: node.id });
  };
}
