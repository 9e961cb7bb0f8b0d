import { execFile } from "node:child_process";
import { stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import which from "which";
import type { ServerProgram } from "../spec/driver.js";

export interface FoundServer {
  readonly path: string;
  readonly version: string;
}

const VERSION_TIMEOUT_MS = 10_000;

/** Finds the program on `PATH`, or at `place`: a file, a folder that holds it, or another name on `PATH`. */
export async function findServer(program: ServerProgram, place?: string): Promise<FoundServer> {
  const { command, install } = program;
  const isFolder = place !== undefined && (await stat(place).catch(() => undefined))?.isDirectory();
  const found = await which(isFolder ? resolve(join(place, command)) : (place ?? command), { nothrow: true });
  if (!found) {
    const where = place === undefined ? "on PATH, and --server names no other place" : `at ${place}`;
    throw new Error(`There is no ${command} ${where}. ${install}`);
  }
  const path = resolve(found);
  const printed = await promisify(execFile)(path, ["--version"], { timeout: VERSION_TIMEOUT_MS }).then(
    ({ stdout, stderr }) => stdout + stderr,
    (error: Error) => error.message,
  );
  const version = program.version.exec(printed)?.[1];
  if (!version) {
    const said = JSON.stringify(printed.trim().split("\n")[0]);
    throw new Error(`${path} is not ${command}: asked for its version, it said ${said}. ${install}`);
  }
  const objection = program.objection?.(version);
  if (objection) throw new Error(`${path} is version ${version}, and ${objection}. ${install}`);
  return { path, version };
}
