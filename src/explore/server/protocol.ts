/** What the server asks of a process that has loaded the spec, and what comes back. */
import type { Problem } from "../../run/result.js";
import type { PageLink } from "../link.js";
import type { Story } from "../scene/director.js";
import type { Opening } from "../walk/opening.js";

export interface Setup {
  readonly opening: Opening<string>;
  /** The threads of a search. */
  readonly workers: number;
}

export interface Query {
  readonly wants: "view" | "trace" | "search";
  /** Absent for the place that the command line names. */
  readonly link?: PageLink;
  /** How the link's steps went when they last applied, to know them by if their ids no longer fit. */
  readonly story?: Story;
  /** For a search: the one property to break or reach. */
  readonly property?: string;
}

export interface Answer {
  readonly html?: string;
  readonly title?: string;
  /** Of the view, or of what a search found. */
  readonly link?: PageLink;
  readonly story?: Story;
  readonly file?: { readonly name: string; readonly text: string };
  readonly problem?: Problem;
  /** Whether the problem is in what was asked for, and not in the spec. */
  readonly isRefusal?: boolean;
  /** Whether the process is of no more use, since the spec did not load. */
  readonly hasNoSpec?: boolean;
}

export type ToSpecProcess = { readonly setup: Setup } | { readonly query: Query };

/** Queries are answered in order. */
export type FromSpecProcess =
  { readonly files: string[] } | { readonly progress: string } | { readonly answer: Answer };
