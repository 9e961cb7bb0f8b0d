/** A search from the step that is shown. Its connection is its life: to close that is to stop it. */
import { inTurn, load, markSearch, shown } from "./place.js";
import { draw, part, revealRow, toast } from "./screen.js";
import { post } from "./server.js";

const CLOSE = '<button data-do="dismiss">Close</button>';
const STARTING =
  '<div class="searching"><progress></progress><p>Starting the search</p><button data-do="stop">Stop</button></div>';

let running: AbortController | undefined;
let found: string | undefined;

export async function search(): Promise<void> {
  dismiss();
  const { signal } = (running = new AbortController());
  const { link } = shown;
  const property = document.querySelector<HTMLSelectElement>("#quest")?.value || undefined;
  shown.searched = link;
  markSearch();
  tell(STARTING);
  const reply = await post("search", { link, property }, { signal, onProgress: ({ html }) => html && tell(html) });
  if (signal.aborted) return;
  if (reply.problem) tell(`<div class="searched">${reply.problem}${CLOSE}</div>`);
  found = reply.link;
  // Someone who has walked on meanwhile is not taken away.
  if (shown.link === link) showFound();
}

export function showFound(): void {
  const link = found;
  if (link !== undefined) inTurn(() => load(link, undefined, "pushState"));
}

export function stop(): void {
  dismiss();
  toast("The search was stopped, and has decided nothing.");
}

export function dismiss(): void {
  running?.abort();
  found = undefined;
  tell("");
}

function tell(html: string): void {
  const { clientHeight } = part("search");
  draw(part("search"), html);
  if (part("search").clientHeight !== clientHeight) revealRow(part("scene"));
}
