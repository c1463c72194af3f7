// The box for messages and commands. Its text stays until the bridge has taken it.

import { act, forgetId, withLastingId } from "./actions.js";
import { state, topic, update } from "./state.js";
import { h } from "./vendor/preact.js";
import { words } from "./words.js";

/** Safari ends a composition before it reports the Enter that did so, and marks that key thus. */
const COMPOSING_KEY_CODE = 229;
const NAME_WORDS = 5;
const NAME_LENGTH = 60;

/** What has been typed is kept for each session, so that it never goes to another. */
const draftKey = () => `draft ${topic() ?? state.view}`;
export const draft = (key = draftKey()) => sessionStorage.getItem(key) ?? "";

/** @param {string} text */
export function startTyping(text) {
  forgetId(draftKey());
  sessionStorage.setItem(draftKey(), text + draft());
  update({ selection: "" });
  document.getElementById("text")?.focus();
}

/** Gives what goes in front of plain text in this view. @param {string} text */
function commandFor(text) {
  // A note that is given no path is named by its first words.
  const name = (text.match(/[\p{L}\p{N}]+/gu) ?? ["note"]).slice(0, NAME_WORDS).join("-").slice(0, NAME_LENGTH);
  const notes = /^\S+\.md\s/.test(text) ? "/notes " : `/notes ${name}.md `;
  return { focus: "/focus ", memory: "/memory add ", notes }[state.view] ?? "";
}

/** @param {File} [file] */
async function submit(file) {
  const key = draftKey();
  const text = draft(key);
  if ((!text.trim() && !file) || state.busy.has(key)) return;
  const said = { kind: "say", text: text.startsWith("/") ? text : commandFor(text) + text };
  const box = file ? `${key} ${file.name} ${file.size}` : key;
  const outcome = await withLastingId(box, (request) => act(key, said, { request, file }));
  if (outcome?.is_refused === false && draft(key).startsWith(text))
    sessionStorage.setItem(key, draft(key).slice(text.length));
  update();
}

/** On a phone, Enter starts a new line of a message. @param {KeyboardEvent} event */
function onKeyDown(event) {
  const sends =
    event.ctrlKey || event.metaKey || (!event.shiftKey && (!topic() || !matchMedia("(pointer: coarse)").matches));
  if (event.key !== "Enter" || event.isComposing || event.keyCode === COMPOSING_KEY_CODE || !sends) return;
  event.preventDefault();
  submit();
}

/** @param {Event} event */
async function onFile(event) {
  const picker = /** @type {HTMLInputElement} */ (event.target);
  const file = picker.files?.[0];
  if (file) await submit(file);
  picker.value = "";
}

const quote = () => startTyping(`${state.selection.replace(/^/gm, "> ")}\n\n`);

/** @param {string} placeholder */
export function drawComposer(placeholder) {
  const onInput = (/** @type {Event} */ event) => {
    forgetId(draftKey());
    sessionStorage.setItem(draftKey(), /** @type {HTMLTextAreaElement} */ (event.target).value);
  };
  const attach = () => document.getElementById("file")?.click();
  return h(
    "div",
    { id: "composer", key: draftKey(), "aria-busy": state.busy.has(draftKey()) },
    state.selection && h("button", { id: "quote", onClick: quote }, words().quote),
    topic() && h("input", { id: "file", type: "file", hidden: true, onChange: onFile }),
    topic() &&
      h("button", { class: "round", "aria-label": words().attach, title: words().attach, onClick: attach }, "+"),
    h("textarea", {
      id: "text",
      rows: 1,
      autocapitalize: "none",
      placeholder,
      "aria-label": placeholder,
      value: draft(),
      onInput,
      onKeyDown,
    }),
    h("button", { id: "send", class: "primary", onClick: () => submit() }, words().send),
  );
}
