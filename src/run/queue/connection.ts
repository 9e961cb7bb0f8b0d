import type { Redis } from "ioredis";
import { Refusal } from "../../checkers/refusal.js";
import { VERSION } from "../package.js";

export type BullMq = typeof import("bullmq");

/** Only workers of the same release understand each other's tables. */
export const QUEUE_NAME = `everyrun-${VERSION}`;

const CONNECT_MILLISECONDS = 10_000;
const RETRY_MILLISECONDS = 500;
const STRAY_PERCENT = /%(?![\da-f]{2})/i;

export interface Connection {
  readonly bullmq: BullMq;
  /** Once connected, it connects again for as long as it takes, and commands wait. */
  readonly redis: Redis;
  /** The server's URL, with no user or password. */
  readonly address: string;
}

/** Rejects with a `Refusal`, which never holds the password. */
export async function connect(url: string): Promise<Connection> {
  const { protocol, host, pathname, href } = parsed(url);
  const address = `${protocol}//${host}${pathname}`;
  const [bullmq, { Redis }] = await Promise.all([import("bullmq"), import("ioredis")]).catch(refuseIfMissing);
  const redis = new Redis(href.replace(/^valkey/, "redis"), {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => RETRY_MILLISECONDS,
  });
  try {
    await new Promise((resolve, reject) => {
      setTimeout(() => reject(new Error("it does not answer")), CONNECT_MILLISECONDS).unref();
      redis
        .on("error", reject)
        .connect()
        .then(() => redis.ping())
        .then(resolve, reject);
    });
    return { bullmq, redis, address };
  } catch (error) {
    redis.disconnect();
    const { message, code } = error as NodeJS.ErrnoException;
    const cause = `Cannot use the queue's server at ${address}: ${(message || String(code)).replace(/\.$/, "")}`;
    throw new Refusal(`${cause}. Start Redis or Valkey there, or correct the address and password in --queue.`);
  }
}

function parsed(url: string): URL {
  const parts = URL.canParse(url) ? new URL(url) : undefined;
  const isServer = parts?.host && /^(redis|valkey)s?:$/.test(parts.protocol) && /^(\/\d*)?$/.test(parts.pathname);
  if (isServer && !parts.hash && !STRAY_PERCENT.test(url)) return parts;
  throw new Refusal(
    "--queue takes the URL of a Redis or Valkey server. Percent-encode any of / ? # @ % in its password. " +
      "With none, it looks like redis://host:6379.",
  );
}

function refuseIfMissing(error: NodeJS.ErrnoException): never {
  if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
  throw new Refusal("--queue needs BullMQ and its Redis client. Install them: npm install --save-dev bullmq ioredis");
}
