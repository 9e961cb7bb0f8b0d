import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { PACKAGE_ROOT } from "../run/package.js";
import { jsonOption } from "./options.js";
import type { Invocation } from "./invocation.js";

const TEMPLATE = join(PACKAGE_ROOT, "templates", "lock.ts");

export function addInit(program: Command, invocation: Invocation): void {
  program
    .command("init")
    .summary("write a first spec into this project")
    .description("Write a small spec with a buggy and a fixed engine, to run and then to change.")
    .argument("[folder]", "where to write it", "specs")
    .addOption(jsonOption())
    .action(async (folder: string) => {
      const file = join(folder, "lock.ts");
      if (existsSync(file))
        await invocation.refuse(`${file} is already there, and is left as it is. Name another folder.`);
      mkdirSync(folder, { recursive: true });
      writeFileSync(file, readFileSync(TEMPLATE), { flag: "wx" });
      const word = (await import("shlex")).quote(file);
      invocation.print(`Wrote ${file}: a lock service, with a bug and its fix. Try:

  npx everyrun check ${word} --engine buggy    # finds the bug
  npx everyrun check ${word}                   # clears the fix
  npx everyrun verify ${word}                  # does both, as CI would`);
      await invocation.end("passed", [], { ok: true, file });
    });
}
