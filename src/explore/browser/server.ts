import type { Reply } from "../page/reply.js";

export interface Body {
  readonly link: string;
  readonly change?: string;
  readonly property?: string;
}

export const GONE = problemOf(
  "The explorer has stopped. To go on from here, start it again with --link and this page's address.",
);

function problemOf(textContent: string): string {
  return Object.assign(document.createElement("pre"), { className: "why", textContent }).outerHTML;
}

/** Resolves to the last reply, after telling `onProgress` of each. A failure is a reply too. */
export async function post(
  path: "view" | "trace" | "search",
  body: Body,
  { signal, onProgress }: { signal?: AbortSignal; onProgress?: (reply: Reply) => void } = {},
): Promise<Reply> {
  let last: Reply = {};
  try {
    const response = await fetch(path, { method: "POST", body: JSON.stringify(body), signal });
    if (!response.ok || !response.body) return { problem: problemOf(await response.text()) };
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = (unfinished + chunk.value).split("\n");
      unfinished = lines.pop() ?? "";
      for (const line of lines) {
        last = JSON.parse(line);
        onProgress?.(last);
      }
    }
    return last;
  } catch {
    return { problem: GONE };
  }
}

/** A hidden tab lets go of its connection, since a browser has only six to one server. */
export function watchEditions(onEdition: (edition: number | undefined) => void): void {
  let source: EventSource | undefined;
  const connect = (): void => {
    source?.close();
    if (document.hidden) return;
    source = new EventSource("edits");
    source.onmessage = ({ data }) => onEdition(Number(data));
    source.onerror = () => onEdition(undefined);
  };
  document.addEventListener("visibilitychange", connect);
  addEventListener("beforeunload", () => source && (source.onerror = null));
  connect();
}
