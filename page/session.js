// The two views of a session: its conversation, and its screen.

import { run } from "./actions.js";
import { drawCard, drawCardLine, drawControls } from "./card.js";
import { draft, drawComposer, startTyping } from "./composer.js";
import { drawEarlier } from "./lists.js";
import { drawBlocks, drawTime } from "./prose.js";
import { list, state } from "./state.js";
import { Component, h } from "./vendor/preact.js";
import { words } from "./words.js";

/** @import { Button, Card, Item, Session, TextRun } from "./types.js" */

const STEP_MARKS = { open: "▸", done: "✓", failed: "✗", unknown: "·" };

/** @returns {Session} */
export const session = () => (state.isLoaded && list("session")[0]) || {};

/** @returns {Card[]} */
const asking = () => list("asking").filter((card) => card.topic?.key === state.subject);

/** @param {Item[]} steps */
function drawSteps(steps) {
  const last = steps[steps.length - 1];
  const draw = (/** @type {Item} */ step) =>
    h(
      "li",
      { class: step.state },
      `${step.is_of_subagent ? "↳ " : ""}${STEP_MARKS[step.state ?? "unknown"]} `,
      h("b", null, step.tool),
      ` ${step.text}`,
    );
  const summary = h("summary", null, h("b", null, words().steps(steps.length)), ` ${last.tool} ${last.text}`);
  return h("details", { class: "steps" }, summary, h("ol", null, steps.map(draw)));
}

/** @param {Item} item */
function drawItem({ kind, at, text, blocks }) {
  if (kind === "interrupted" || kind === "compacted") return h("p", { class: "event" }, words()[kind]);
  const content = blocks ? drawBlocks(blocks) : h(kind === "output" ? "pre" : "p", { class: "prose" }, text);
  return h(
    "article",
    { class: kind, "aria-label": kind === "request" ? words().you : words().agent },
    content,
    drawTime(at),
  );
}

/** Draws a message or a run of steps, and again only when that has changed. @extends {Component<{items: Item[], language: string}>} */
class Items extends Component {
  /** @param {{items: Item[], language: string}} next */
  shouldComponentUpdate(next) {
    const { items, language } = this.props;
    return (
      language !== next.language ||
      items.length !== next.items.length ||
      items.some((item, index) => item !== next.items[index])
    );
  }

  render() {
    const { items } = this.props;
    return items[0].kind === "step" ? drawSteps(items) : drawItem(items[0]);
  }
}

/** The button that takes an undo back is not folded away. @param {Button} button */
const isUndo = (button) => button.action.startsWith("revert");

/** @param {Card} card */
function drawOwnCard(card) {
  if (card.purpose === "sent") {
    const status = h(
      "small",
      { class: card.question.startsWith("⚠") ? "warning" : "" },
      card.question,
      " ",
      drawTime(card.at),
    );
    return h(
      "article",
      { key: card.key, class: "request", "aria-label": words().you },
      drawBlocks(card.blocks),
      status,
      drawControls(card),
    );
  }
  if (card.purpose === "prompt" && card.open) return null;
  const isListing = card.purpose === "result" && !card.buttons.some(isUndo);
  const isFolded = (isListing || ["diff", "prompt"].includes(card.purpose)) && !card.is_unread;
  return isFolded ? drawCardLine(card) : drawCard(card);
}

export function drawConversation() {
  /** @type {({key: string, card: Card} | {key: string, items: Item[]})[]} */
  const parts = [];
  for (const [key, row] of state.lists.rows ?? []) {
    const last = parts.at(-1);
    if ("purpose" in row) parts.push({ key, card: row });
    else if (row.kind === "step" && last && "items" in last && last.items[0].kind === "step") last.items.push(row);
    else parts.push({ key, items: [row] });
  }
  const { language } = state.about;
  return [
    session().has_more && drawEarlier(),
    parts.length === 0 && h("p", { class: "empty" }, session().is_agent ? words().no_messages : words().no_agent),
    h(
      "div",
      { class: "timeline", key: "timeline" },
      parts.map((part) =>
        "card" in part ? drawOwnCard(part.card) : h(Items, { key: part.key, items: part.items, language }),
      ),
    ),
  ];
}

/** @param {TextRun} own */
function drawRun(own) {
  const style = {
    width: `${own.columns}ch`,
    color: `rgb(${own.colour})`,
    background: own.background ? `rgb(${own.background})` : "",
    fontWeight: own.is_bold ? "bold" : "",
    textDecoration: own.is_underlined ? "underline" : "",
  };
  return h("span", { style, class: own.columns > own.text.length ? "wide" : "" }, own.text);
}

export function drawScreen() {
  const rows = list("rows").map((/** @type {TextRun[]} */ runs) => h("div", null, runs.map(drawRun)));
  return h("div", { id: "screen", role: "group", "aria-label": words().screen, tabIndex: 0 }, rows);
}

function drawTools() {
  const { is_agent, is_running, usage = [] } = session();
  const tool = (/** @type {string} */ verb, /** @type {string} */ label) => {
    const command = `${verb}>${state.subject}`;
    return h(
      "button",
      {
        key: verb,
        class: verb === "stop" ? "refuse" : "",
        "aria-busy": state.busy.has(command),
        onClick: () => run(command),
      },
      label,
    );
  };
  const own = words();
  const hasKeys = asking().some((card) => card.purpose === "keypad");
  return h(
    "div",
    { id: "tools", role: "group", "aria-label": own.tools },
    state.view === "screen" && !hasKeys && tool("keys", own.keypad),
    tool("diff", own.diff),
    tool("undo", own.undo),
    is_agent && [tool("mode", own.mode), tool("model", own.model), usage.length > 0 && tool("usage", own.usage)],
    h("button", { onClick: () => startTyping("/get ") }, own.get_file),
    tool("session", own.more),
    is_running && tool("stop", own.stop),
  );
}

/** Draws what stays by the thumb: the open prompt, the tools and the composer. */
export function drawDock() {
  if (session().has_ended) return [h("p", { class: "empty" }, words().ended), draft() && h("pre", null, draft())];
  // A password belongs in the card's own field, which hides it and keeps none of it.
  const wantsPassword = asking().some((card) => card.buttons.some((button) => button.input === "secret"));
  // The keypad's own picture would repeat the screen above it.
  const draw = (/** @type {Card} */ card) =>
    drawCard(state.view === "screen" && card.purpose === "keypad" ? { ...card, blocks: [] } : card);
  return [
    h("div", { id: "open", key: "open", class: "scrolls" }, asking().map(draw)),
    drawTools(),
    !wantsPassword && drawComposer(session().is_agent === false ? words().command : words().message),
  ];
}
