// Keeps the page in step with the bridge. The address's hash names the topic in view.

import { drawCard, make, openField, post, words } from "./cards.js";

/**
 * @typedef {import("./cards.js").Card} Card
 * @typedef {{name: string, description: string, needs_argument: boolean, is_for_topic: boolean}} Command
 * @typedef {{card: Card, node: HTMLElement, aim?: string, settlesAt?: number}} Shown
 */

/** How long a card that has just come, moved or changed takes no taps: a finger may be on its way. */
const SETTLE_MS = 500;

/** @type {{cards: Card[], commands: Command[]}} */
let state = { cards: [], commands: [] };
/** @type {Map<string, Shown>} */
let shown = new Map();

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const topic = () => location.hash.slice(1) || undefined;
const field = /** @type {HTMLTextAreaElement} */ (byId("text"));
const picker = /** @type {HTMLInputElement} */ (byId("file"));

/** What has been typed is kept for each topic, so that it never goes to another. */
const draftKey = () => `draft ${topic() ?? ""}`;
/** @param {Card} card */
const isAsking = (card) => card.open && card.purpose === "prompt";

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

/**
 * Keeps the second half of a double tap from landing on a button that nobody has read.
 * @param {Shown} item
 */
function settle(item) {
  const { card, node } = item;
  const aim = JSON.stringify([card.id, card.buttons.map((button) => button.label), card.open && node.offsetTop]);
  if (aim !== item.aim) Object.assign(item, { aim, settlesAt: performance.now() + SETTLE_MS });
  const { settlesAt = 0 } = item;
  if (settlesAt <= performance.now()) return;
  node.classList.add("moving");
  setTimeout(() => item.settlesAt === settlesAt && node.classList.remove("moving"), settlesAt - performance.now());
}

function draw() {
  const focused = [...shown.values()].find(({ node }) => openField(node) === document.activeElement);
  shown = new Map(state.cards.map((card) => {
    const known = shown.get(card.key);
    const isSame = known && JSON.stringify(known.card) === JSON.stringify(card);
    return [card.key, isSame ? known : { ...known, card, node: drawCard(card) }];
  }));
  const board = [...shown.values()].filter(({ card }) => card.purpose === "board");
  const inView = [...shown.values()].filter(({ card }) => card.purpose !== "board" && (!topic() || card.topic?.key === topic()));
  const open = inView.filter(({ card }) => isAsking(card));
  const earlier = inView.filter(({ card }) => !isAsking(card)).reverse();
  byId("empty").hidden = open.length > 0 || !!topic();
  byId("earlier").hidden = earlier.length === 0;
  arrange(byId("board"), board.map(({ node }) => node));
  arrange(byId("open"), open.map(({ node }) => node));
  arrange(byId("closed"), earlier.map(({ node }) => node));
  inView.filter(({ card }) => card.buttons.length > 0).forEach(settle);
  if (focused) openField(shown.get(focused.card.key)?.node)?.focus();
  const entry = board[0]?.card.entries.find((entry) => entry.topic?.key === topic());
  const title = topic() && (entry?.topic ?? inView[0]?.card.topic)?.title;
  byId("title").textContent = title || "panetap";
  byId("status").textContent = (topic() && entry?.description) ?? "";
  const waiting = state.cards.filter(isAsking).length;
  document.title = waiting ? `(${waiting}) panetap` : "panetap";
}

/** All that depends on the words and the topic, but not on the cards. */
function drawFrame() {
  document.documentElement.lang = words.lang;
  document.body.classList.toggle("topic", !!topic());
  for (const name of ["empty", "earlier", "back", "send", "attach", "quote"]) byId(name).textContent = words[name];
  field.placeholder = field.ariaLabel = topic() ? words.message : words.command;
  const tools = state.commands.filter((command) => command.is_for_topic === !!topic() && words[`tool.${command.name}`]);
  byId("tools").replaceChildren(...tools.map((command) => {
    const button = make("button", "", words[`tool.${command.name}`]);
    button.title = command.description;
    button.onclick = () => (command.needs_argument ? startTyping(`/${command.name} `) : say(`/${command.name}`));
    return button;
  }));
}

/** @param {string} text */
function startTyping(text) {
  field.value = text + field.value;
  field.focus();
}

/**
 * Gives what the bridge has to say to it, if anything.
 * @param {string} text
 * @param {File} [file]
 */
async function say(text, file) {
  const said = { text, ...(topic() && { topic: topic() }) };
  const notice = await (file ? post(`upload?${new URLSearchParams({ ...said, name: file.name })}`, file) : post("say", said));
  byId("told").textContent = notice;
  return notice;
}

/** @param {File} [file] */
async function submit(file) {
  const [text, key] = [field.value, draftKey()];
  if (!text.trim() && !file) return;
  // Emptied at once, so that a double tap sends it once.
  field.value = "";
  sessionStorage.removeItem(key);
  const notice = await say(text, file);
  // A command also gets a notice when it has worked.
  const isCommand = state.commands.some(({ name }) => text.split(/\s/)[0] === `/${name}`);
  if (!notice || (isCommand && notice !== words.failed) || sessionStorage.getItem(key)) return;
  sessionStorage.setItem(key, text);
  if (key === draftKey()) field.value = text;
}

function connect() {
  const events = new EventSource("events");
  events.onmessage = (event) => {
    const next = JSON.parse(event.data);
    const hasNewWords = words.lang !== next.words.lang;
    Object.assign(words, next.words);
    state = next;
    document.body.classList.remove("offline");
    byId("link").textContent = words.live;
    if (hasNewWords) drawFrame();
    draw();
  };
  // A browser gives up for good on an error status, which a tunnel sends during a restart.
  events.onerror = () => {
    document.body.classList.add("offline");
    byId("link").textContent = words.offline ?? "";
    events.close();
    setTimeout(connect, 1000);
  };
}

/** The text that is selected in a card of the session in view. */
function selectedText() {
  const selection = getSelection();
  return topic() && selection?.anchorNode?.parentElement?.closest("article") ? selection.toString().trim() : "";
}

document.onselectionchange = () => (byId("quote").hidden = !selectedText());
// A click would come too late: the press has cleared the selection by then.
byId("quote").onpointerdown = (event) => {
  event.preventDefault();
  startTyping(`${selectedText().replace(/^/gm, "> ")}\n\n`);
  sessionStorage.setItem(draftKey(), field.value);
};
byId("send").onclick = () => submit();
byId("attach").onclick = () => picker.click();
picker.onchange = () => submit(picker.files?.[0]).finally(() => (picker.value = ""));
field.oninput = () => sessionStorage.setItem(draftKey(), field.value);
/** @param {KeyboardEvent} event */
field.onkeydown = (event) => {
  const sends = event.ctrlKey || event.metaKey || !topic();
  if (event.key !== "Enter" || event.isComposing || !sends) return;
  event.preventDefault();
  submit();
};
window.onhashchange = () => {
  field.value = sessionStorage.getItem(draftKey()) ?? "";
  byId("told").textContent = "";
  drawFrame();
  draw();
  // The page's cards end with the bridge, and its sessions do not.
  if (!topic() || state.cards.some((card) => card.topic?.key === topic())) return;
  // The tap that has led here may have a notice of its own.
  post("say", { text: "/session", topic: topic() }).then((notice) => (byId("told").textContent ||= notice));
};
field.value = sessionStorage.getItem(draftKey()) ?? "";
connect();
