// All that the page knows. Each change draws the page again from this.

/** @import { About, Card } from "./types.js" */

/** How many rows of a long list are shown at first, and added by "Earlier". */
export const FIRST_ROWS = 60;

export const state = {
  /** @type {About} */
  about: { language: navigator.language.startsWith("ko") ? "ko" : "en", push_key: null },
  /** @type {"connecting" | "live" | "offline" | "revoked"} */
  link: "connecting",
  /** The bridge's time, as it was last heard. */
  heardAt: 0,
  /** @type {Record<string, Map<string, any>>} */
  lists: {},
  /** The lists are those of the view that the address names. */
  isLoaded: false,
  view: "inbox",
  /** The session, the job or the note of the view. */
  subject: "",
  /** What the notes are searched for. */
  words: "",
  count: FIRST_ROWS,
  /** The keys of the cards that lie above the view, with the top one last. @type {string[]} */
  sheets: [],
  /** The card of a notification. A reminder has none on the page. @type {string | undefined} */
  pushedCard: undefined,
  /** @type {{text: string, tone: "done" | "refused" | "news", card?: string} | null} */
  toast: null,
  /** The cards and the boxes whose requests are under way. @type {Set<string>} */
  busy: new Set(),
  /** The keys of the cards whose outcomes this tab is waiting for. @type {Set<string>} */
  awaited: new Set(),
  /** The text that is selected in the conversation. */
  selection: "",
};

/** @type {{draw: () => void, announceView: () => void}} */
export const hooks = { draw() {}, announceView() {} };

/** @param {Partial<typeof state>} [changes] */
export function update(changes) {
  Object.assign(state, changes);
  hooks.draw();
}

/** Changes what is in view, and asks the bridge for it. @param {Partial<typeof state>} changes */
export function look(changes) {
  Object.assign(state, changes);
  hooks.announceView();
  hooks.draw();
}

/** @param {string} name @returns {any[]} */
export const list = (name) => [...(state.lists[name]?.values() ?? [])];

/** The session that is in view. */
export const topic = () => (["session", "screen"].includes(state.view) ? state.subject : undefined);

/** @returns {Card[]} */
export const prompts = () => list("asking").filter((card) => card.purpose === "prompt");

export const inboxCount = () => prompts().length + list("unread").length;

/** @param {string} key */
export function openSheet(key) {
  look({ sheets: [...state.sheets.filter((own) => own !== key), key], toast: null });
}

const TOAST_MS = 6000;

/** A refusal stays until the person has dismissed it. @param {NonNullable<typeof state.toast>} toast */
export function tell(toast) {
  update({ toast });
  if (toast.tone !== "refused") setTimeout(() => state.toast === toast && update({ toast: null }), TOAST_MS);
}
