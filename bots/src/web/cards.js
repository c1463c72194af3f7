// Draws one card. Text is only ever set as text, never as markup.

/**
 * @typedef {{key: string, title: string}} Topic
 * @typedef {{number: number, label: string, description: ?string, ticked: ?boolean, toggle: ?string,
 *   group: ?string, topic: ?Topic}} Entry
 * @typedef {{label: string, action: string, tone: string, entry: ?number, input: ?string}} Button
 * @typedef {{key: string, id: string, purpose: string, topic: ?Topic, heading: string, question: string,
 *   text: string, body: string, file: ?{name: string, is_picture: boolean}, entries: Entry[],
 *   notes: string[], buttons: Button[], open: boolean}} Card
 */

/** @type {Record<string, string>} */
export const words = {};

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/**
 * Gives what the bridge has to say to it, if anything.
 * @param {string} route
 * @param {object} body
 * @returns {Promise<string>}
 */
export async function post(route, body) {
  const request = body instanceof Blob
    ? { body }
    : { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  try {
    const response = await fetch(route, { method: "POST", ...request });
    return response.status === 413 ? words.too_large : ((await response.json()).notice ?? "");
  } catch {
    return words.failed;
  }
}

/**
 * @param {Card} card
 * @param {string} action
 * @param {string} [text]
 */
async function press(card, action, text) {
  const notice = await post("press", { id: card.id, action, text, topic: location.hash.slice(1) || undefined });
  // The tap may have led to another view.
  const place = document.getElementById(`card-${card.key}`)?.querySelector(".notice");
  (place ?? (notice ? document.getElementById("told") : null))?.replaceChildren(notice);
}

/** @param {Entry} entry */
const wording = (entry) => make("span", "", entry.label, make("small", "", entry.description ?? ""));

/**
 * @param {Card} card
 * @param {Button} button
 * @param {Entry} [entry]
 */
function drawButton(card, button, entry) {
  const node = make("button", `${button.tone} ${entry ? "choice" : ""}`, entry ? wording(entry) : button.label);
  node.onclick = () => {
    if (entry?.topic) location.hash = entry.topic.key;
    if (button.input) turnIntoField(card, button, node).focus();
    else press(card, button.action);
  };
  node.value = button.label;
  return node;
}

/**
 * @param {Card} card
 * @param {Button} button
 * @param {HTMLElement} opener
 */
function turnIntoField(card, button, opener) {
  const field = make("input", "");
  field.type = button.input === "secret" ? "password" : "text";
  field.placeholder = field.ariaLabel = button.label;
  field.autocomplete = "off";
  field.autocapitalize = "none";
  const form = make("form", "", field, make("button", button.tone, words.send));
  form.onsubmit = (event) => {
    event.preventDefault();
    press(card, button.action, field.value);
  };
  opener.replaceWith(form);
  return field;
}

/**
 * The field in a card that a person has opened for a text. A password's does not count.
 * @param {HTMLElement} [node]
 * @returns {HTMLInputElement | null | undefined}
 */
export const openField = (node) => node?.querySelector("form input[type=text]");

/**
 * @param {Card} card
 * @param {Entry} entry
 */
function drawEntry(card, entry) {
  const { toggle } = entry;
  if (toggle) {
    const box = make("input", "");
    box.type = "checkbox";
    box.checked = entry.ticked === true;
    // The tick appears when the bridge has it, so that Submit sends what is seen.
    box.onclick = (event) => {
      event.preventDefault();
      press(card, toggle);
    };
    return make("label", "tick", box, wording(entry));
  }
  const button = card.buttons.find((button) => button.entry === entry.number);
  return button ? drawButton(card, button, entry) : make("div", "entry", wording(entry));
}

/** @param {Card} card */
function drawFile({ key, file }) {
  if (!file) return "";
  const link = make("a", "file", file.is_picture ? make("img", "") : `↓ ${file.name}`);
  link.href = `file/${key}`;
  if (link.firstChild instanceof HTMLImageElement) Object.assign(link.firstChild, { src: link.href, alt: file.name });
  else link.download = file.name;
  return link;
}

/** @param {string} text */
function drawProse(text) {
  const parts = text.split(/^[ \t]*`{3,}[\w+#.-]*[ \t]*$/m).map((part) => part.replace(/^\n+|\n+$/g, ""));
  return parts.map((part, index) => part && (index % 2 ? make("pre", "", part) : make("p", "prose", part)));
}

/**
 * @param {Card} card
 * @param {HTMLElement} [before] Its last drawing, whose half-typed text is kept.
 */
export function drawCard(card, before) {
  const controls = card.buttons.filter((button) => button.entry === null);
  const notice = make("p", "notice");
  notice.role = "alert";
  const heading = make(card.topic ? "a" : "span", "heading", card.heading);
  if (card.topic) heading.setAttribute("href", `#${card.topic.key}`);
  const node = make(
    "article",
    card.purpose,
    heading,
    make("h3", "", card.question),
    ...drawProse(card.text),
    card.body ? make("pre", "", card.body) : "",
    drawFile(card),
    ...card.entries.flatMap((entry) => [entry.group ? make("h4", "", entry.group) : "", drawEntry(card, entry)]),
    ...card.notes.map((note) => make("p", "aside", note)),
    make("div", "controls", ...controls.map((button) => drawButton(card, button))),
    notice,
  );
  node.id = `card-${card.key}`;
  const typed = openField(before);
  const button = card.buttons.find(({ input, label }) => input === "text" && label === typed?.placeholder);
  const opener = [...node.querySelectorAll("button")].find(({ value }) => value === button?.label);
  if (typed && button && opener) turnIntoField(card, button, opener).value = typed.value;
  return node;
}
