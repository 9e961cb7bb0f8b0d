/** A partition is a list of files, each with its states of some levels in a row. */
import type { Folder, Section } from "./folder.js";

/** A file takes in the next level until it has this many words. */
export const SMALL_FILE = 2 ** 17;

export interface LevelFile {
  readonly name: string;
  readonly checksum: number;
  /** Of its first level. */
  readonly depth: number;
  /** The states of each level. */
  readonly counts: readonly number[];
}

export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

export function statesAt({ depth: first, counts }: LevelFile, depth: number): number {
  return counts[depth - first] ?? 0;
}

export function fileAt(files: readonly LevelFile[], depth: number): LevelFile | undefined {
  return files.findLast((file) => statesAt(file, depth) > 0);
}

export function sectionOf({ name, checksum, counts }: LevelFile, words: number): Section {
  return { name, start: 0, words: sum(counts) * words, checksum };
}

/** One level, out of all the words of its file. */
export function levelIn(contents: Int32Array, file: LevelFile, depth: number, words: number): Int32Array {
  const start = sum(file.counts.slice(0, depth - file.depth)) * words;
  return contents.subarray(start, start + statesAt(file, depth) * words);
}

/** Writes the levels of a partition, in order. */
export class LevelWriter {
  private readonly files: LevelFile[] = [];
  private parts: Int32Array[] = [];
  private counts: number[] = [];
  private depth = 0;

  constructor(
    private readonly folder: Folder,
    private readonly words: number,
  ) {}

  /** A file that stays as it is. */
  keep(file: LevelFile): void {
    this.flush();
    this.files.push(file);
  }

  /** Levels in a row, from `depth` on. The parts may not change afterward. */
  add(depth: number, counts: readonly number[], parts: readonly Int32Array[]): void {
    if (sum(counts) === 0) return;
    if (this.parts.length === 0) this.depth = depth;
    while (this.depth + this.counts.length < depth) this.counts.push(0);
    this.counts = this.counts.concat(counts);
    this.parts = this.parts.concat(parts);
    if (sum(this.counts) * this.words >= SMALL_FILE) this.flush();
  }

  finish(): LevelFile[] {
    this.flush();
    return this.files;
  }

  private flush(): void {
    if (this.parts.length === 0) return;
    const { name, checksum } = this.folder.write("states", this.parts);
    this.files.push({ name, checksum, depth: this.depth, counts: this.counts });
    [this.parts, this.counts] = [[], []];
  }
}
