// Sends what the person does to the bridge, and tells them what has become of it.

import { look, openSheet, state, tell, topic, update } from "./state.js";
import { words } from "./words.js";

/** @import { Card, Outcome } from "./types.js" */

/** The bridge refuses a request that is ten seconds old, so none takes effect after this time. */
const RESPONSE_MS = 15_000;
const DOUBLE_TAP_MS = 600;
const UPLOAD_MS = 600_000;
const MAX_FILE_BYTES = 10_000_000;
/** The id of every card whose buttons are commands. */
export const COMMANDS = "do";

const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** @param {string} text @returns {Outcome} */
const refusal = (text) => ({ is_refused: true, text });

/**
 * Nothing is kept to be sent later: it would arrive when nobody expects it.
 * @param {Record<string, unknown>} action
 * @param {{request?: string, file?: File}} [options]
 * @returns {Promise<Outcome>}
 */
export async function send(action, { request = newId(), file } = {}) {
  if (state.link !== "live") return { ...refusal(words().not_sent), keeps_id: true };
  if (file && file.size > MAX_FILE_BYTES) return refusal(words().too_large);
  const all = { ...action, request, heard_at: state.heardAt, ...(topic() && { topic: topic() }) };
  const query = () =>
    new URLSearchParams(Object.entries({ ...all, name: file?.name }).map(([name, value]) => [name, String(value)]));
  try {
    const response = await fetch(file ? `upload?${query()}` : "act", {
      method: "POST",
      body: file ?? JSON.stringify(all),
      headers: file ? {} : { "content-type": "application/json" },
      signal: AbortSignal.timeout(file ? UPLOAD_MS : RESPONSE_MS),
    });
    return response.status === 413 ? refusal(words().too_large) : await response.json();
  } catch {
    return { ...refusal(action.kind === "say" ? words().unknown_message : words().unknown_tap), keeps_id: true };
  }
}

/**
 * Sends an action unless another of the same owner is under way, and shows its outcome.
 * @param {string} owner
 * @param {Parameters<typeof send>} request
 */
export async function act(owner, ...request) {
  if (state.busy.has(owner)) return undefined;
  state.busy.add(owner);
  update({ toast: null });
  const outcome = await send(...request);
  state.busy.delete(owner);
  if (outcome.card) openSheet(outcome.card);
  else if (outcome.text) tell({ text: outcome.text, tone: outcome.is_refused ? "refused" : "done" });
  // A view that does not follow the engine is read again now.
  look({});
  return outcome;
}

/**
 * The same text, sent again after no response came, keeps its id and so arrives once.
 * @param {string} box
 * @param {(request: string) => Promise<Outcome | undefined>} attempt
 */
export async function withLastingId(box, attempt) {
  const request = sessionStorage.getItem(`request ${box}`) ?? newId();
  sessionStorage.setItem(`request ${box}`, request);
  const outcome = await attempt(request);
  if (outcome && !outcome.keeps_id) forgetId(box);
  return outcome;
}

/** A text that has been edited is a new one. @param {string} box */
export const forgetId = (box) => sessionStorage.removeItem(`request ${box}`);

/** Runs a command, in the form that a button's action has. @param {string} command */
export const run = (command) => act(command, { kind: "press", id: COMMANDS, action: command });

/** @param {string} owner */
function rest(owner) {
  state.busy.add(owner);
  update();
  setTimeout(() => state.busy.delete(owner) && update(), DOUBLE_TAP_MS);
}

/**
 * Gives whether the bridge has taken the press.
 * @param {Card} card
 * @param {string} action
 * @param {{box: string, text: string | undefined}} [field]
 */
export async function press(card, action, field) {
  // A chat would post this prompt again. The page has it at hand.
  if (card.id === COMMANDS && action.startsWith("show ")) {
    openSheet(action.slice("show ".length));
    return true;
  }
  if (card.purpose === "prompt") state.awaited.add(card.key);
  const attempt = (/** @type {string | undefined} */ request) =>
    act(card.key, { kind: "press", id: card.id, action, text: field?.text }, { request });
  const outcome = await (field ? withLastingId(field.box, attempt) : attempt(undefined));
  // These buttons stay as they are, and the second half of a double tap would be refused.
  if (outcome?.text && card.id === COMMANDS && !outcome.is_refused) rest(card.key);
  // A card of choices is used up by one of them.
  const isUsedUp = outcome && card.id !== COMMANDS && card.purpose === "result" && !outcome.is_refused;
  if (isUsedUp) look({ sheets: state.sheets.filter((key) => key !== card.key) });
  return outcome?.is_refused === false;
}
