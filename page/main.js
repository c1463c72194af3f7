// Starts the page, follows its address, and keeps the focus and the scroll in place as it changes.

import { COMMANDS, send } from "./actions.js";
import { announceView, connect, reconnect } from "./connection.js";
import { VIEWS, drawFrame } from "./frame.js";
import { clearNotifications } from "./notifications.js";
import { session } from "./session.js";
import { settleCards } from "./settle.js";
import { FIRST_ROWS, hooks, inboxCount, list, look, openSheet, prompts, state, tell, topic, update } from "./state.js";
import { render } from "./vendor/preact.js";
import { words } from "./words.js";

/** @import { Card } from "./types.js" */

/** Someone who is this near the end of a conversation is following it. */
const NEAR_END_PIXELS = 80;
const CLICK_MS = 1000;

/** The keys of the cards in the inbox, as of the last drawing. @type {string[] | undefined} */
let waiting;
let isMarkingRead = false;
let isDue = false;
let selectionTimer = 0;

/** A conversation stays at its end, and earlier rows come in above what the person is reading. @param {() => void} change */
function keepingScroll(change) {
  const old = document.querySelector("main");
  const fromEnd = old ? old.scrollHeight - old.scrollTop - old.clientHeight : 0;
  const rows = [...(old?.querySelectorAll(".timeline > *") ?? [])];
  const anchor = fromEnd < NEAR_END_PIXELS ? undefined : rows.find((row) => row.getBoundingClientRect().top > 0);
  const top = anchor?.getBoundingClientRect().top ?? 0;
  change();
  const main = document.querySelector("main");
  if (!main || !topic()) return;
  if (main !== old || fromEnd < NEAR_END_PIXELS) main.scrollTop = main.scrollHeight;
  else if (anchor?.isConnected) main.scrollTop += anchor.getBoundingClientRect().top - top;
  if (main !== old) keepEndInSight(main);
}

/** A keyboard that opens, or a box that grows, must not cover the last message. @param {HTMLElement} main */
function keepEndInSight(main) {
  let height = main.clientHeight;
  new ResizeObserver(() => {
    if (main.scrollHeight - main.scrollTop - height < NEAR_END_PIXELS) main.scrollTop = main.scrollHeight;
    height = main.clientHeight;
  }).observe(main);
}

/** The focus goes on to the next card, and never to one of its buttons. @param {() => void} change */
function keepingFocus(change) {
  const old = document.activeElement;
  change();
  const sheet = document.querySelector("dialog");
  if (sheet && !sheet.open) sheet.showModal();
  const card = old?.closest("article");
  const isReused = old?.matches("button") && card?.hasAttribute("data-moving") && card.matches(".prompt");
  const isLost = old && old !== document.body && (!old.isConnected || document.activeElement === document.body);
  const isInNewSheet = sheet && !sheet.contains(old);
  if (!isLost && !isReused && !isInNewSheet) return;
  const next = [
    card?.isConnected && !isInNewSheet && card,
    sheet?.querySelector("article") ?? sheet,
    document.querySelector("#open article"),
    document.querySelector("main"),
  ];
  /** @type {HTMLElement | undefined} */ (next.find(Boolean))?.focus({ preventScroll: true });
}

/** @param {string} key */
function isInSight(key) {
  const card = document.querySelector(
    `${state.sheets.length > 0 ? "dialog" : ""} article[data-key="${CSS.escape(key)}"]`,
  );
  const [own, frame] = [card, card?.closest(".scrolls")].map((node) => node?.getBoundingClientRect());
  return own && frame && own.top >= frame.top - 1 && own.top < frame.bottom - NEAR_END_PIXELS;
}

/** Tells of the outcomes of this tab's answers, and of whatever has come into the inbox out of sight. */
function tellNews() {
  /** @type {Card[]} */
  const cards = [...prompts(), ...list("unread")];
  for (const card of [...list("rows"), ...list("sheet"), ...list("unread")]) {
    if (card?.open !== false || !state.awaited.delete(card.key)) continue;
    if (!card.has_failed) tell({ text: card.notes.join(" "), tone: "done" });
    else if (!isInSight(card.key)) tell({ text: card.notes.join(" "), tone: "refused" });
    if (state.sheets.at(-1) === card.key && !card.has_failed) look({ sheets: state.sheets.slice(0, -1) });
  }
  const keys = cards.map((card) => card.key);
  const fresh = waiting && cards.find((card) => !waiting?.includes(card.key) && !card.has_failed);
  if (fresh && !isInSight(fresh.key) && state.toast?.tone !== "refused")
    tell({ text: `${fresh.question} · ${fresh.heading}`, tone: "news", card: fresh.key });
  if (!document.hidden && String(keys) !== String(waiting)) clearNotifications((key) => keys.includes(key));
  waiting = keys;
}

async function markSessionRead() {
  if (!session().is_unread || document.hidden || isMarkingRead || state.link !== "live") return;
  isMarkingRead = true;
  await send({ kind: "press", id: COMMANDS, action: `read>${state.subject}` });
  setTimeout(() => (isMarkingRead = false), 1000);
}

function draw() {
  isDue = false;
  document.documentElement.lang = state.about.language;
  document.title = `${inboxCount() ? `(${inboxCount()}) ` : ""}panetap${state.link === "offline" ? ` · ${words().offline}` : ""}`;
  navigator.setAppBadge?.(inboxCount()).catch(() => {});
  keepingFocus(() => {
    keepingScroll(() => render(drawFrame(), document.body));
    settleCards();
  });
  if (state.isLoaded) tellNews();
  markSessionRead();
}

/** `#card/KEY` is where a notification leads: the inbox, with that card above it. */
function followAddress() {
  const [view, subject = ""] = location.hash.slice(1).split("/");
  const isKnown = Object.hasOwn(VIEWS, view);
  const sheets = view === "card" ? [subject] : [];
  state.pushedCard = sheets[0];
  if (!isKnown) history.replaceState(null, "", "#inbox");
  look({
    view: isKnown ? view : "inbox",
    subject: isKnown ? subject : "",
    sheets,
    count: FIRST_ROWS,
    isLoaded: false,
    toast: null,
  });
}

/** A press on Quote clears the selection before its click arrives, so the button stays a little longer. */
function noteSelection() {
  const own = getSelection();
  const selection = own?.anchorNode?.parentElement?.closest(".timeline") ? own.toString().trim() : "";
  clearTimeout(selectionTimer);
  if (selection === state.selection) return;
  selectionTimer = setTimeout(() => update({ selection }), selection ? 0 : CLICK_MS);
}

hooks.announceView = announceView;
hooks.draw = () => {
  if (!isDue) queueMicrotask(draw);
  isDue = true;
};
window.addEventListener("hashchange", followAddress);
document.addEventListener("visibilitychange", reconnect);
document.addEventListener("selectionchange", noteSelection);
navigator.serviceWorker?.addEventListener("message", (event) => openSheet((state.pushedCard = event.data)));
followAddress();
connect();
