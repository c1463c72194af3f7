// Draws the cards that the bridge sends. Text is only ever set as text, never as markup.

/**
 * @typedef {{number: number, label: string, description: ?string, ticked: ?boolean, toggle: ?string}} Entry
 * @typedef {{label: string, action: string, tone: string, entry: ?number, input: ?string}} Button
 * @typedef {{key: string, id: string, heading: string, question: string, body: string,
 *   entries: Entry[], notes: string[], buttons: Button[], open: boolean}} Card
 */

/** How long a card that has just moved or changed takes no taps: a finger may be on its way. */
const SETTLE_MS = 400;

/** @type {Record<string, string>} */
let words = {};
/** @type {Map<string, {card: Card, node: HTMLElement}>} */
let shown = new Map();

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function make(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/**
 * @param {Card} card
 * @param {string} action
 * @param {string} [text]
 */
async function press(card, action, text) {
  let notice = words.failed;
  try {
    const body = JSON.stringify({ id: card.id, action, text });
    const headers = { "content-type": "application/json" };
    notice = (await (await fetch("press", { method: "POST", headers, body })).json()).notice;
  } finally {
    shown.get(card.key)?.node.querySelector(".notice")?.replaceChildren(notice ?? "");
  }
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
  node.onclick = () => (button.input ? openField(card, button, node) : press(card, button.action));
  return node;
}

/**
 * @param {Card} card
 * @param {Button} button
 * @param {HTMLElement} opener
 */
function openField(card, button, opener) {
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
  field.focus();
}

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
function drawCard(card) {
  const controls = card.buttons.filter((button) => button.entry === null);
  const notice = make("p", "notice");
  notice.role = "alert";
  return make(
    "article",
    "",
    make("span", "heading", card.heading),
    make("h3", "", card.question),
    card.body ? make("pre", "", card.body) : "",
    ...card.entries.map((entry) => drawEntry(card, entry)),
    ...card.notes.map((note) => make("p", "note", note)),
    make("div", "controls", ...controls.map((button) => drawButton(card, button))),
    notice,
  );
}

/**
 * Leaves nodes that stay where they are alone, so that a field keeps its focus.
 * @param {HTMLElement} list
 * @param {HTMLElement[]} nodes
 */
function arrange(list, nodes) {
  for (const child of [...list.children]) {
    if (!nodes.some((node) => node === child)) child.remove();
  }
  nodes.forEach((node, index) => {
    if (list.children[index] !== node) list.insertBefore(node, list.children[index] ?? null);
  });
}

/** @param {Card[]} cards */
function draw(cards) {
  const before = new Map([...shown.values()].map(({ card, node }) => [card.id, node.offsetTop]));
  const hadOpen = byId("open").children.length > 0;
  shown = new Map(cards.map((card) => {
    const known = shown.get(card.key);
    const isSame = known && JSON.stringify(known.card) === JSON.stringify(card);
    return [card.key, isSame ? known : { card, node: drawCard(card) }];
  }));
  const open = [...shown.values()].filter(({ card }) => card.open);
  const closed = [...shown.values()].filter(({ card }) => !card.open).reverse();
  byId("empty").hidden = open.length > 0;
  byId("earlier").hidden = closed.length === 0;
  arrange(byId("open"), open.map(({ node }) => node));
  arrange(byId("closed"), closed.map(({ node }) => node));
  for (const { card, node } of hadOpen ? open : []) {
    if (before.get(card.id) === node.offsetTop) continue;
    node.classList.add("moving");
    setTimeout(() => node.classList.remove("moving"), SETTLE_MS);
  }
  document.title = open.length ? `(${open.length}) panetap` : "panetap";
}

function connect() {
  const events = new EventSource("events");
  events.onmessage = (event) => {
    const state = JSON.parse(event.data);
    words = state.words;
    document.documentElement.lang = words.lang;
    document.body.classList.remove("offline");
    byId("link").textContent = words.live;
    byId("empty").textContent = words.empty;
    byId("earlier").textContent = words.earlier;
    draw(state.cards);
  };
  // A browser gives up for good on an error status, which a tunnel sends during a restart.
  events.onerror = () => {
    document.body.classList.add("offline");
    byId("link").textContent = words.offline ?? "";
    events.close();
    setTimeout(connect, 1000);
  };
}

connect();
