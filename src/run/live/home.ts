/** Which file a spec comes from. The thread that runs live nodes has to load their code for itself. */
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { SpecError } from "../../model/spec-error.js";
import { definingFileOf } from "../../spec/define-spec.js";
import type { Spec } from "../../spec/spec.js";
import type { SpecFile } from "../discover.js";
import { ModuleGraph } from "../modules/graph.js";

export const MOVE_THE_SPEC =
  "Live nodes run in a thread that loads the spec again. Export it from a file that runs no check and no test itself.";

export const specFiles = new WeakMap<Spec, SpecFile>();

export function homeOf(spec: Spec): SpecFile {
  const loaded = specFiles.get(spec);
  if (loaded) return loaded;
  const address = definingFileOf(spec);
  const file = address?.startsWith("file:") ? fileURLToPath(address) : address;
  if (!file || !new ModuleGraph().at(file).facts?.hasExports)
    throw new SpecError(`it has a live role, but no file exports it. ${MOVE_THE_SPEC}`);
  const from = { file, source: relative(process.cwd(), file) };
  specFiles.set(spec, from);
  return from;
}
