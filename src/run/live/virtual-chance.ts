/** Every source of chance draws from the running node's seeded stream. */
import crypto from "node:crypto";
import { type Performer, stage, standIn } from "./stage.js";

type Bytes = ArrayBuffer | NodeJS.ArrayBufferView;

function fill<Target extends Bytes>(node: Performer, target: Target, offset = 0, size?: number): Target {
  const bytes = ArrayBuffer.isView(target)
    ? new Uint8Array(target.buffer, target.byteOffset, target.byteLength)
    : new Uint8Array(target);
  const width = "BYTES_PER_ELEMENT" in target ? Number(target.BYTES_PER_ELEMENT) : 1;
  const end = size === undefined ? bytes.length : (offset + size) * width;
  for (let at = offset * width; at < end; at++) bytes[at] = node.random() * 256;
  return target;
}

function uuid(node: Performer): string {
  const bytes = fill(node, Buffer.alloc(16));
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toString("hex").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** Node's form with a callback answers in a later turn of the event loop. */
function withCallback<Args extends unknown[]>(draw: (node: Performer, args: Args) => unknown) {
  return (node: Performer, args: unknown[]): unknown => {
    const callback = args.at(-1);
    if (typeof callback !== "function") return draw(node, args as Args);
    const result = draw(node, args.slice(0, -1) as Args);
    return void setImmediate(() => callback(null, result));
  };
}

function chance<Args extends unknown[]>(
  owner: object,
  key: string,
  draw: (node: Performer, args: Args) => unknown,
): void {
  standIn(owner, key, draw, () => (stage.hasDrawnRealChance = true));
}

export function installVirtualChance(): void {
  const webCrypto: object = Object.getPrototypeOf(crypto.webcrypto);
  const filling = withCallback((node, [target, offset, size]: [Bytes, number?, number?]) =>
    fill(node, target, offset, size),
  );
  const between = (node: Performer, [one, other]: [number, number?]): number =>
    other === undefined ? between(node, [0, one]) : one + Math.floor(node.random() * (other - one));
  chance(Math, "random", (node) => node.random());
  chance(
    crypto,
    "randomBytes",
    withCallback((node, [size]: [number]) => fill(node, Buffer.alloc(size))),
  );
  chance(crypto, "randomInt", withCallback(between));
  for (const key of ["randomFill", "randomFillSync"]) chance(crypto, key, filling);
  chance(webCrypto, "getRandomValues", filling);
  for (const owner of [crypto, webCrypto]) chance(owner, "randomUUID", uuid);
}
