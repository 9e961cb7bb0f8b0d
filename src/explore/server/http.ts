/** The explorer's address. A GET gives only the empty page; whatever runs the spec is a POST from that page. */
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import * as v from "valibot";
import { problemView } from "../../report/html/parts.js";
import { changedLink, parseLink, printLink } from "../link.js";
import type { Reply } from "../page/reply.js";
import { shell } from "../page/shell.js";
import type { Explorer } from "./explorer.js";
import type { Answer } from "./protocol.js";

export const LOOPBACK = "127.0.0.1";
const MOST_BODY_BYTES = 2 ** 22;

const HEADERS = {
  "Content-Security-Policy":
    "default-src 'none'; img-src data:; style-src 'self'; script-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "Cross-Origin-Resource-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
  "Cache-Control": "no-store",
};

const bodySchema = v.object({ link: v.string(), change: v.optional(v.string()), property: v.optional(v.string()) });

export interface Site {
  readonly explorer: Explorer;
  /** What was typed for the spec or trace. */
  readonly name: string;
  /** For a page whose address has none. */
  readonly link?: string;
}

export async function listen(site: Site, port: number): Promise<Server> {
  const files = shell(site.name);
  const server = createServer((request, response) => {
    if (!isFromOwnPage(request))
      return refuse(response, 403, "The explorer answers only its own page, on this machine.");
    const path = (request.url ?? "").split("?")[0];
    const file = files.get(path);
    if (request.method === "GET" && file) return void begin(response, 200, file.type).end(file.text);
    if (request.method === "GET" && path === "/edits") return tellOfEdits(site.explorer, response);
    const wants = (["view", "trace", "search"] as const).find((name) => path === `/${name}`);
    if (request.method !== "POST" || !wants) return refuse(response, 404, "There is no such page.");
    void answer(site, wants, request, response);
  });
  await once(server.listen(port, LOOPBACK), "listening");
  return server;
}

/** A foreign `Host` is a name that someone has pointed at this machine; a foreign `Origin` is another site's script. */
function isFromOwnPage({ headers: { host, origin }, socket }: IncomingMessage): boolean {
  const own = [LOOPBACK, "localhost"].map((name) => new URL(`http://${name}:${socket.localPort}`).host);
  return host !== undefined && own.includes(host) && (origin === undefined || origin === `http://${host}`);
}

function begin(response: ServerResponse, status: number, type: string): ServerResponse {
  return response.writeHead(status, { ...HEADERS, "Content-Type": `${type}; charset=utf-8` });
}

function refuse(response: ServerResponse, status: number, why: string): void {
  begin(response, status, "text/plain").end(`${why}\n`);
}

function tellOfEdits(explorer: Explorer, response: ServerResponse): void {
  const tell = (): void => void response.write(`retry: 1000\ndata: ${explorer.edition}\n\n`);
  begin(response, 200, "text/event-stream").on("close", () => explorer.off("edit", tell));
  explorer.on("edit", tell);
  tell();
}

/** With a line of JSON, after one for each report of a search's progress. */
async function answer(
  site: Site,
  wants: "view" | "trace" | "search",
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  if (!(Number(request.headers["content-length"]) <= MOST_BODY_BYTES))
    return refuse(response, 413, `The request must give its length, of at most ${MOST_BODY_BYTES} bytes.`);
  const body = await json(request).catch(() => undefined);
  if (!v.is(bodySchema, body)) return refuse(response, 400, "The request is not one that the page makes.");
  const text = body.link || site.link;
  const link = text ? changedLink(parseLink(text), body.change ?? "") : undefined;
  const closed = new AbortController();
  begin(response, 200, "application/x-ndjson").on("close", () => closed.abort());
  const write = (reply: Reply): void => void response.write(`${JSON.stringify(reply)}\n`);
  const answered = await (wants === "search"
    ? site.explorer.search({ link, property: body.property }, closed.signal, (html) => write({ html }))
    : site.explorer.ask(wants, link));
  write({ ...replyOf(answered), edition: site.explorer.edition });
  response.end();
}

function replyOf({ html, title, link, file, problem }: Answer): Reply {
  return { html, title, link: link && printLink(link), file, problem: problem && problemView(problem).source };
}
