// Keeps the page's lists in step with the bridge.

import { state, update } from "./state.js";

/** @import { Update } from "./types.js" */

/** The bridge sends something every two seconds, so a longer silence is a stalled connection. */
const SILENCE_MS = 5000;
const RETRY_MS = 1000;
/** The tries of a revoked device count as wrong guesses, and must stay too rare to lock others out. */
const QUICK_TRIES = 8;
const SLOW_RETRY_MS = 10_000;

/** @type {WebSocket | undefined} */
let socket;
let timer = 0;
let failures = 0;
/** Each wish for a view has a number, by which its lists are told from those of the one before. */
let wish = 0;

export function announceView() {
  const { view, subject, words, count, sheets } = state;
  wish += 1;
  if (socket?.readyState === WebSocket.OPEN)
    socket.send(JSON.stringify({ number: wish, view, subject, words, count, sheet: sheets.at(-1) }));
}

/** @param {Update["lists"]} changes */
function applied(changes) {
  return Object.fromEntries(
    Object.entries(changes).map(([name, { rows, order }]) => {
      const old = state.lists[name] ?? new Map();
      const keys = order ?? [...old.keys()];
      return [name, new Map(keys.map((key) => [key, Object.hasOwn(rows, key) ? rows[key] : old.get(key)]))];
    }),
  );
}

export function connect() {
  clearTimeout(timer);
  socket?.close();
  const own = (socket = new WebSocket(new URL("live", location.href.replace(/^http/, "ws"))));
  const giveUp = () => {
    if (socket !== own) return;
    socket = undefined;
    own.close();
    clearTimeout(timer);
    failures += 1;
    timer = setTimeout(connect, failures > QUICK_TRIES ? SLOW_RETRY_MS : RETRY_MS);
    update({ link: "offline" });
  };
  timer = setTimeout(giveUp, 2 * SILENCE_MS);
  own.addEventListener("open", announceView);
  own.addEventListener("close", giveUp);
  own.addEventListener("message", (event) => {
    if (socket !== own) return;
    clearTimeout(timer);
    failures = 0;
    /** @type {Update} */
    const { about, is_revoked, lists, number, time } = JSON.parse(event.data);
    if (is_revoked) {
      socket = undefined;
      return update({ link: "revoked", lists: {}, sheets: [], isLoaded: false });
    }
    timer = setTimeout(giveUp, SILENCE_MS);
    const isMissing = number === wish && lists.sheet?.order?.length === 0;
    if (isMissing) state.sheets = state.sheets.filter((key) => key !== state.pushedCard);
    update({
      about: about ?? state.about,
      link: "live",
      heardAt: time,
      lists: applied(lists),
      isLoaded: state.isLoaded || number === wish,
    });
  });
}

/** A phone that has slept may hold a dead connection, and timers that have not run. */
export function reconnect() {
  if (document.hidden || state.link === "revoked") return;
  update({ link: "connecting" });
  connect();
}
