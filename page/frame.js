// Draws what surrounds a view: the header, the navigation, the sheet and the toast.

import { drawCard } from "./card.js";
import { drawComposer } from "./composer.js";
import { drawFocus } from "./focus.js";
import { drawBoard, drawInbox } from "./home.js";
import { drawAudit, drawDevices, drawJob, drawJobs, drawRules } from "./lists.js";
import { drawMemory, drawNote, drawNotes, drawTools } from "./notes.js";
import { drawConversation, drawDock, drawScreen, session } from "./session.js";
import { inboxCount, look, openSheet, state, topic, update } from "./state.js";
import { h } from "./vendor/preact.js";
import { words } from "./words.js";

/** Each view, with the entry of the navigation that it belongs to. @type {Record<string, [() => import("preact").ComponentChildren, keyof typeof ICONS]>} */
export const VIEWS = {
  inbox: [drawInbox, "inbox"],
  board: [drawBoard, "board"],
  session: [drawConversation, "board"],
  screen: [drawScreen, "board"],
  focus: [drawFocus, "focus"],
  jobs: [drawJobs, "jobs"],
  job: [drawJob, "jobs"],
  notes: [drawNotes, "notes"],
  note: [drawNote, "notes"],
  memory: [drawMemory, "notes"],
  tools: [drawTools, "jobs"],
  devices: [drawDevices, "devices"],
  rules: [drawRules, "devices"],
  audit: [drawAudit, "devices"],
};

const ICONS = {
  inbox: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 2.5h5L16 13h5",
  board: "M3 5h18v14H3zM7 10l3 2-3 2M12 15h5",
  focus: "M12 3a9 9 0 100 18 9 9 0 000-18zM12 8a4 4 0 100 8 4 4 0 000-8z",
  jobs: "M12 3a9 9 0 100 18 9 9 0 000-18zM12 7v5l3 2",
  notes: "M6 3h9l4 4v14H6zM9 11h7M9 15h7",
  devices: "M4 7h16M4 12h16M4 17h16",
};

const drawCount = () => inboxCount() > 0 && h("span", { class: "count" }, inboxCount());

/** @param {keyof typeof ICONS} name */
const drawIcon = (name) => h("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: ICONS[name] }));

/** @param {keyof typeof ICONS} name */
const labelOf = (name) => words()[name === "devices" ? "more" : name];

function drawNavigation() {
  const draw = (/** @type {keyof typeof ICONS} */ name) =>
    h(
      "a",
      { href: `#${name}`, "aria-current": VIEWS[state.view][1] === name ? "page" : undefined },
      drawIcon(name),
      labelOf(name),
      name === "inbox" && drawCount(),
    );
  return h("nav", { "aria-label": "panetap" }, /** @type {(keyof typeof ICONS)[]} */ (Object.keys(ICONS)).map(draw));
}

function drawTabs() {
  const own = words();
  const tabs = [
    { session: own.conversation, screen: own.screen },
    { jobs: own.jobs, tools: own.tools },
    { notes: own.notes, memory: own.memory },
    { devices: own.devices, rules: own.rules, audit: own.audit },
  ].find((group) => state.view in group);
  const draw = (/** @type {[string, string]} */ [view, label]) =>
    h(
      "a",
      { href: `#${view}${topic() ? `/${topic()}` : ""}`, "aria-current": state.view === view ? "page" : undefined },
      label,
    );
  return tabs && h("div", { class: "tabs" }, Object.entries(tabs).map(draw));
}

function drawHeader() {
  const parent = VIEWS[state.view][1];
  const title = topic() ? (session().title ?? words().session) : labelOf(parent);
  return h(
    "header",
    null,
    state.subject && h("a", { class: "back", href: `#${parent}`, "aria-label": labelOf(parent) }, "‹"),
    h("h1", null, title, topic() && h("small", null, session().status)),
    h("span", { id: "link", class: state.link, role: "status" }, h("span", null, words()[state.link])),
    topic() &&
      h(
        "a",
        { class: "to-inbox", href: "#inbox", "aria-label": `${words().inbox} ${inboxCount()}` },
        drawIcon("inbox"),
        drawCount(),
      ),
    drawTabs(),
  );
}

function drawToast() {
  const { toast } = state;
  const onClick = () => (toast?.card ? openSheet(toast.card) : update({ toast: null }));
  const content =
    toast &&
    h(
      "div",
      { class: toast.tone },
      h("span", null, toast.text),
      h("button", { onClick }, toast.card ? words().show : words().close),
    );
  return h("div", { id: "toast", key: "toast", role: "alert" }, content);
}

/** The result of a tap lies above the view, so that it is never out of sight. */
function drawSheet() {
  const card = state.lists.sheet?.get(state.sheets.at(-1) ?? "");
  const goBack = (/** @type {Event} */ event) => {
    event.preventDefault();
    look({ sheets: state.sheets.slice(0, -1) });
  };
  const onClick = (/** @type {Event} */ event) => event.target === event.currentTarget && look({ sheets: [] });
  const back = h("button", { class: "quiet", onClick: goBack }, state.sheets.length > 1 ? words().back : words().close);
  const content = h("div", { class: "scrolls" }, card ? drawCard(card) : h("p", { class: "empty" }, words().no_card));
  return h(
    "dialog",
    { key: "sheet", "aria-label": card?.question ?? "panetap", onCancel: goBack, onClick },
    content,
    drawToast(),
    back,
  );
}

export function drawFrame() {
  const hasSheet = state.sheets.length > 0;
  const placeholder = {
    board: words().command,
    focus: words().goal,
    notes: words().new_note,
    memory: words().remember,
  }[state.view];
  const dock = topic() ? drawDock() : placeholder && drawComposer(placeholder);
  const content =
    state.link === "revoked"
      ? h("p", { class: "empty" }, words().revoked_about)
      : state.isLoaded && VIEWS[state.view][0]();
  return h(
    "div",
    { id: "app", class: topic() ? "in-session" : "" },
    drawHeader(),
    h("main", { key: `${state.view} ${state.subject}`, class: `scrolls ${state.view}`, tabIndex: 0 }, content),
    h("footer", { key: "dock" }, !hasSheet && drawToast(), dock),
    drawNavigation(),
    hasSheet && drawSheet(),
  );
}
