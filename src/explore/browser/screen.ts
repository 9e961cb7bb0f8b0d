/** Puts what the server has drawn on the screen. */
import { Idiomorph } from "idiomorph";
import { showStep } from "../../report/html/browser/timed.js";

const TOAST_MS = 2500;
let toastTimer: number | undefined;

export function part(id: "scene" | "problem" | "search" | "toast"): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}`);
  return found;
}

/** Changes only what differs, so the focus, the scrolling and what is folded stay as they were. */
export function draw(target: HTMLElement, html = ""): void {
  const quest = document.querySelector<HTMLSelectElement>("#quest")?.value;
  Idiomorph.morph(target, html, {
    morphStyle: "innerHTML",
    callbacks: { beforeAttributeUpdated: (name) => name !== "open" },
  });
  for (const option of document.querySelectorAll<HTMLOptionElement>("#quest option"))
    if (option.value === quest) option.selected = true;
}

export function shownStep(): { step: number; last: number } {
  const { step, last } = document.querySelector<HTMLElement>(".scene")?.dataset ?? {};
  return { step: Number(step), last: Number(last) };
}

export function drawScene(html: string): void {
  const [scene, before] = [part("scene"), shownStep().step];
  draw(scene, html);
  const { step, last } = shownStep();
  for (const button of scene.querySelectorAll<HTMLElement>("[data-by]"))
    button.ariaDisabled = String(step === (Number(button.dataset.by) < 0 ? 0 : last));
  showStep(scene, step);
  for (const slider of scene.querySelectorAll<HTMLInputElement>(".controls input")) slider.valueAsNumber = step;
  for (const output of scene.querySelectorAll(".controls output")) output.textContent = String(step);
  if (step !== before) scene.querySelector("#offers")?.scrollTo(0, 0);
  revealRow(scene);
}

/** Not scrollIntoView, which on a narrow screen would move the page away from the steps on offer. */
export function revealRow(scene: HTMLElement): void {
  const [sheet, lanes, row] = ["#sheet", "#sheet .lanes", "#sheet .steps > .now"].map((one) =>
    scene.querySelector(one),
  );
  if (!sheet || !lanes || !row) return;
  const [outer, inner] = [sheet.getBoundingClientRect(), row.getBoundingClientRect()];
  const room = 30;
  const above = inner.top - outer.top - lanes.clientHeight - room;
  sheet.scrollTop += Math.min(above, Math.max(0, inner.bottom - outer.bottom + room));
}

export function toast(text: string): void {
  part("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (part("toast").textContent = ""), TOAST_MS);
}
