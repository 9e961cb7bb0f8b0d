import { once } from "node:events";
import { type Command, Option } from "commander";
import type { ServeOptions } from "../explore/serve.js";
import type { Invocation } from "./invocation.js";
import { jsonOption, parserOf, setOption, SPEC_ARGUMENT } from "./options.js";

export function addExplore(program: Command, invocation: Invocation): void {
  const linkOption = new Option("--link <address>", "open at the place that a shared link names");
  program
    .command("explore")
    .summary("walk a model by hand, in a browser")
    .description("Serve a page on this machine to step through a model, until Ctrl-C. It follows edits to the spec.")
    .argument("<spec or trace>", `${SPEC_ARGUMENT}; or a saved trace's .json file`)
    .option("--engine <name>", "begin on this engine (default: the trace's, or the first)")
    .option("--scenario <name>", "begin in this scenario (default: the trace's, or the first)")
    .addOption(setOption())
    .option("--at <step>", "open a trace at this step (default: the last)", parserOf("at"))
    .option("--spec <spec>", "a trace's spec, if it is no longer where the trace says")
    .addOption(linkOption.conflicts(["engine", "scenario", "set", "at"]))
    .option("--port <n>", "listen on this port (default: a free one)", parserOf("port"))
    .option("--workers <n>", "threads for a search (default: the cores available, less one)", parserOf("workers"))
    .addOption(jsonOption())
    .action(async (given: string, options: ServeOptions) => {
      const interrupted = once(invocation.interruption(), "abort");
      const [{ serveExplorer }, { problemOf }] = await Promise.all([
        import("../explore/serve.js"),
        import("../run/problem.js"),
      ]);
      const { address, close } = await serveExplorer(given, options).catch(async (error: unknown) =>
        invocation.end("error", [await problemOf(error)], { ok: false }),
      );
      process.stderr.write("Open this address in a browser. Ctrl-C stops the explorer.\n");
      invocation.announce(address, { ok: true, address });
      await interrupted;
      close();
      await invocation.end("passed", [], {});
    });
}
