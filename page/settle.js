// Keeps the second half of a double tap from landing on a button that nobody has read.

/** How long a card that has just come, moved or changed takes no taps: a finger may be on its way. */
const SETTLE_MS = 500;

/** @type {WeakMap<Element, {aim: string, timer: number}>} */
const known = new WeakMap();

/** Gives how far down a node is, however the person has scrolled. @param {Element} node */
function placeOf(node) {
  const scrolled = node.closest(".scrolls")?.scrollTop ?? 0;
  return Math.round(node.getBoundingClientRect().top + scrolled);
}

export function settleCards() {
  for (const card of document.querySelectorAll("article[data-aim]")) {
    const control = card.querySelector(".entries, .controls");
    const aim = `${card.getAttribute("data-aim")} ${card.classList.contains("open") && control && placeOf(control)}`;
    const old = known.get(card);
    if (old?.aim === aim) continue;
    clearTimeout(old?.timer);
    card.toggleAttribute("data-moving", true);
    known.set(card, { aim, timer: setTimeout(() => card.removeAttribute("data-moving"), SETTLE_MS) });
  }
}

// The style sheet keeps fingers off such a card. This does the same for a key that is held down.
document.addEventListener(
  "click",
  (event) => {
    const target = /** @type {Element} */ (event.target);
    if (!target.closest("[data-moving] :is(button, label):not(form *)")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);
