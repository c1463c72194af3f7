// Subscribes this browser to Web Push, and clears the notifications of cards that are over.

import { act } from "./actions.js";
import { state, tell } from "./state.js";
import { h } from "./vendor/preact.js";
import { words } from "./words.js";

/** A page without HTTPS has no service worker, unless it is on this machine. */
const registration = navigator.serviceWorker?.register("worker.js").catch(() => undefined);

async function subscribe() {
  // Safari asks only while the tap is fresh, so nothing may come before this.
  if ((await Notification.requestPermission()) !== "granted")
    return tell({ text: words().push_denied, tone: "refused" });
  try {
    const { pushManager } = await navigator.serviceWorker.ready;
    // An old subscription may have been ended by its service, or be tied to another key.
    await (await pushManager.getSubscription())?.unsubscribe();
    const subscription = await pushManager.subscribe({
      userVisibleOnly: true,
      applicationServerKey: state.about.push_key,
    });
    await act("push", { kind: "subscribe", subscription });
  } catch (error) {
    tell({ text: `${words().push_failed} ${error}`, tone: "refused" });
  }
}

/** @param {boolean} isOn */
export function drawNotificationSwitch(isOn) {
  const own = words();
  const obstacle = state.about.push_key ? !("PushManager" in window) && own.push_needs_install : own.push_needs_tunnel;
  const onClick = () => (isOn ? act("push", { kind: "subscribe", subscription: null }) : subscribe());
  return h(
    "article",
    { class: "card" },
    h("h2", null, own.notifications),
    h("p", { class: "aside" }, obstacle || own.push_about),
    !obstacle &&
      h(
        "div",
        { class: "controls" },
        h("button", { class: isOn ? "" : "primary", onClick }, isOn ? own.push_off : own.push_on),
      ),
  );
}

/** @param {(key: string) => boolean} isWaiting */
export async function clearNotifications(isWaiting) {
  const shown = (await (await registration)?.getNotifications?.()) ?? [];
  shown.filter((own) => !isWaiting(own.tag)).forEach((own) => own.close());
}
