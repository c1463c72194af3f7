//! This module renders a card as Telegram's HTML and inline keyboard.

use html_escape::encode_text;
use once_cell::sync::Lazy;
use regex::Regex;
use teloxide_core::types::{InlineKeyboardButton, InlineKeyboardMarkup};

use crate::card::Card;
use crate::fit::{Fitted, fit, tick_mark};
use crate::prose::{self, Block, Style};
use crate::text::{labels, length};

const MAX_TEXT: usize = 4096;
/// Telegram ignores the styles of a message past this many, and with them what keeps text inert.
const MAX_STYLES: usize = 100;
const MAX_LABEL: usize = 80;
/// Labels this short are readable side by side on a phone.
const SHORT_LABEL: usize = 10;
const BUTTONS_A_ROW: usize = 4;

pub(crate) fn text(card: &Card) -> Fitted {
    fit(card, MAX_TEXT, |card| draw(card, &card.blocks()))
}

pub(crate) fn cuts(card: &Card) -> bool {
    text(card).attachment.is_some()
}

pub(crate) fn split(card: &Card) -> Vec<Card> {
    prose::split(card, |card, blocks| {
        let html = draw(card, blocks);
        length(&html) <= MAX_TEXT && html.matches("</").count() <= MAX_STYLES
    })
}

fn draw(card: &Card, blocks: &[Block]) -> String {
    let mut parts = vec![
        format!("{}\n{}", inert(&card.heading, &["i"]), inert(&card.question, &["b"])),
        prose::draw(blocks, draw_span, |code| wrap(code, &["pre"])),
    ];
    let entries = card.entries.iter().map(|entry| {
        let about = entry.description.as_ref().map(|text| format!(" — {}", inert(text, &["i"])));
        let tick = tick_mark(entry.ticked);
        let label = inert(&entry.label, &[]);
        let group =
            entry.group.as_ref().map(|group| inert(group, &["b"]) + "\n").unwrap_or_default();
        format!("{group}{}. {tick}{label}{}", entry.number, about.unwrap_or_default())
    });
    parts.push(entries.collect::<Vec<_>>().join("\n"));
    parts.push(card.notes.iter().map(|note| inert(note, &[])).collect::<Vec<_>>().join("\n"));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

/// Telegram gives code no other style.
fn draw_span(text: &str, style: Style) -> String {
    if style.is_code || style.is_address {
        return wrap(text, &["code"]);
    }
    let tags = [(style.is_bold, "b"), (style.is_italic, "i"), (style.is_struck, "s")];
    let tags: Vec<&str> =
        tags.into_iter().filter_map(|(is_on, tag)| is_on.then_some(tag)).collect();
    inert(text, &tags)
}

fn wrap(text: &str, tags: &[&str]) -> String {
    let tags = tags.iter().filter(|_| !text.is_empty());
    tags.fold(encode_text(text).into_owned(), |html, tag| format!("<{tag}>{html}</{tag}>"))
}

/// Escapes `text` and wraps it in `tags`. Telegram finds mentions, commands and links in plain
/// text by itself, but not in code.
pub(super) fn inert(text: &str, tags: &[&str]) -> String {
    static ACTIVE: Lazy<Regex> = Lazy::new(|| {
        // Telegram takes `README.md` and `install.sh` for domains, which belong to strangers.
        let domain = r"[\w@./-]*[\w-]\.[A-Za-z]{2}(?:[A-Za-z0-9_./-]*[A-Za-z0-9_/])?";
        let address = r"\b\d{1,3}(?:\.\d{1,3}){3}\b";
        Regex::new(&format!(r"\w+://\S+|\B[@/]\w[\w/.-]*|{domain}|{address}"))
            .expect("a valid pattern")
    });
    let mut html = String::new();
    let mut done = 0;
    for found in ACTIVE.find_iter(text) {
        html.extend([wrap(&text[done..found.start()], tags), wrap(found.as_str(), &["code"])]);
        done = found.end();
    }
    html + &wrap(&text[done..], tags)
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
