//! This module renders a card as Discord's Markdown and components.

use serenity::all::{
    ButtonStyle, CreateActionRow, CreateButton, CreateSelectMenu, CreateSelectMenuKind,
    CreateSelectMenuOption,
};

use crate::card::{Card, Tone};
use crate::fit::{Fitted, fit, tick_mark};
use crate::prose::{self, Block, Style};
use crate::text::{labels, length, shorten, visible};

const MAX_CONTENT: usize = 2000;
const MAX_LABEL: usize = 80;
const MAX_MENU_TEXT: usize = 100;
const BUTTONS_A_ROW: usize = 5;
const MAX_ROWS: usize = 5;
/// Stands at each end of a styled text while a card is drawn. No card holds a control character.
const STYLE_EDGE: &str = "\0";
/// The prefix of the data of a button that opens a modal.
pub(super) const MODAL: &str = "+";

pub(crate) fn content(card: &Card, mentions: &str) -> Fitted {
    fit(card, MAX_CONTENT, |card| draw(card, &card.blocks(), mentions))
}

/// Returns whether the card may be too long for one message.
pub(crate) fn may_cut(card: &Card) -> bool {
    content(card, &most_mentions()).attachment.is_some()
}

pub(crate) fn split(card: &Card) -> Vec<Card> {
    prose::split(card, |card, blocks| length(&draw(card, blocks, &most_mentions())) <= MAX_CONTENT)
}

/// A post also mentions the allowed users, so a card must leave room for this.
fn most_mentions() -> String {
    "<@00000000000000000000> ".repeat(super::MAX_MENTIONS)
}

fn draw(card: &Card, blocks: &[Block], mentions: &str) -> String {
    // The question comes early: the start of a message is what a notification shows.
    let question = Some(escape(card.question.trim())).filter(|text| !text.is_empty());
    let question = question.map(|text| format!("**{text}**")).unwrap_or_default();
    let mut lines = vec![format!("{mentions}{question}"), format!("-# {}", escape(&card.heading))];
    if !blocks.is_empty() {
        // Where two styles touch, Discord would read their marks as one.
        let text = prose::draw(blocks, draw_span, draw_code);
        lines.push(text.replace(&STYLE_EDGE.repeat(2), "\u{200b}").replace(STYLE_EDGE, ""));
    }
    lines.extend(card.entries.iter().map(|entry| {
        let about = entry.description.as_ref().map(|text| format!(" — {}", escape(text)));
        let tick = tick_mark(entry.ticked);
        let label = escape(&entry.label);
        let group = entry
            .group
            .as_ref()
            .map(|group| format!("**{}**\n", escape(group)))
            .unwrap_or_default();
        format!("{group}`{}` {tick}{label}{}", entry.number, about.unwrap_or_default())
    }));
    lines.extend(card.notes.iter().map(|note| format!("> {}", escape(note))));
    lines.join("\n")
}

fn draw_span(text: &str, style: Style) -> String {
    let plain = |text: &str| escape(text).replace('>', r"\>");
    let words = text.trim();
    let is_code = (style.is_code || style.is_address) && !words.contains(['`', '\\']);
    let marks = [(style.is_struck, "~~"), (style.is_bold, "**"), (style.is_italic, "*")];
    let marks = marks.into_iter().chain([(is_code, "`")]).filter(|(is_on, _)| *is_on);
    let open: String = marks.map(|(_, mark)| mark).collect();
    // A mark counts only if no space follows it.
    let Some((before, after)) =
        text.split_once(words).filter(|_| !words.is_empty() && !open.is_empty())
    else {
        return plain(text);
    };
    let close: String = open.chars().rev().collect();
    let words = if is_code { words.to_owned() } else { plain(words) };
    format!("{before}{STYLE_EDGE}{open}{words}{close}{STYLE_EDGE}{after}")
}

fn draw_code(code: &str) -> String {
    // Nothing escapes a backtick in a fence, so no two may touch.
    format!("```\n{}\n```", code.replace("``", "`\u{200b}`").replace("``", "`\u{200b}`"))
}

/// Escapes text for use within a line. A line break becomes a space, since it could start a
/// heading, a list or a quote.
pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if r"\*_~`|<[@#".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character == '\n' { ' ' } else { character });
    }
    escaped.replace("://", r"\://")
}

pub(super) fn components(card: &Card) -> Vec<CreateActionRow> {
    let mut rows: Vec<CreateActionRow> = menu(card).into_iter().collect();
    let names = labels(card.chat_buttons().map(|b| (b.label.as_str(), b.entry)), MAX_LABEL);
    let buttons = card.chat_buttons().zip(names).map(|(button, label)| {
        let modal = if button.input.is_some() { MODAL } else { "" };
        let style = match button.tone {
            Tone::Plain => ButtonStyle::Secondary,
            Tone::Approve => ButtonStyle::Success,
            Tone::Refuse => ButtonStyle::Danger,
        };
        CreateButton::new(format!("{modal}{}", card.tap_data(&button.action)))
            .label(label)
            .style(style)
    });
    let buttons: Vec<CreateButton> = buttons.collect();
    let choosing = card.chat_buttons().take_while(|button| button.entry.is_some()).count();
    let (choices, others) = buttons.split_at(choosing);
    let apart: Vec<_> = choices.chunks(BUTTONS_A_ROW).chain(others.chunks(BUTTONS_A_ROW)).collect();
    let fits = rows.len() + apart.len() <= MAX_ROWS;
    let chunks = if fits { apart } else { buttons.chunks(BUTTONS_A_ROW).collect() };
    rows.extend(chunks.into_iter().map(|chunk| CreateActionRow::Buttons(chunk.to_vec())));
    rows
}

fn menu(card: &Card) -> Option<CreateActionRow> {
    let action = card.select.as_deref()?;
    let ticks = || card.entries.iter().filter(|entry| entry.toggle.is_some());
    let names =
        labels(ticks().map(|entry| (entry.label.as_str(), Some(entry.number))), MAX_MENU_TEXT);
    let options = ticks().zip(names).map(|(entry, label)| {
        let option = CreateSelectMenuOption::new(label, entry.number.to_string());
        let option = option.default_selection(entry.ticked == Some(true));
        match &entry.description {
            Some(text) => option.description(shorten(&visible(text), MAX_MENU_TEXT, "…")),
            None => option,
        }
    });
    let options: Vec<_> = options.collect();
    let count = u8::try_from(options.len()).ok().filter(|count| *count > 0)?;
    let menu =
        CreateSelectMenu::new(card.tap_data(action), CreateSelectMenuKind::String { options });
    Some(CreateActionRow::SelectMenu(menu.min_values(0).max_values(count)))
}
