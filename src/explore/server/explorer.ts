/** What the server keeps: the process that has the spec, a watch on its files, and how the last runs went. */
import { EventEmitter } from "node:events";
import { unwatchFile, watchFile } from "node:fs";
import type { PageLink } from "../link.js";
import type { Story } from "../scene/director.js";
import type { Answer, Query, Setup } from "./protocol.js";
import { SpecProcess } from "./spec-process.js";

const WATCH_EVERY_MS = 150;
const MOST_STORIES = 100;

/** Emits `edit` when a file of the spec has changed. */
export class Explorer extends EventEmitter<{ edit: [] }> {
  /** Differs after each edit, and from that of any earlier server. */
  edition = Date.now();
  private viewer: SpecProcess | undefined;
  private readonly searchers = new Set<SpecProcess>();
  private readonly watched = new Set<string>();
  private readonly stories = new Map<string, Story>();

  constructor(private readonly setup: Setup) {
    super();
    // One for each open page.
    this.setMaxListeners(0);
  }

  async ask(wants: "view" | "trace", link: PageLink | undefined): Promise<Answer> {
    const { edition } = this;
    if (!this.viewer || this.viewer.ending !== undefined)
      this.viewer = new SpecProcess(this.setup, { onFiles: (files) => this.watch(files) });
    const { viewer } = this;
    const answer = await viewer.ask({ wants, link, story: this.storyOf(link) });
    if (edition !== this.edition) return this.ask(wants, link);
    // What a broken spec lacks, such as a file, may be something that is not watched. So it is loaded anew next time.
    if (answer.hasNoSpec) viewer.stop(answer.problem?.message ?? "");
    return this.remembered(answer);
  }

  /** In a process of its own, so that the page still steps meanwhile, and stopping cannot fail. */
  async search(query: Omit<Query, "wants">, signal: AbortSignal, onProgress: (html: string) => void): Promise<Answer> {
    const searcher = new SpecProcess(this.setup, { onProgress });
    signal.addEventListener("abort", () => searcher.stop("The search was stopped."));
    this.searchers.add(searcher);
    const answer = await searcher.ask({ ...query, wants: "search", story: this.storyOf(query.link) });
    searcher.stop("The search is over.");
    this.searchers.delete(searcher);
    return this.remembered(answer);
  }

  close(): void {
    for (const file of this.watched) unwatchFile(file);
    this.stopAll("The explorer was closed.");
  }

  private stopAll(why: string): void {
    for (const process of [this.viewer, ...this.searchers]) process?.stop(why);
  }

  /** By polling, which also sees an editor replace a file, and works on a mounted folder. */
  private watch(files: readonly string[]): void {
    for (const file of files.filter((one) => !this.watched.has(one))) {
      this.watched.add(file);
      watchFile(file, { interval: WATCH_EVERY_MS }, () => {
        this.edition++;
        this.stopAll("The search was stopped, since the spec has changed.");
        this.emit("edit");
      });
    }
  }

  private storyOf(link: PageLink | undefined): Story | undefined {
    return link && this.stories.get(String(link.steps));
  }

  private remembered(answer: Answer): Answer {
    if (!answer.link || !answer.story) return answer;
    const key = String(answer.link.steps);
    this.stories.delete(key);
    this.stories.set(key, answer.story);
    for (const oldest of [...this.stories.keys()].slice(0, -MOST_STORIES)) this.stories.delete(oldest);
    return answer;
  }
}
