// The view of focus mode: each pipeline with its stages, and its open gate.

import { drawCard, drawControls } from "./card.js";
import { list, state } from "./state.js";
import { h } from "./vendor/preact.js";
import { words } from "./words.js";

/** @import { Pipeline } from "./types.js" */

/** @param {[string, number]} stage */
function drawStage([name, place]) {
  return h("li", { class: place < 0 ? "past" : "", "aria-current": place === 0 ? "step" : undefined }, name);
}

/** @param {Pipeline} pipeline */
function drawPipeline({ card, stages, gate }) {
  const open = state.lists.asking.get(gate ?? "");
  // The gate repeats the warnings that matter to it.
  const notes = card.notes.filter((note) => !open?.notes.includes(note));
  return h(
    "section",
    { key: card.key, class: "card pipeline", "aria-label": card.heading },
    h("h2", null, card.heading),
    h("ol", { class: "stages" }, stages.map(drawStage)),
    open ? drawCard({ ...open, heading: "panetap" }) : h("p", null, card.question),
    notes.map((note) => h("p", { class: note.startsWith("⚠") ? "aside warning" : "aside" }, note)),
    drawControls(card),
  );
}

export function drawFocus() {
  return list("rows").length === 0 ? h("p", { class: "empty" }, words().no_pipelines) : list("rows").map(drawPipeline);
}
