/** What the coordinator and a search thread say to each other. */
import type { ExpansionReport, Reduction, SharedTables } from "../../../tables/index.js";
import type { Instruction } from "../searcher.js";
import type { WireEnd } from "../../wire.js";

export interface GeneratorSettings {
  readonly reduction: Reduction;
  readonly compileAfter: number;
}

export interface WorkerSetUp {
  readonly wireEnd: WireEnd;
  readonly settings: GeneratorSettings;
  readonly exchangeBuffer: SharedArrayBuffer;
  readonly threads: number;
  readonly self: number;
}

export type WorkerRequest =
  /** `shared` comes with the first round, and whenever it has changed. */
  | { readonly kind: "round"; readonly instruction: Instruction; readonly shared?: SharedTables }
  | { readonly kind: "level"; readonly depth: number };

export type WorkerReply =
  | { readonly kind: "ready" }
  | {
      readonly kind: "round";
      readonly isDone: boolean;
      readonly load: number;
      readonly stored: number;
      readonly report: ExpansionReport;
    }
  | { readonly kind: "level"; readonly states: Int32Array[] };
