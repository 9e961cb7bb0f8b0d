/** The explorer's script. The server draws everything; a control says in its attributes what to ask for. */
import { MOVES } from "../../report/html/browser/timed.js";
import { change, inTurn, load, showGone, shown } from "./place.js";
import { draw, part, shownStep, toast } from "./screen.js";
import { dismiss, search, showFound, stop } from "./searching.js";
import { post, watchEditions } from "./server.js";

const COMMANDS: Readonly<Record<string, (() => unknown) | undefined>> = {
  search: () => inTurn(() => void search()),
  copy: () => inTurn(copyLink),
  save: () => inTurn(saveTrace),
  show: showFound,
  stop,
  dismiss,
};

async function copyLink(): Promise<void> {
  await navigator.clipboard.writeText(location.href).then(
    () => toast("The link is copied."),
    () => toast("The browser refuses to copy. The link is this page's address."),
  );
}

async function saveTrace(): Promise<void> {
  const { file, problem } = await post("trace", { link: shown.link });
  draw(part("problem"), problem);
  if (!file) return;
  const href = URL.createObjectURL(new Blob([file.text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  URL.revokeObjectURL(href);
}

function goTo(wanted: (step: number) => number): void {
  inTurn(async () => {
    const { step, last } = shownStep();
    const at = Math.max(0, Math.min(last, wanted(step)));
    if (at !== step && !Number.isNaN(at)) await change(`at=${at}`);
  });
}

addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return;
  if (!target.closest("#params")) document.querySelector("#params")?.removeAttribute("open");
  const control = target.closest<HTMLElement>("[data-change], [data-go], [data-by], [data-do]");
  const { change: fields, go, by, do: command } = control?.dataset ?? {};
  if (fields !== undefined) inTurn(() => change(fields));
  else if (go !== undefined) goTo(() => Number(go));
  else if (by !== undefined) goTo((step) => step + Number(by));
  else if (command !== undefined) COMMANDS[command]?.();
});

addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLSelectElement || target instanceof HTMLInputElement) || !target.name) return;
  const fields = String(new URLSearchParams({ [target.name]: target.value }));
  inTurn(() => change(fields));
});

let dragged = 0;
addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || target.type !== "range") return;
  dragged = target.valueAsNumber;
  goTo(() => dragged);
});

addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("select, input:not([type=range])");
  if (isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
  const steps = MOVES.get(event.key);
  if (steps !== undefined) goTo((step) => step + steps);
  else if (!/^[1-9]$/.test(event.key)) return;
  else {
    inTurn(async () => {
      const fields = document.querySelector<HTMLElement>(`[data-key="${event.key}"]`)?.dataset.change;
      if (fields !== undefined) await change(fields);
    });
  }
  event.preventDefault();
});

addEventListener("hashchange", () => {
  const link = location.hash.slice(1);
  inTurn(() => load(link));
});

inTurn(() => load(shown.link));

let lastEdition: number | undefined;
watchEditions((edition) => {
  if (edition === undefined) return showGone();
  // What a search has found was true of the spec as it was.
  if (lastEdition !== undefined && lastEdition !== edition) {
    dismiss();
    toast("The spec has changed.");
  }
  lastEdition = edition;
  inTurn(async () => void (edition !== shown.edition && (await load(shown.link))));
});
