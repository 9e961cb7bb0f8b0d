/** Tells the user's code from that of Node, of packages and of everyrun. */
import { pathToFileURL } from "node:url";
import { OWN_CODE } from "../own-code.js";
import { withScripts } from "./inspector.js";

const PURE = Symbol.for("everyrun.pure");

const trusted = new WeakSet<object>();
let addresses = new Map<string, string>();

/** Marks functions of everyrun's that do nothing but read their arguments and call those that are functions. */
export function trust(...functions: object[]): void {
  for (const code of functions) trusted.add(code);
}

export function isTrusted(code: object): boolean {
  return trusted.has(code);
}

export function promisePurity<Wrapper extends object>(wrapper: Wrapper, predicate: object): Wrapper {
  return Object.assign(wrapper, { [PURE]: predicate });
}

/** The function that `pure` was given, if this is what it returned. */
export function promisedBy(code: object): unknown {
  return Object.getOwnPropertyDescriptor(code, PURE)?.value;
}

export function isOwnFile(address: string): boolean {
  return address !== "" && (address.startsWith("file:") ? address : pathToFileURL(address).href).startsWith(OWN_CODE);
}

export function isUsersScript(id: string): boolean {
  if (!addresses.has(id)) addresses = withScripts((all) => new Map(all.map(({ scriptId, url }) => [scriptId, url])));
  const address = addresses.get(id);
  return address !== undefined && !/^node:|[\\/]node_modules[\\/]/.test(address) && !isOwnFile(address);
}
