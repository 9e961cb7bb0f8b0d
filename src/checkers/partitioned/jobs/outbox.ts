import type { StateRecords } from "../../../tables/index.js";
import { checksumOf, type Folder, type Section } from "../format/folder.js";
import type { Partitions } from "../format/partitions.js";
import { Scratch } from "./scratch.js";

/** Gathers successors, and writes them as one file with a section for each partition. */
export class Outbox {
  count = 0;
  private stride = 0;
  private readonly records = new Scratch();
  private readonly owners = new Scratch();
  private readonly sorted = new Scratch();

  /** For `drain`. All that are sent together must be packed alike. */
  readonly take = ({ data, end, stride }: StateRecords): number => {
    const used = this.count * stride;
    this.records.reserve(used + end, used).set(data.subarray(0, end), used);
    this.count += end / stride;
    this.stride = stride;
    return 0;
  };

  send(folder: Folder, partitions: Partitions): Section[] {
    const { count, stride } = this;
    if (count === 0) return [];
    this.count = 0;
    const [records, owners, sorted] = [
      this.records.reserve(0),
      this.owners.reserve(count),
      this.sorted.reserve(count * stride),
    ];
    const starts = new Int32Array(partitions.count + 1);
    for (let index = 0; index < count; index++)
      starts[(owners[index] = partitions.of(records, index * stride)) + 1] += stride;
    for (let partition = 0; partition < partitions.count; partition++) starts[partition + 1] += starts[partition];
    const ends = starts.slice();
    for (let index = 0, from = 0; index < count; index++) {
      let into = ends[owners[index]];
      for (let word = 0; word < stride; word++) sorted[into++] = records[from++];
      ends[owners[index]] = into;
    }
    const { name } = folder.write("work", [sorted.subarray(0, count * stride)]);
    return Array.from({ length: partitions.count }, (_, partition) => {
      const words = sorted.subarray(starts[partition], ends[partition]);
      return { name, start: starts[partition], words: words.length, checksum: checksumOf(words) };
    });
  }
}
