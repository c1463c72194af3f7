// The views that are plain lists: jobs, rules, the audit trail and devices.

import { act, run } from "./actions.js";
import { drawCard } from "./card.js";
import { drawNotificationSwitch } from "./notifications.js";
import { drawTime, timeOf } from "./prose.js";
import { list, look, state } from "./state.js";
import { h } from "./vendor/preact.js";
import { words } from "./words.js";

/** @import { Card, Device, JobRun } from "./types.js" */

/** Each press doubles the rows, so that the start of a long conversation is a few presses away. */
export const drawEarlier = () =>
  h("button", { key: "earlier", class: "quiet", onClick: () => look({ count: state.count * 2 }) }, words().earlier);

/** @param {string} text */
const drawIfEmpty = (text) => list("rows").length === 0 && h("p", { class: "empty" }, text);

export function drawJobs() {
  const draw = (/** @type {Card} */ job) =>
    h(
      "a",
      { key: job.key, class: "line", href: `#job/${job.key}` },
      h(
        "span",
        null,
        job.question,
        job.notes.map((note) => h("small", null, note)),
      ),
    );
  return drawIfEmpty(words().no_jobs) || h("div", { class: "lines" }, list("rows").map(draw));
}

export function drawJob() {
  const draw = (/** @type {JobRun} */ { at, outcome, log }) =>
    h(
      "button",
      { class: "line", disabled: !log, onClick: () => log && run(log) },
      h("span", null, outcome, log && h("small", null, words().log)),
      drawTime(at),
    );
  return (
    drawIfEmpty(words().no_jobs) || [
      list("rows").map(drawCard),
      h("h2", { class: "group" }, words().runs),
      h("div", { class: "lines" }, list("runs").map(draw)),
    ]
  );
}

export const drawRules = () => drawIfEmpty(words().no_rules) || list("rows").map(drawCard);

export function drawAudit() {
  const draw = (/** @type {string} */ text) => {
    const [from, question, ...rest] = text.trimEnd().split("\n  ");
    const head = h("div", { class: "head" }, h("div", { class: "from" }, from), h("h2", null, question));
    return h("article", { class: "card" }, head, h("pre", null, rest.join("\n")));
  };
  return drawIfEmpty(words().no_audit) || [list("rows").map(draw), list("rows").length >= state.count && drawEarlier()];
}

export function drawDevices() {
  const own = words();
  const draw = (/** @type {Device} */ device) => {
    const facts = [
      device.is_this && own.this_device,
      device.seen_at > 0 && timeOf(device.seen_at),
      device.rings && own.rings,
    ];
    const revoke = () =>
      confirm(own.revoke_question(device.name)) && act(device.id, { kind: "revoke", device: device.id });
    const label = h("span", null, device.name, h("small", null, facts.filter(Boolean).join(" · ")));
    return h(
      "div",
      { key: device.id, class: "line" },
      label,
      h("button", { class: "refuse", onClick: revoke }, own.revoke),
    );
  };
  return [
    drawNotificationSwitch(list("rows").some((device) => device.is_this && device.rings)),
    h("h2", { class: "group" }, own.devices),
    h("div", { class: "lines" }, list("rows").map(draw)),
  ];
}
