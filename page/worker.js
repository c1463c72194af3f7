// The service worker shows pushes while the page is closed, and carries out their buttons.

/** @import { Brief, Outcome } from "./types.js" */

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const RESPONSE_MS = 8000;
const NO_RESPONSE = navigator.language.startsWith("ko")
  ? "panetap이 응답하지 않았습니다. 카드를 열어 확인하세요."
  : "panetap did not respond. Open the card to see where it stands.";

/** @param {Brief} brief */
function show(brief) {
  const actions = brief.buttons.map(({ action, label }) => ({ action, title: label }));
  const options = { body: brief.text, tag: brief.key, data: brief, icon: "icon-192.png", actions };
  return worker.registration.showNotification(brief.title, options);
}

/** @param {string} key */
async function openCard(key) {
  const windows = await worker.clients.matchAll({ type: "window" });
  const own = windows.find((client) => client.url.startsWith(worker.registration.scope));
  if (!own) return worker.clients.openWindow(`./#card/${key}`);
  own.postMessage(key, []);
  return own.focus();
}

/** A press takes the same path as one on the page, and a refusal is shown. @param {Brief} brief @param {string} action */
async function press(brief, action) {
  const signal = AbortSignal.timeout(RESPONSE_MS);
  let text = NO_RESPONSE;
  try {
    const heard_at = await (await fetch("time", { signal })).json();
    const body = JSON.stringify({ kind: "press", id: brief.id, action, request: crypto.randomUUID(), heard_at });
    const response = await fetch("act", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
      signal,
    });
    /** @type {Outcome} */
    const outcome = await response.json();
    if (!outcome.is_refused) return;
    text = outcome.text ?? text;
  } catch {
    // The words for no response stay.
  }
  await show({ ...brief, text, buttons: [] });
}

worker.addEventListener("install", () => worker.skipWaiting());
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));
worker.addEventListener("push", (event) => event.waitUntil(show(event.data?.json())));
worker.addEventListener("notificationclick", (event) => {
  const { action, notification } = event;
  notification.close();
  event.waitUntil(action ? press(notification.data, action) : openCard(notification.data.key));
});
