/** Keeps a live node from the real world, whose answers the search would never see, and which it must not touch. */
import { AsyncResource } from "node:async_hooks";
import childProcess from "node:child_process";
import crypto, { webcrypto } from "node:crypto";
import dgram from "node:dgram";
import dns from "node:dns";
import fs from "node:fs";
import net from "node:net";
import { Transform } from "node:stream";
import { fileURLToPath } from "node:url";
import { MessagePort, Worker } from "node:worker_threads";
import zlib from "node:zlib";
import { callSites } from "../../model/call-sites.js";
import { isPending, type LaterWork, laterWorkHook } from "../../model/later-work.js";
import { SpecError } from "../../model/spec-error.js";
import { stage, standIn } from "./stage.js";

const USE_A_SERVICE = "Model what it talks to as a service, and hand the code remote(id) in its place.";
/** A module that is required late is read like any file. */
const LOADER = /^node:internal\/modules\/|[\\/]node_modules[\\/]jiti[\\/]/;
/** It compiles its parser as it loads, which it does for `Response` and `Headers` too. No node waits for that. */
const HTTP_CLIENT = "node:internal/deps/undici/undici";
/** These run before the node comes to rest. */
const WITHIN_A_STEP = new Set(["PROMISE", "TickObject", "Microtask"]);

let begun: { work: LaterWork; origin: Error }[] = [];

function functionsOf(owner: object): string[] {
  const fields = Object.entries(Object.getOwnPropertyDescriptors(owner));
  return fields.flatMap(([key, { value }]) =>
    typeof value === "function" && /^(?!constructor$)[a-z]/.test(key) ? key : [],
  );
}

/** `isExcused` is asked of the files of the calls that are under way. */
function forbid(owner: object, prefix: string, keys = functionsOf(owner), isExcused?: (file: string) => boolean): void {
  for (const key of keys) {
    standIn(owner, key, (node, args, real) => {
      const callers = callSites();
      if (callers.some((site) => isExcused?.(site.getFileName() ?? ""))) return real(...args);
      if (callers.some((site) => site.getFunctionName() === "jitiImport"))
        throw node.refusal("loads a module with import(). Import it at the top of the file.");
      throw node.refusal(`does real input or output, with ${prefix}${key}(). ${USE_A_SERVICE}`);
    });
  }
}

function forbidWaiting(owner: object, key: string, work: string): void {
  standIn(owner, key, (node) => {
    throw node.refusal(waitsFor(work));
  });
}

export async function isolate(): Promise<void> {
  const isLoader = (file: string): boolean => LOADER.test(file);
  for (const key of functionsOf(fs)) forbid(fs, "fs.", [key], (file) => key.endsWith("Sync") && isLoader(file));
  for (const key of ["realpath", "realpathSync"] as const) forbid(fs[key], `fs.${key}.`, ["native"], isLoader);
  forbid(fs.promises, "fs.promises.");
  const file = await fs.promises.open(fileURLToPath(import.meta.url));
  await file.close();
  forbid(Object.getPrototypeOf(file), "a file's ");
  forbid(process.stdin, "process.stdin.", ["on", "read", "resume"]);
  // Node 20 has none.
  const sqlite = Object(process.getBuiltinModule("node:sqlite"));
  for (const name of ["DatabaseSync", "StatementSync"]) forbid(sqlite[name]?.prototype ?? {}, `${name}'s `);
  forbid(childProcess, "child_process.");
  forbid(childProcess.ChildProcess.prototype, "a child process's ", ["spawn"]);
  forbid(dns, "dns.");
  forbid(dns.promises, "dns.promises.");
  forbid(globalThis, "", ["fetch"]);
  forbid(net.Socket.prototype, "a socket's ", ["connect", "write", "end"]);
  forbid(net.Server.prototype, "a server's ", ["listen"]);
  forbid(dgram.Socket.prototype, "a socket's ", ["bind", "connect", "send"]);
  for (const { prototype } of [MessagePort, Worker]) forbid(prototype, "", ["postMessage"]);
  // V8 finishes these by itself, and Node announces nothing.
  forbid(Atomics, "Atomics.", ["wait", "waitAsync"]);
  forbid(
    Reflect.get(globalThis, "WebAssembly"),
    "WebAssembly.",
    ["compile", "compileStreaming", "instantiate", "instantiateStreaming"],
    (file) => file === HTTP_CLIENT,
  );
  // Node announces these just as it does their synchronous forms.
  const subtle: object = Object.getPrototypeOf(webcrypto.subtle);
  for (const key of functionsOf(subtle)) forbidWaiting(subtle, key, "crypto.subtle");
  for (const { prototype } of Object.values<{ prototype?: unknown }>(zlib as never))
    if (prototype instanceof Transform) forbidWaiting(prototype, "_transform", "zlib");
  // Node aborts the process if one of these ends after its thread has.
  for (const key of ["generateKey", "generateKeyPair"]) forbidWaiting(crypto, key, `crypto.${key}`);
  standIn(process, "exit", (node) => {
    throw node.refusal("calls process.exit(). Let it throw, or show in its view that it has stopped.");
  });
  for (const stream of ["stdout", "stderr"] as const) {
    standIn(process[stream], "write", (node, [text, ...rest]) => {
      const callback = rest.at(-1);
      if (typeof callback === "function") process.nextTick(callback);
      return node.printed.push([stream, String(text)]) > 0;
    });
  }
  laterWorkHook((work) => {
    if (!stage.node || WITHIN_A_STEP.has(work.type) || work.resource instanceof AsyncResource) return;
    begun.push({ work, origin: new Error() });
  }).enable();
}

/** The error, if the node has begun any real work that no guard has stopped. */
export function realWorkOf(self: string): SpecError | undefined {
  const real = begun.find(({ work }) => isPending(work));
  begun = [];
  if (!real) return undefined;
  stage.isSpoiled = true;
  return new SpecError(`${self} ${waitsFor(real.work.type)}`, { cause: real.origin });
}

function waitsFor(work: string): string {
  const remedy = `Use a synchronous form if it only computes, and import modules at the top. ${USE_A_SERVICE}`;
  return `waits for real work outside JavaScript (${work}). ${remedy}`;
}
