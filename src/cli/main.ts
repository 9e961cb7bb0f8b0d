#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { VERSION } from "../run/package.js";
import { addCheck } from "./check.js";
import { addConfirm } from "./confirm.js";
import { addExplore } from "./explore.js";
import { addFind } from "./find.js";
import { addInit } from "./init.js";
import { addList } from "./list.js";
import { addMerge } from "./merge.js";
import { addReplay } from "./replay.js";
import { Invocation } from "./invocation.js";
import { addSimulate } from "./simulate.js";
import { addVerify } from "./verify.js";
import { addWorker } from "./worker.js";

const words = process.argv.slice(2);
// Looked for by hand, because a command line that does not parse is answered in JSON too.
const invocation = new Invocation(words.slice(0, [...words, "--"].indexOf("--")).includes("--json"));

const program = new Command("everyrun")
  .description("Check every run of a distributed protocol written in TypeScript.")
  .version(VERSION)
  .configureOutput({ outputError: () => undefined })
  .hook("preAction", async () => void (await import("../entry.js")))
  .exitOverride();
for (const add of [
  addCheck,
  addVerify,
  addFind,
  addSimulate,
  addExplore,
  addList,
  addReplay,
  addConfirm,
  addMerge,
  addWorker,
  addInit,
])
  add(program, invocation);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) await invocation.crash(error);
  else if (error.exitCode === 0) await invocation.end("passed", [], { ok: true });
  else if (error.code === "commander.help") await invocation.refuse("Name a command.");
  else
    await invocation.refuse(
      error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase()).replace(/\n\((.*)\)/, ". $1"),
    );
}
