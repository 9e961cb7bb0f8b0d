import { existsSync } from "node:fs";
import type { Command } from "commander";
import { jsonOption, SPEC_ARGUMENT } from "./options.js";
import type { Invocation } from "./invocation.js";

export function addList(program: Command, invocation: Invocation): void {
  program
    .command("list")
    .summary("show engines, scenarios, parameters and properties")
    .description("Show what specs offer. By default those in ./specs, or without that folder those that ship.")
    .argument("[spec...]", SPEC_ARGUMENT)
    .addOption(jsonOption())
    .action(async (given: string[]) => {
      const { shippedNames } = await import("../run/discover.js");
      const { listSpecs } = await import("../run/list.js");
      const { listingText } = await import("./listing.js");
      const { specs, errors } = await listSpecs(
        given.length > 0 ? given : existsSync("specs") ? ["specs"] : shippedNames(),
      );
      invocation.print(specs.map((spec) => listingText(spec, invocation.style.color)).join("\n\n"));
      await invocation.end(errors.length > 0 ? "error" : "passed", errors, { ok: errors.length === 0, specs });
    });
}
