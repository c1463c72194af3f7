// The inbox, which has whatever needs the person, and the board of sessions.

import { act, run } from "./actions.js";
import { drawCard, drawCardLine, drawControls, drawLabel } from "./card.js";
import { drawEarlier } from "./lists.js";
import { inboxCount, list, prompts, state } from "./state.js";
import { h } from "./vendor/preact.js";
import { words } from "./words.js";

/** @import { Card, Entry } from "./types.js" */

/** @param {Entry} entry */
const drawSession = (entry) =>
  h(
    "a",
    {
      key: entry.topic?.key ?? entry.number,
      class: "line",
      href: entry.topic ? `#session/${entry.topic.key}` : "#focus",
    },
    drawLabel(entry),
  );

/** @param {string} title @param {import("preact").ComponentChildren[]} rows */
const drawGroup = (title, rows) =>
  rows.length > 0 &&
  h("section", { key: title }, h("h2", { class: "group" }, title), h("div", { class: "lines" }, rows));

export function drawInbox() {
  /** @type {Card[]} */
  const unread = list("unread");
  const isOver = (/** @type {Card} */ card) =>
    !card.is_unread && card.purpose !== "progress" && !state.lists.asking.has(card.key);
  const readAll = () => act("unread", { kind: "read", keys: unread.map((card) => card.key) });
  // An answer that may have arrived stands above the fresh card of the same question.
  const [failed, alarms] = [true, false].map((hasFailed) => unread.filter((card) => card.has_failed === hasFailed));
  return [
    inboxCount() === 0 && h("p", { class: "empty" }, words().empty),
    h("div", { id: "open", key: "open" }, [...failed, ...prompts(), ...alarms].map(drawCard)),
    unread.length > 1 && h("button", { class: "quiet", onClick: readAll }, words().mark_all_read),
    drawGroup(words().replies, list("replies").map(drawSession)),
    drawGroup(words().latest, list("rows").filter(isOver).map(drawCardLine)),
    list("rows").length >= state.count && drawEarlier(),
  ];
}

export function drawBoard() {
  /** @type {Card | undefined} */
  const board = list("rows")[0];
  if (!board) return null;
  /** @type {{title: string, entries: Entry[]}[]} */
  const groups = [];
  for (const entry of board.entries) {
    if (entry.group !== null || groups.length === 0) groups.push({ title: entry.group ?? "", entries: [] });
    groups[groups.length - 1].entries.push(entry);
  }
  const old = h("div", { class: "controls" }, h("button", { onClick: () => run("continue") }, words().old));
  return [
    h("div", { class: "row" }, drawControls(board), old),
    board.notes.map((note) => h("p", { class: "aside warning" }, note)),
    groups.length === 0 && h("p", { class: "empty" }, board.question),
    groups.map(({ title, entries }) => drawGroup(title, entries.map(drawSession))),
  ];
}
