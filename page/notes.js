// The views for notes, memory and tools.

import { COMMANDS, act, forgetId, run, withLastingId } from "./actions.js";
import { drawCard } from "./card.js";
import { drawTime } from "./prose.js";
import { list, look, state, update } from "./state.js";
import { h } from "./vendor/preact.js";
import { words } from "./words.js";

/** @import { ListedNote, Memory, OpenNote } from "./types.js" */

const MAX_QUERY_LENGTH = 200;

export function drawNotes() {
  const own = words();
  const draw = (/** @type {ListedNote} */ note) =>
    h(
      "a",
      { key: note.id, class: "line", href: `#note/${note.id}` },
      h("span", null, note.title, h("small", null, note.path), h("small", null, note.excerpt)),
      drawTime(note.at),
    );
  const search = h("input", {
    id: "search",
    type: "search",
    value: state.words,
    maxLength: MAX_QUERY_LENGTH,
    placeholder: own.search,
    "aria-label": own.search,
    onInput: (/** @type {Event} */ event) => look({ words: /** @type {HTMLInputElement} */ (event.target).value }),
  });
  const rows = list("rows");
  return [
    h("div", { key: "search", class: "row" }, search),
    rows.length > 0 ? h("div", { class: "lines" }, rows.map(draw)) : h("p", { class: "empty" }, own.no_notes),
  ];
}

/** An edit keeps the version that it began from, so that it never overwrites a later one unseen. */
const editKey = () => `edit ${state.subject}`;

/** @param {{save: string, text: string} | null} edit */
function setEdit(edit) {
  forgetId(editKey());
  if (edit) sessionStorage.setItem(editKey(), JSON.stringify(edit));
  else sessionStorage.removeItem(editKey());
  update();
}

/** @param {OpenNote} note @param {{save: string, text: string}} edit */
function drawEditor(note, edit) {
  const own = words();
  const key = editKey();
  const save = async (/** @type {string} */ action) => {
    const press = { kind: "press", id: COMMANDS, action, text: edit.text };
    const outcome = await withLastingId(key, (request) => act(key, press, { request }));
    if (outcome?.is_refused === false) sessionStorage.removeItem(key);
    update();
  };
  const onInput = (/** @type {Event} */ event) =>
    setEdit({ ...edit, text: /** @type {HTMLTextAreaElement} */ (event.target).value });
  const hasChanged = edit.save !== note.save;
  return [
    h("textarea", { key: "editor", id: "editor", value: edit.text, "aria-label": note.card.question, onInput }),
    hasChanged && h("p", { class: "aside warning" }, own.note_changed),
    h(
      "div",
      { class: "row", "aria-busy": state.busy.has(key) },
      h("button", { class: "primary", onClick: () => save(edit.save) }, own.save),
      h("button", { onClick: () => setEdit(null) }, own.discard),
    ),
    hasChanged && h("div", { class: "row" }, h("button", { onClick: () => save(note.save) }, own.save_anyway)),
    hasChanged && drawCard({ ...note.card, buttons: [] }),
  ];
}

export function drawNote() {
  /** @type {OpenNote | undefined} */
  const note = list("rows")[0];
  if (!note) return h("p", { class: "empty" }, words().no_notes);
  const edit = JSON.parse(sessionStorage.getItem(editKey()) ?? "null");
  if (edit) return drawEditor(note, edit);
  const { save, text } = note;
  const start =
    text !== null && h("button", { class: "primary", onClick: () => setEdit({ save, text }) }, words().edit);
  return [h("div", { class: "row" }, start), drawCard(note.card)];
}

export function drawMemory() {
  const own = words();
  const drawLine = (/** @type {Memory["lines"][0]} */ { text, forget }) =>
    h(
      "div",
      { key: forget, class: "line" },
      h("span", null, text),
      h("button", { class: "refuse", onClick: () => run(forget) }, own.forget),
    );
  const draw = (/** @type {Memory} */ note) => [
    h("h2", { class: "group" }, note.audience, " · ", h("a", { href: `#note/${note.id}` }, own.edit)),
    note.lines.length > 0 && h("div", { class: "lines" }, note.lines.map(drawLine)),
  ];
  return list("rows").length > 0 ? list("rows").map(draw) : h("p", { class: "empty" }, own.no_memory);
}

export const drawTools = () => list("rows").map(drawCard);
