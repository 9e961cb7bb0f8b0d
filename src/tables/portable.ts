/** The tables as they are known outside this process: how states are packed, and a copy for a worker elsewhere. */
import { type Layout, shiftOf, widthOf, wordOf } from "./layout.js";
import type { SharedTables } from "./tables.js";

/** Where the ids lie in a packed state. A slot with no field has id 0, and all other bits are zero. */
export interface Packing {
  readonly words: number;
  readonly fields: readonly (readonly [slot: number, word: number, shift: number, width: number])[];
}

export function packingOf({ words, fields, live }: Layout): Packing {
  const fieldAt = (slot: number): Packing["fields"][number] => {
    return [slot, wordOf(fields[slot]), shiftOf(fields[slot]), widthOf(fields[slot])];
  };
  return { words, fields: Array.from(live, fieldAt) };
}

/** `packing` must once have come from a layout. */
export function layoutOf(packing: Packing, slots: number, version: number): Layout {
  const fields = new Int32Array(slots);
  for (const [slot, word, shift, width] of packing.fields) fields[slot] = (word << 10) | (width << 5) | shift;
  return { version, words: packing.words, fields, live: Int32Array.from(packing.fields, ([slot]) => slot).sort() };
}

/** The length of a header in words, that header as JSON, and the words of the code that are in use. */
export function exportTables({ code, ...rest }: SharedTables, used: number): Int32Array[] {
  const json = JSON.stringify({ room: code.length, ...rest }, (_, part: unknown) =>
    part instanceof Int32Array ? { int32: [...part] } : part,
  );
  const header = new Int32Array(Math.ceil(json.length / 4));
  Buffer.from(header.buffer).fill(" ").write(json);
  return [Int32Array.of(header.length), header, code.subarray(0, used)];
}

/** A copy of another process's tables. Its objects stay the same for as long as they can, so compiled code does too. */
export class ImportedTables {
  private header = "";
  private shared: SharedTables | undefined;

  /** Parts of the tables go into generated code, so this throws a `TypeError` at anything but integers. */
  update(words: Int32Array): SharedTables {
    const header = Buffer.from(words.buffer, words.byteOffset + 4, 4 * words[0]).toString();
    if (!this.shared || header !== this.header) {
      const { room, ...rest } = JSON.parse(header, onlyIntegers) as SharedTables & { room: number };
      const code = this.shared?.code.length === room ? this.shared.code : new Int32Array(room);
      [this.header, this.shared] = [header, { ...rest, code }];
    }
    this.shared.code.set(words.subarray(1 + words[0]));
    return this.shared;
  }
}

function onlyIntegers(_: string, part: unknown): unknown {
  if (part === null) return undefined;
  // `JSON.parse` has left a hole for each of those, which `map` would skip.
  if (Array.isArray(part)) return Array.from(part);
  if (typeof part === "object") return "int32" in part ? Int32Array.from(part.int32 as number[]) : part;
  if (typeof part === "boolean" || Number.isSafeInteger(part)) return part;
  throw new TypeError("The tables hold something other than integers.");
}
