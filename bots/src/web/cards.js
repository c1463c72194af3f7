// Draws one card. Text is only ever set as text, never as markup.

/**
 * @typedef {{key: string, title: string}} Topic
 * @typedef {{number: number, label: string, description: ?string, ticked: ?boolean, toggle: ?string,
 *   group: ?string, topic: ?Topic}} Entry
 * @typedef {{label: string, action: string, tone: string, entry: ?number, input: ?string}} Button
 * @typedef {{text: string, is_bold: boolean, is_italic: boolean, is_struck: boolean, is_code: boolean,
 *   is_address: boolean}} Span
 * @typedef {{kind: string, prefix: string, is_tight: boolean, spans: Span[]}} Block
 * @typedef {{key: string, id: string, purpose: string, topic: ?Topic, heading: string, question: string,
 *   blocks: Block[], file: ?{name: string, is_picture: boolean}, entries: Entry[],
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
 * Gives the refusal, if there is one.
 * @param {Card} card
 * @param {string} action
 * @param {string} [text]
 */
async function press(card, action, text) {
  const notice = await post("press", { id: card.id, action, text, topic: location.hash.slice(1) || undefined });
  // The tap may have led to another view.
  const place = document.getElementById(`card-${card.key}`)?.querySelector(".notice");
  (place ?? (notice ? document.getElementById("told") : null))?.replaceChildren(notice);
  return notice;
}

/** @param {Entry} entry */
const wording = (entry) => make("span", "", entry.label, make("small", "", entry.description ?? ""));

/**
 * What has been typed belongs to one action of one card, and outlasts their drawings.
 * @param {Card} card
 * @param {Button} button
 */
const draftKey = (card, button) => `field ${card.key} ${button.action}`;

/**
 * @param {Card} card
 * @param {Button} button
 * @param {Entry} [entry]
 */
function drawButton(card, button, entry) {
  if (sessionStorage.getItem(draftKey(card, button)) !== null) return drawField(card, button);
  const node = make("button", `${button.tone} ${entry ? "choice" : ""}`, entry ? wording(entry) : button.label);
  node.onclick = () => {
    if (entry?.topic) location.hash = entry.topic.key;
    if (!button.input) return press(card, button.action);
    if (button.input === "text") sessionStorage.setItem(draftKey(card, button), "");
    const form = drawField(card, button);
    node.replaceWith(form);
    form.querySelector("input")?.focus();
  };
  return node;
}

/**
 * @param {Card} card
 * @param {Button} button
 */
function drawField(card, button) {
  const [field, key] = [make("input", ""), draftKey(card, button)];
  field.type = button.input === "secret" ? "password" : "text";
  field.placeholder = field.ariaLabel = button.label;
  field.autocomplete = "off";
  field.autocapitalize = "none";
  field.value = sessionStorage.getItem(key) ?? "";
  if (button.input === "text") field.oninput = () => sessionStorage.setItem(key, field.value);
  const form = make("form", "", field, make("button", button.tone, words.send));
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (await press(card, button.action, field.value)) return;
    sessionStorage.removeItem(key);
    field.value = "";
  };
  return form;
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

/** @param {Span} span */
function drawSpan(span) {
  /** @type {Node | string} */
  let node = span.text;
  // A link's text is its address, so it cannot lead anywhere else.
  if (span.is_address && /^https?:\/\//.test(span.text)) {
    node = Object.assign(make("a", "", node), { href: span.text, rel: "noreferrer", target: "_blank" });
  } else if (span.is_code || span.is_address) node = make("code", "", node);
  if (span.is_bold) node = make("strong", "", node);
  if (span.is_italic) node = make("em", "", node);
  return span.is_struck ? make("s", "", node) : node;
}

/** @param {Block} block */
function drawBlock({ kind, prefix, is_tight, spans }) {
  const content = spans.map(drawSpan);
  if (kind === "code") return make("pre", "", ...content);
  const className = is_tight ? "prose tight" : "prose";
  return make(kind === "heading" ? "h5" : "p", className, make("span", "prefix", prefix), make("span", "", ...content));
}

/** @param {Card} card */
export function drawCard(card) {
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
    ...card.blocks.map(drawBlock),
    drawFile(card),
    ...card.entries.flatMap((entry) => [entry.group ? make("h4", "", entry.group) : "", drawEntry(card, entry)]),
    ...card.notes.map((note) => make("p", "aside", note)),
    make("div", "controls", ...controls.map((button) => drawButton(card, button))),
    notice,
  );
  node.id = `card-${card.key}`;
  return node;
}
