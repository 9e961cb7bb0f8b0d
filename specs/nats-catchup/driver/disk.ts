/** Reads a server's files. No request shows a follower's messages, or anything of a server that is down. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { STREAM } from "./wire.js";

export const APP_ACCOUNT = "APP";
export const SYSTEM_ACCOUNT = "SYS";

const HEADER_BYTES = 22;
const CHECKSUM_BYTES = 8;
/** The top bit of a record's length says whether it has headers. */
const LENGTH_BITS = 0x7fffffff;

export class Disk {
  private readonly streamFolder: string;
  private readonly groupsFolder: string;

  constructor(folder: string) {
    this.streamFolder = join(folder, "jetstream", APP_ACCOUNT, "streams", STREAM);
    this.groupsFolder = join(folder, "jetstream", SYSTEM_ACCOUNT, "_js_");
  }

  /** The name of the stream's Raft group, while it has a directory here. */
  group(): string | undefined {
    return namesIn(this.groupsFolder).find((name) => name !== "_meta_");
  }

  /** The stream's messages, in order. */
  store(): string[] {
    return recordsIn(this.streamFolder).map(({ body }) => body.toString());
  }

  /** The index of the Raft log's last entry, if it has any. */
  lastEntry(): number | undefined {
    return recordsIn(this.raftPath()).at(-1)?.sequence;
  }

  /** The index of the saved snapshot, whose file is named `snap.term.index`. */
  snapshot(): number | undefined {
    const name = namesIn(this.raftPath("snapshots")).at(-1);
    return name === undefined ? undefined : Number(name.split(".")[2]);
  }

  term(): number {
    const bytes = bytesOf(this.raftPath("tav.idx"));
    return bytes.length < 8 ? 0 : Number(bytes.readBigUInt64LE(0));
  }

  private raftPath(name = ""): string {
    return join(this.groupsFolder, this.group() ?? STREAM, name);
  }
}

/** The stream store and the Raft log are both kept as numbered blocks of records. */
function recordsIn(folder: string): { sequence: number; body: Buffer }[] {
  const blocks = namesIn(join(folder, "msgs")).filter((name) => name.endsWith(".blk"));
  const records = [];
  for (const name of blocks.sort((left, right) => parseInt(left) - parseInt(right))) {
    let rest = bytesOf(join(folder, "msgs", name));
    while (rest.length >= HEADER_BYTES) {
      const length = rest.readUInt32LE(0) & LENGTH_BITS;
      if (length < HEADER_BYTES || length > rest.length) break;
      const body = rest.subarray(HEADER_BYTES + rest.readUInt16LE(20), length - CHECKSUM_BYTES);
      records.push({ sequence: Number(rest.readBigUInt64LE(4)), body });
      rest = rest.subarray(length);
    }
  }
  return records;
}

function namesIn(folder: string): string[] {
  return unlessMissing(() => readdirSync(folder), []);
}

function bytesOf(file: string): Buffer {
  return unlessMissing<Buffer>(() => readFileSync(file), Buffer.alloc(0));
}

/** A running server creates and removes its files at any moment. */
function unlessMissing<T>(read: () => T, empty: T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof Error && "code" in error && error.code === "ENOENT") return empty;
    throw error;
  }
}
