/** The files of a checkpoint. Each has a name of its own and is written once, so a job may run twice or die at any moment. */
import { randomBytes } from "node:crypto";
import { closeSync, fsyncSync, openSync, readdirSync, readSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { Refusal } from "../../refusal.js";

/** States and values last. The work of a level ends with it. */
type FileKind = "states" | "values" | "work";

export const OWN_FILE = /^(states|values|work)-[\da-f]{16}\.everyrun$/;

/** Some 32-bit words of a file. */
export interface Section {
  readonly name: string;
  readonly start: number;
  readonly words: number;
  readonly checksum: number;
}

export function damaged(folder: string, fault: string): Refusal {
  return new Refusal(
    `The checkpoint in ${folder} is damaged: ${fault}. Restore it from a copy, or delete it to start again.`,
  );
}

export function newName(kind: FileKind): string {
  return `${kind}-${randomBytes(8).toString("hex")}.everyrun`;
}

export function withFile<Result>(path: string, flags: string, use: (descriptor: number) => Result): Result {
  const descriptor = openSync(path, flags);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export class Folder {
  constructor(readonly path: string) {}

  /** A new file that holds these parts, one after another. */
  write(kind: FileKind, parts: readonly Int32Array[]): Section {
    const name = newName(kind);
    withFile(join(this.path, name), "wx", (descriptor) => {
      for (const part of parts) writeFileSync(descriptor, bytesOf(part));
      if (kind !== "work") fsyncSync(descriptor);
    });
    const words = parts.reduce((sum, part) => sum + part.length, 0);
    return { name, start: 0, words, checksum: parts.reduce((sum, part) => checksumOf(part, sum), 0) };
  }

  /** Throws a `Refusal` unless the words are as they were written. */
  read(section: Section, into: Int32Array = new Int32Array(section.words)): Int32Array {
    const words = into.subarray(0, section.words);
    this.readBytes(section.name, 4 * section.start, bytesOf(words), section.checksum);
    return words;
  }

  readBytes(name: string, start: number, bytes: Uint8Array, checksum: number): void {
    const fill = (descriptor: number): void => {
      for (let filled = 0, count; filled < bytes.length; filled += count) {
        count = readSync(descriptor, bytes, filled, Math.min(bytes.length - filled, 2 ** 30), start + filled);
        if (count === 0) throw damaged(this.path, `${name} is cut short`);
      }
    };
    try {
      withFile(join(this.path, name), "r", fill);
    } catch (error) {
      throw (error as NodeJS.ErrnoException).code === "ENOENT" ? damaged(this.path, `${name} is missing`) : error;
    }
    if (checksumOf(bytes) !== checksum) throw damaged(this.path, `${name} has changed since it was written`);
  }

  ownFiles(): string[] {
    return readdirSync(this.path).filter((name) => OWN_FILE.test(name));
  }

  remove(name: string): void {
    rmSync(join(this.path, name), { force: true });
  }
}

/** `earlier` is the checksum of what comes before. */
export function checksumOf(data: Int32Array | Uint8Array, earlier = 0): number {
  // Given no memory to read, zlib starts again.
  return data.length === 0 ? earlier : crc32(bytesOf(data), earlier);
}

function bytesOf({ buffer, byteOffset, byteLength }: Int32Array | Uint8Array): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}
