// Draws text. It is only ever set as text, never as markup.

import { state } from "./state.js";
import { h } from "./vendor/preact.js";

/** @import { Block, Span } from "./types.js" */

/** @param {Span} span */
function drawSpan(span) {
  /** @type {import("preact").ComponentChild} */
  let node = span.text;
  // A link's text is its address, so it cannot lead anywhere else.
  if (span.is_address && /^https?:\/\//.test(span.text))
    node = h("a", { href: span.text, rel: "noreferrer", target: "_blank" }, node);
  else if (span.is_code || span.is_address) node = h("code", null, node);
  if (span.is_bold) node = h("strong", null, node);
  if (span.is_italic) node = h("em", null, node);
  return span.is_struck ? h("s", null, node) : node;
}

/** @type {Record<string, string>} */
const DIFF_ROWS = { "+": "added", "-": "removed", "@": "hunk" };

/** @param {string} text @param {boolean} isDiff */
function drawCode(text, isDiff) {
  if (!isDiff && !/^@@ .* @@/m.test(text)) return h("pre", null, text);
  return h(
    "pre",
    { class: "diff" },
    text.split("\n").map((row) => h("span", { class: DIFF_ROWS[row[0]] }, row || " ")),
  );
}

/** @param {Block[]} blocks */
export function drawBlocks(blocks, isDiff = false) {
  return blocks.map(({ kind, prefix, is_tight, spans }) => {
    if (kind === "code") return drawCode(spans.map((span) => span.text).join(""), isDiff);
    const classes = `prose ${kind} ${is_tight ? "tight" : ""}`;
    return h(
      "p",
      { class: classes },
      prefix && h("span", { class: "prefix" }, prefix),
      h("span", null, spans.map(drawSpan)),
    );
  });
}

/** Making a format takes far longer than using it. @type {Map<string, Intl.DateTimeFormat>} */
const formats = new Map();

/** Gives the time of day, with the date unless that is today. @param {number} seconds */
export function timeOf(seconds) {
  const date = new Date(seconds * 1000);
  const isToday = date.toDateString() === new Date().toDateString();
  const name = `${state.about.language} ${isToday}`;
  /** @type {Intl.DateTimeFormatOptions} */
  const day = isToday ? {} : { month: "short", day: "numeric" };
  const format =
    formats.get(name) ??
    new Intl.DateTimeFormat(state.about.language, { ...day, hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  formats.set(name, format);
  return format.format(date);
}

/** @param {number} [seconds] */
export const drawTime = (seconds) => (seconds ? h("time", null, timeOf(seconds)) : null);
