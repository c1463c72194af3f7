// Draws one card, with its options and its buttons.

import { act, forgetId, press } from "./actions.js";
import { drawBlocks, drawTime } from "./prose.js";
import { look, openSheet, state, topic, update } from "./state.js";
import { h } from "./vendor/preact.js";
import { words } from "./words.js";

/** @import { Button, Card, Entry } from "./types.js" */

/** Passwords are kept in memory alone. Other fields outlast a reload. @type {Map<string, string>} */
const passwords = new Map();
/** The field that has just been opened, and is to get the focus. */
let newField = "";

/**
 * What has been typed belongs to one button of one card. An option's action changes with each tick.
 * @param {Card} card
 * @param {Button} button
 */
function fieldOf(card, button) {
  const key = `field ${card.key} ${button.entry ?? button.action}`;
  const isSecret = button.input === "secret";
  return {
    key,
    text: button.input ? ((isSecret ? passwords.get(key) : sessionStorage.getItem(key)) ?? undefined) : undefined,
    set: (/** @type {string} */ text) => (isSecret ? passwords.set(key, text) : sessionStorage.setItem(key, text)),
    close: () => (isSecret ? passwords.delete(key) : sessionStorage.removeItem(key)),
  };
}

/** @param {Card} card @param {Button} button */
async function sendField(card, button) {
  const field = fieldOf(card, button);
  if (await press(card, button.action, { box: field.key, text: field.text })) field.close();
  update();
}

/** @param {Card} card @param {Button} button */
function onPress(card, button) {
  if (button.input) {
    const field = fieldOf(card, button);
    field.set("");
    newField = field.key;
    return update();
  }
  // Submit sends the ticks together with an option that has been typed.
  const typed = card.buttons.find((own) => own.entry !== null && fieldOf(card, own).text?.trim());
  return typed && button.action.startsWith("submit.") ? sendField(card, typed) : press(card, button.action);
}

/** @param {Card} card @param {Button} button */
function drawField(card, button) {
  const field = fieldOf(card, button);
  const input = h("input", {
    type: /** @type {"text"} */ (button.input === "secret" ? "password" : "text"),
    value: field.text,
    placeholder: button.label,
    "aria-label": button.label,
    autocomplete: "off",
    autocapitalize: "none",
    onInput: (/** @type {Event} */ event) => {
      forgetId(field.key);
      field.set(/** @type {HTMLInputElement} */ (event.target).value);
    },
    ref: (/** @type {HTMLInputElement | null} */ node) => {
      if (node && newField === field.key) queueMicrotask(() => node.focus());
      if (node && newField === field.key) newField = "";
    },
  });
  const onSubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    sendField(card, button);
  };
  return h("form", { key: field.key, onSubmit }, input, h("button", { class: "primary" }, words().send));
}

/** @param {Entry} entry */
export const drawLabel = (entry) =>
  h("span", null, entry.label, entry.description && h("small", null, entry.description));

/** @param {Card} card @param {Button} button @param {Entry} [entry] */
function drawButton(card, button, entry) {
  if (fieldOf(card, button).text !== undefined) return drawField(card, button);
  const onClick = () => {
    // The session comes into view first, so that the result of the choice lands in it.
    if (entry?.topic) look({ view: "session", subject: entry.topic.key, isLoaded: false, sheets: [] });
    if (entry?.topic) history.pushState(null, "", `#session/${entry.topic.key}`);
    onPress(card, button);
  };
  return h(
    "button",
    { class: `${button.tone} ${entry ? "choice" : ""}`, onClick },
    entry ? drawLabel(entry) : button.label,
  );
}

/** @param {Card} card @param {Entry} entry */
function drawEntry(card, entry) {
  const { toggle } = entry;
  const button = card.buttons.find((own) => own.entry === entry.number);
  if (!toggle) return button ? drawButton(card, button, entry) : h("div", { class: "choice" }, drawLabel(entry));
  // The tick appears when the bridge has it, so that Submit sends what is seen.
  const onClick = (/** @type {Event} */ event) => {
    event.preventDefault();
    press(card, toggle);
  };
  return h(
    "label",
    { class: "choice" },
    h("input", { type: "checkbox", checked: entry.ticked === true, onClick }),
    drawLabel(entry),
  );
}

/** @param {Card} card */
function drawFile({ key, file }) {
  if (!file) return null;
  const href = `file/${key}`;
  if (file.is_picture) return h("a", { class: "file", href }, h("img", { src: href, alt: file.name }));
  return h("a", { class: "file", href, download: file.name }, `↓ ${file.name}`);
}

/** @param {Card} card */
export function drawControls(card) {
  const controls = card.buttons.filter((button) => button.entry === null).map((button) => drawButton(card, button));
  const markRead = () => act(card.key, { kind: "read", keys: [card.key] });
  const read = card.is_unread && h("button", { class: "quiet", onClick: markRead }, words().mark_read);
  return (controls.length > 0 || read) && h("div", { class: "controls" }, controls, read);
}

/** What a finger aims at. A keypad gets a new id with each key, and its keys mean the same. @param {Card} card */
const aimOf = (card) => JSON.stringify([card.purpose !== "keypad" && card.id, card.buttons.map((own) => own.label)]);

/** @param {Card} card */
export function drawCard(card) {
  const isElsewhere = card.topic?.key !== topic() || !topic();
  const heading = card.topic
    ? h("a", { href: `#session/${card.topic.key}` }, card.heading)
    : h("span", null, card.heading);
  const classes = ["card", card.purpose, card.open && "open", card.is_unread && "unread"];
  return h(
    "article",
    {
      key: card.key,
      class: classes.filter(Boolean).join(" "),
      tabIndex: -1,
      "aria-label": card.question,
      "aria-busy": state.busy.has(card.key),
      "data-key": card.key,
      "data-aim": card.buttons.length > 0 ? aimOf(card) : undefined,
    },
    h(
      "div",
      { class: "head" },
      isElsewhere && card.heading !== "panetap" && h("div", { class: "from" }, heading),
      h("h2", null, card.question),
      drawTime(card.at),
    ),
    drawBlocks(card.blocks, card.purpose === "diff"),
    drawFile(card),
    card.notes.map((note) =>
      h("p", { class: card.has_failed || note.startsWith("⚠") ? "aside warning" : "aside" }, note),
    ),
    card.entries.length > 0 &&
      h(
        "div",
        { class: "entries" },
        card.entries.map((entry) => [entry.group && h("h3", null, entry.group), drawEntry(card, entry)]),
      ),
    drawControls(card),
  );
}

/** Draws a card as one line, which opens it. @param {Card} card */
export function drawCardLine(card) {
  const outcome = card.purpose === "prompt" ? card.notes[0] : topic() ? undefined : card.topic?.title;
  const firstWords = card.purpose === "reply" && card.blocks[0]?.spans.map((span) => span.text).join("");
  const label = h(
    "span",
    null,
    card.question,
    firstWords && h("small", { class: "excerpt" }, firstWords),
    outcome && h("small", { class: card.has_failed ? "warning" : "" }, outcome),
  );
  return h(
    "button",
    { key: card.key, class: "line", "data-key": card.key, onClick: () => openSheet(card.key) },
    label,
    drawTime(card.at),
  );
}
