//! This module renders a card as Telegram's HTML and inline keyboard.

use html_escape::encode_text;
use once_cell::sync::Lazy;
use regex::Regex;
use teloxide::types::{InlineKeyboardButton, InlineKeyboardMarkup};

use crate::card::Card;
use crate::fit::{Fitted, fit, tick_mark};
use crate::text::labels;

const MAX_TEXT: usize = 4096;
const MAX_LABEL: usize = 80;
/// Labels this short are readable side by side on a phone.
const SHORT_LABEL: usize = 10;
const BUTTONS_A_ROW: usize = 4;

pub(super) fn text(card: &Card) -> Fitted {
    fit(card, MAX_TEXT, |card| {
        let mut parts =
            vec![format!("{}\n{}", inert(&card.heading, "i"), inert(&card.question, "b"))];
        parts.extend(card.blocks().into_iter().map(|(is_code, block)| match is_code {
            true => format!("<pre>{}</pre>", encode_text(&block)),
            false => inert(block.trim_matches('\n'), ""),
        }));
        let entries = card.entries.iter().map(|entry| {
            let about = entry.description.as_ref().map(|text| format!(" — {}", inert(text, "i")));
            let tick = tick_mark(entry.ticked);
            let label = inert(&entry.label, "");
            let group =
                entry.group.as_ref().map(|group| inert(group, "b") + "\n").unwrap_or_default();
            format!("{group}{}. {tick}{label}{}", entry.number, about.unwrap_or_default())
        });
        parts.push(entries.collect::<Vec<_>>().join("\n"));
        parts.push(card.notes.iter().map(|note| inert(note, "")).collect::<Vec<_>>().join("\n"));
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n")
    })
}

pub(crate) fn cuts(card: &Card) -> bool {
    text(card).attachment.is_some()
}

/// Escapes `text` and wraps it in `tag`. Telegram finds mentions, commands and links in plain
/// text by itself, but not in code.
pub(super) fn inert(text: &str, tag: &str) -> String {
    static ACTIVE: Lazy<Regex> = Lazy::new(|| {
        // Telegram takes `README.md` and `install.sh` for domains, which belong to strangers.
        let domain = r"[\w@./-]*[\w-]\.[A-Za-z]{2}(?:[A-Za-z0-9_./-]*[A-Za-z0-9_/])?";
        let address = r"\b\d{1,3}(?:\.\d{1,3}){3}\b";
        Regex::new(&format!(r"\w+://\S+|\B[@/]\w[\w/.-]*|{domain}|{address}"))
            .expect("a valid pattern")
    });
    let wrap = |text: &str, tag: &str| match text.is_empty() || tag.is_empty() {
        true => encode_text(text).into_owned(),
        false => format!("<{tag}>{}</{tag}>", encode_text(text)),
    };
    let mut html = String::new();
    let mut done = 0;
    for found in ACTIVE.find_iter(text) {
        html.extend([wrap(&text[done..found.start()], tag), wrap(found.as_str(), "code")]);
        done = found.end();
    }
    html + &wrap(&text[done..], tag)
}

pub(super) fn keyboard(card: &Card) -> InlineKeyboardMarkup {
    let button =
        |label: String, action: &str| InlineKeyboardButton::callback(label, card.tap_data(action));
    let mut rows: Vec<Vec<InlineKeyboardButton>> = Vec::new();

    let ticks = || card.entries.iter().filter_map(|entry| Some((entry, entry.toggle.as_deref()?)));
    let names =
        labels(ticks().map(|(entry, _)| (entry.label.as_str(), Some(entry.number))), MAX_LABEL);
    for ((entry, action), label) in ticks().zip(names) {
        rows.push(vec![button(format!("{}{label}", tick_mark(entry.ticked)), action)]);
    }

    let names = labels(card.chat_buttons().map(|b| (b.label.as_str(), b.entry)), MAX_LABEL);
    let mut open_row = None;
    for (pressed, label) in card.chat_buttons().zip(names) {
        let group = (label.chars().count() <= SHORT_LABEL).then_some(pressed.entry.is_some());
        match rows.last_mut() {
            Some(row) if group.is_some() && group == open_row && row.len() < BUTTONS_A_ROW => {
                row.push(button(label, &pressed.action));
            }
            _ => rows.push(vec![button(label, &pressed.action)]),
        }
        open_row = group;
    }
    InlineKeyboardMarkup::new(rows)
}
