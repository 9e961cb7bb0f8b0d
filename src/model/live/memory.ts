/** How the state of a live node stands for its past: by its whole history, or by a fingerprint that many share. */
import { encode } from "../../values/encode.js";
import { format } from "../../values/format.js";
import { SpecError } from "../spec-error.js";
import type { History, Input, Response } from "./history.js";
import { describeHistory, describeInput, differenceBetween } from "./words.js";

export interface Memory {
  /** A history that the stored value stands for. */
  historyOf(stored: unknown): History;
  /** What to store after one more input. `stored` is undefined before the start. */
  after(stored: unknown, input: Input): unknown;
}

export const WHOLE_HISTORY: Memory = {
  historyOf: (stored) => stored as History,
  after: (stored = [], input) => [...(stored as History), input],
};

/** Twins of twins never end where a node loops. A class audits a few, and a node so many more, up to a length. */
const TWINS_PER_CLASS = 8;
const SPARE_TWINS = 1000;
const LONGEST_TWIN = 64;

/** The histories with one fingerprint. The search goes on from the first, and the audit from its twins too. */
interface Likeness {
  readonly first: History;
  readonly twins: History[];
  /** Each input that the search has tried here, by its JSON. */
  readonly inputs: Map<string, Input>;
}

export class Fingerprints implements Memory {
  private readonly classes = new Map<string, Likeness>();
  private readonly starts = new Set<string>();
  private readonly unaudited: [likeness: Likeness, twin: History, input: Input][] = [];
  private spareTwins = SPARE_TWINS;

  constructor(
    private readonly self: string,
    private readonly responseTo: (history: History) => Response,
    private readonly code: unknown,
  ) {}

  historyOf(stored: unknown): History {
    return this.classOf(stored).first;
  }

  after(stored: unknown, input: Input): string {
    const likeness = stored === undefined ? undefined : this.classOf(stored);
    const history = [...(likeness?.first ?? []), input];
    const name = JSON.stringify(input);
    if (!(likeness?.inputs ?? this.starts).has(name)) {
      this.enrol(history, true);
      if (!likeness) this.starts.add(name);
      else for (const twin of likeness.twins) this.unaudited.push([likeness, twin, input]);
      likeness?.inputs.set(name, input);
    }
    this.audit();
    return this.keyOf(history);
  }

  private keyOf(history: History): string {
    return encode(this.responseTo(history).standing);
  }

  private classOf(stored: unknown): Likeness {
    const likeness = this.classes.get(stored as string);
    if (likeness) return likeness;
    const cause = `this process has not met the history behind a fingerprint of ${this.self}`;
    throw new SpecError(`${cause}. A search with fingerprints must run from its start in one process.`);
  }

  private enrol(history: History, isMergedBySearch: boolean): void {
    const key = this.keyOf(history);
    const likeness = this.classes.get(key);
    if (!likeness) return void this.classes.set(key, { first: history, twins: [], inputs: new Map() });
    if (!isMergedBySearch && likeness.twins.length >= TWINS_PER_CLASS) {
      if (this.spareTwins === 0 || history.length > LONGEST_TWIN) return;
      this.spareTwins--;
    }
    likeness.twins.push(history);
    for (const input of likeness.inputs.values()) this.unaudited.push([likeness, history, input]);
  }

  /** One that fails stays in the queue, so every later step fails too. */
  private audit(): void {
    for (; this.unaudited.length > 0; this.unaudited.shift()) {
      const [{ first }, twin, input] = this.unaudited[0];
      const difference = differenceBetween(this.responseTo([...first, input]), this.responseTo([...twin, input]));
      if (difference) throw this.falseMerge(first, twin, input, difference);
      this.enrol([...twin, input], false);
    }
  }

  private falseMerge(first: History, twin: History, input: Input, [one, other]: readonly string[]): SpecError {
    const [own] = this.responseTo(first).standing.fingerprint as unknown[];
    const lines = [
      `the fingerprint of ${this.self} merges two nodes that behave differently. Add to it what tells them apart.`,
      `Both have the fingerprint ${format(own)}, and both get ${describeInput(input, this.responseTo(first))}.`,
      `  After ${describeHistory(first, this.responseTo)}: ${one}`,
      `  After ${describeHistory(twin, this.responseTo)}: ${other}`,
    ];
    return new SpecError(lines.join("\n"), { code: this.code });
  }
}
