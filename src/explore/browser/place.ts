/** Keeps the page at the place that its address names. */
import { parseLink, passesThrough } from "../link.js";
import { draw, drawScene, part } from "./screen.js";
import { GONE, post } from "./server.js";

/** The link of what is shown, the edition of the spec that it was last asked of, and where the last search began. */
export const shown: { link: string; edition?: number; searched?: string } = { link: location.hash.slice(1) };
let turn = Promise.resolve();
let waiting = 0;

/** Requests take turns, so that quick presses of a key each start from where the last one led. */
export function inTurn(work: () => Promise<void> | void): void {
  waiting++;
  document.body.ariaBusy = "true";
  turn = turn.then(work).finally(() => (document.body.ariaBusy = String(--waiting > 0)));
}

/** A change that fails leaves the place as it was. */
export async function change(fields: string): Promise<void> {
  const isOnlyAMove = /^at=\d+$/.test(fields);
  await load(shown.link, fields, isOnlyAMove ? "replaceState" : "pushState");
}

export async function load(
  link: string,
  fields?: string,
  inHistory: "pushState" | "replaceState" = "replaceState",
): Promise<void> {
  const reply = await post("view", { link, change: fields });
  shown.edition = reply.edition;
  draw(part("problem"), reply.problem);
  if (fields === undefined) shown.link = link;
  if (reply.html === undefined || reply.link === undefined) {
    part("scene").classList.toggle("stale", fields === undefined || part("scene").classList.contains("stale"));
    return;
  }
  part("scene").classList.remove("stale");
  drawScene(reply.html);
  document.title = reply.title ?? document.title;
  if (`#${reply.link}` !== location.hash) history[inHistory](null, "", `#${reply.link}`);
  shown.link = reply.link;
  markSearch();
}

/** A search's verdict must not pass for one on another branch, or on other settings. */
export function markSearch(): void {
  const isElsewhere = !passesThrough(parseLink(shown.link), parseLink(shown.searched ?? shown.link));
  part("search").classList.toggle("elsewhere", isElsewhere);
}

export function showGone(): void {
  shown.edition = undefined;
  draw(part("problem"), GONE);
}
