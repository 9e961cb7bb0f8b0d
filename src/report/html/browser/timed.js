// An element says with data-from and data-to during which steps it is true. This marks those of one step.

/** How far each key moves. */
export const MOVES = new Map([
  ["ArrowRight", 1],
  ["j", 1],
  ["ArrowLeft", -1],
  ["k", -1],
  ["Home", -Infinity],
  ["End", Infinity],
]);

/**
 * @param {Element} root
 * @param {number} step
 */
export function showStep(root, step) {
  for (const fact of root.querySelectorAll("[data-from]")) {
    const [from, to] = [Number(fact.getAttribute("data-from")), Number(fact.getAttribute("data-to"))];
    fact.classList.toggle("now", from <= step && step <= to);
    fact.classList.toggle("fresh", from === step);
  }
  for (const cursor of root.querySelectorAll(".cursor")) {
    const [first, count] = [Number(cursor.getAttribute("data-first")), Number(cursor.getAttribute("data-steps"))];
    cursor.setAttribute("x", `${(100 * (step - first)) / count}%`);
  }
  for (const panel of root.querySelectorAll(".panel .scroll")) {
    reveal(panel, ".nodes:has(.changes.fresh)");
    reveal(panel, ".nodes .changes.fresh");
  }
}

/**
 * Not scrollIntoView, which would move the page too.
 * @param {Element} panel
 * @param {string} selector
 */
function reveal(panel, selector) {
  const [inner, outer] = [panel.querySelector(selector)?.getBoundingClientRect(), panel.getBoundingClientRect()];
  if (inner) panel.scrollTop += Math.min(inner.top - outer.top - 8, Math.max(0, inner.bottom - outer.bottom + 8));
}
