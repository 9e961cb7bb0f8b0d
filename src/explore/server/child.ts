/** The process that loads the spec and answers the server's queries, one at a time. */
import assert from "node:assert";
import { discover } from "../../run/discover.js";
import type { LoadedSpec } from "../../run/load.js";
import { ModuleGraph } from "../../run/modules/graph.js";
import { problemOf, strayProblem, UsageError } from "../../run/problem.js";
import type { Problem } from "../../run/result.js";
import { printTrace } from "../../trace/file.js";
import { sceneView } from "../page/scene.js";
import { Director } from "../scene/director.js";
import { LoadFailure, loadOne } from "../walk/opening.js";
import type { Answer, FromSpecProcess, Query, Setup, ToSpecProcess } from "./protocol.js";
import { searchFrom } from "./search.js";

export function answerQueries(): void {
  let responder: Responder | undefined;
  let turn = Promise.resolve();
  process.on("message", (message: ToSpecProcess) => {
    if ("setup" in message) return void (responder = new Responder(message.setup));
    turn = turn.then(async () => {
      assert(responder, "The setup comes first");
      reply({ answer: await responder.answer(message.query) });
    });
  });
  process.on("uncaughtException", (error) => responder?.noteStray(error));
  process.on("disconnect", () => process.exit());
}

function reply(message: FromSpecProcess): void {
  process.send?.(message);
}

class Responder {
  private loaded: LoadedSpec | undefined;
  private director: Promise<Director> | undefined;
  private stray: Promise<Problem> | undefined;

  constructor(private readonly setup: Setup) {}

  noteStray(error: unknown): void {
    this.stray ??= strayProblem(error);
  }

  async answer(query: Query): Promise<Answer> {
    try {
      const director = await (this.director ??= this.load());
      return this.stray ? { problem: await this.stray } : await this.answerWith(director, query);
    } catch (error) {
      const whereabouts = { file: this.loaded?.from?.file, code: this.loaded?.spec.model };
      const problem = error instanceof LoadFailure ? error.problem : await problemOf(error, whereabouts);
      return { problem, isRefusal: error instanceof UsageError, hasNoSpec: !this.loaded };
    }
  }

  /** The files are named before any runs, so that one which hangs or throws is watched too. */
  private async load(): Promise<Director> {
    const { opening } = this.setup;
    const graph = new ModuleGraph();
    const entries = (await discover(opening.spec, graph)).filter(({ isShipped }) => !isShipped).map(({ file }) => file);
    const modules = graph.closure(entries, ({ eager }) => eager);
    reply({ files: modules.flatMap(({ file, data }) => [file, ...data]) });
    this.loaded = await loadOne(opening);
    return new Director(this.loaded, opening);
  }

  private async answerWith(director: Director, { wants, link, story, property }: Query): Promise<Answer> {
    const stand = director.standAt(link, story);
    if (wants === "search") return searchFrom(stand, property, this.setup.workers, (progress) => reply({ progress }));
    if (wants === "trace") {
      const trace = await stand.stage.traceTo(stand.position);
      const subject = trace.violation.byHand ? `step-${stand.position.number}` : trace.violation.property;
      return { file: { name: `${trace.spec}-${trace.engine}-${subject}.json`, text: printTrace(trace) } };
    }
    const { title, markup } = await sceneView(director, stand);
    return { html: markup.source, title, link: stand.link, story: stand.story };
  }
}
