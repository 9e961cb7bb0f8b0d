// Shows the view and the step that the address names, as in #trace-1a2b/7. Everything is already in the page. This file
// goes into it as it is, with timed.js in place of the import.
import { MOVES, showStep } from "./timed.js";

const views = [...document.querySelectorAll("main")];
const notice = /** @type {HTMLElement} */ (document.querySelector(".notice"));
let view = views[0];

/** A view without steps has none. */
const slider = () => view.querySelector("input");

/** @param {number} wanted */
function setStep(wanted) {
  const [input, output] = [slider(), view.querySelector("output")];
  if (!input || !output) return;
  input.valueAsNumber = Math.max(Number(input.min), Math.min(Number(input.max), wanted));
  output.textContent = input.value;
  showStep(view, input.valueAsNumber);
}

/** Tells the styles how much of the window is covered, at the top by the title and the lanes' names. */
function measure() {
  for (const [name, selector] of Object.entries({ "--top": ".title-bar", "--lanes": ".table-head" }))
    view.style.setProperty(name, `${view.querySelector(selector)?.getBoundingClientRect().height ?? 0}px`);
}

function revealRow() {
  view.querySelector(".steps > .now")?.scrollIntoView({ block: "nearest" });
}

/** @param {number} step */
function goTo(step) {
  notice.hidden = true;
  setStep(step);
  revealRow();
  history.replaceState(null, "", `#${view.id}/${slider()?.value}`);
}

/** @param {number} steps */
function moveBy(steps) {
  goTo(Number(slider()?.value) + steps);
}

function followAddress() {
  const [id, step] = location.hash.slice(1).split("/");
  const target = document.getElementById(id);
  view = target?.closest("main") ?? views[0];
  for (const other of views) other.hidden = other !== view;
  document.title = view.dataset.title ?? "";
  setStep(Number(step) || 0);
  const isStepMissing = step !== undefined && step !== slider()?.value;
  notice.hidden = (id === "" || target !== null) && !isStepMissing;
  notice.textContent = target
    ? "This page has no such step."
    : "This report has nothing at that link. A later command may have replaced it.";
  measure();
  scrollTo(0, 0);
  if (target && target !== view) target.scrollIntoView({ block: target.matches("td") ? "center" : "start" });
  else if (step && notice.hidden) revealRow();
}

addEventListener("hashchange", followAddress);
addEventListener("resize", measure);

addEventListener("click", ({ target }) => {
  const control = target instanceof Element ? target.closest("[data-go], [data-by]") : null;
  if (control?.hasAttribute("data-go")) goTo(Number(control.getAttribute("data-go")));
  else if (control) moveBy(Number(control.getAttribute("data-by")));
});

addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement) goTo(target.valueAsNumber);
});

addEventListener("keydown", (event) => {
  const steps = MOVES.get(event.key);
  if (!steps || event.altKey || event.ctrlKey || event.metaKey || !slider()) return;
  event.preventDefault();
  moveBy(steps);
});

// Paper has room for one state. Unless the reader has chosen a step, that is the last.
addEventListener("beforeprint", () => location.hash.includes("/") || setStep(Infinity));
addEventListener("afterprint", () => location.hash.includes("/") || setStep(0));

followAddress();
