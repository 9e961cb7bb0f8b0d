// Shows the view and the step that the address names, as in #trace-1a2b/7. Everything is already in the page: an
// element says with data-from and data-to during which steps it is true. This file goes into the page as it is.

const views = [...document.querySelectorAll("main")];
let view = views[0];

/** How far each key moves. */
const MOVES = new Map([
  ["ArrowRight", 1],
  ["j", 1],
  ["ArrowLeft", -1],
  ["k", -1],
  ["Home", -Infinity],
  ["End", Infinity],
]);

/**
 * @param {string} selector
 * @returns {(HTMLElement | SVGElement)[]}
 */
function all(selector) {
  return /** @type {HTMLElement[]} */ ([...view.querySelectorAll(selector)]);
}

/** @param {number} wanted */
function showStep(wanted) {
  const slider = view.querySelector("input");
  if (!slider) return;
  const [first, last] = [Number(slider.min), Number(slider.max)];
  const step = Math.max(first, Math.min(last, wanted));
  slider.valueAsNumber = step;
  for (const output of all("output")) output.textContent = String(step);
  for (const fact of all("[data-from]")) {
    const [from, to] = [Number(fact.dataset.from), Number(fact.dataset.to)];
    fact.classList.toggle("now", from <= step && step <= to);
    fact.classList.toggle("fresh", from === step);
  }
  for (const cursor of all(".cursor")) cursor.setAttribute("x", `${(100 * (step - first)) / (last - first + 1)}%`);
  revealInPanel(all(".nodes:has(.changes.fresh)")[0]);
  revealInPanel(all(".nodes .changes.fresh")[0]);
}

/**
 * Not scrollIntoView, which would move the page too.
 * @param {Element | undefined} node
 */
function revealInPanel(node) {
  const panel = node?.closest(".scroll");
  if (!node || !panel) return;
  const [inner, outer] = [node.getBoundingClientRect(), panel.getBoundingClientRect()];
  panel.scrollTop += Math.min(inner.top - outer.top - 8, Math.max(0, inner.bottom - outer.bottom + 8));
}

function revealRow() {
  all(".steps .now")[0]?.scrollIntoView({ block: "nearest" });
}

/** @param {number} step */
function goTo(step) {
  showStep(step);
  revealRow();
  history.replaceState(null, "", `#${view.id}/${view.querySelector("input")?.value}`);
}

/** @param {number} steps */
function moveBy(steps) {
  goTo(Number(view.querySelector("input")?.value) + steps);
}

function followAddress() {
  const [id, step] = location.hash.slice(1).split("/");
  view = views.find((candidate) => candidate.id === id) ?? views[0];
  for (const other of views) other.hidden = other !== view;
  scrollTo(0, 0);
  showStep(Number(step) || 0);
  if (step) revealRow();
}

addEventListener("hashchange", followAddress);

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
  if (!steps || event.altKey || event.ctrlKey || event.metaKey || !view.querySelector("input")) return;
  event.preventDefault();
  moveBy(steps);
});

followAddress();
