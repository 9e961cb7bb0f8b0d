import { fileURLToPath } from "node:url";

const installed = (name) => fileURLToPath(new URL(`../../.servers/${name}`, import.meta.url));

/** Where scripts/install-servers.sh puts them, unless the environment names other places. */
export const REDIS_88 = process.env.REDIS_88 ?? installed("redis-8.8.0/bin");
export const REDIS_72 = process.env.REDIS_72 ?? installed("redis-7.2.7/bin");
export const NATS_29 = process.env.NATS_29 ?? installed("nats/usr/sbin");
/** The program behind `--queue`: a redis-server or a valkey-server. */
export const QUEUE_SERVER = process.env.QUEUE_SERVER ?? `${REDIS_88}/redis-server`;

/** `--mode full` runs whole campaigns in place of their first few runs. */
export const IS_FULL = import.meta.env.MODE === "full";
