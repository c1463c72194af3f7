// The box for messages and commands. Its text stays until the bridge has taken it.

import { act, newId } from "./actions.js";
import { state, topic, update } from "./state.js";
import { h } from "./vendor/preact.js";
import { words } from "./words.js";

/** Safari ends a composition before it reports the Enter that did so, and marks that key thus. */
const COMPOSING_KEY_CODE = 229;

/** What has been typed is kept for each session, so that it never goes to another. */
const draftKey = () => `draft ${topic() ?? ""}`;
const draft = (key = draftKey()) => sessionStorage.getItem(key) ?? "";

/** @param {string} text */
export function startTyping(text) {
  sessionStorage.setItem(draftKey(), text + draft());
  update({ selection: "" });
  document.getElementById("text")?.focus();
}

/** @param {File} [file] */
async function submit(file) {
  const key = draftKey();
  const text = draft(key);
  if ((!text.trim() && !file) || state.busy.has(key)) return;
  // The same thing, sent again after no response came, keeps its id and so arrives once.
  const content = JSON.stringify([text, file?.name, file?.size]);
  const unknown = JSON.parse(sessionStorage.getItem(`unknown ${key}`) ?? "{}");
  const request = unknown.content === content ? unknown.request : newId();
  sessionStorage.setItem(`unknown ${key}`, JSON.stringify({ content, request }));
  const outcome = await act(key, { kind: "say", text }, { request, file });
  if (!outcome?.keeps_id) sessionStorage.removeItem(`unknown ${key}`);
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

/** A click would come too late: the press has cleared the selection by then. @param {Event} event */
function quote(event) {
  event.preventDefault();
  if (state.selection) startTyping(`${state.selection.replace(/^/gm, "> ")}\n\n`);
}

/** @param {string} placeholder */
export function drawComposer(placeholder) {
  const onInput = (/** @type {Event} */ event) => {
    sessionStorage.setItem(draftKey(), /** @type {HTMLTextAreaElement} */ (event.target).value);
  };
  const attach = () => document.getElementById("file")?.click();
  return h(
    "div",
    { id: "composer", key: draftKey(), "aria-busy": state.busy.has(draftKey()) },
    state.selection && h("button", { id: "quote", onPointerDown: quote, onClick: quote }, words().quote),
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
