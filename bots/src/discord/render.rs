//! This module renders a card as Discord's Markdown and components.

use serenity::all::{
    ButtonStyle, CreateActionRow, CreateButton, CreateSelectMenu, CreateSelectMenuKind,
    CreateSelectMenuOption,
};

use crate::card::{Card, Tone};
use crate::fit::{Fitted, fit, tick_mark};
use crate::text::{labels, shorten, visible};

const MAX_CONTENT: usize = 2000;
const MAX_LABEL: usize = 80;
const MAX_MENU_TEXT: usize = 100;
const BUTTONS_A_ROW: usize = 5;
const MAX_ROWS: usize = 5;
/// The prefix of the data of a button that opens a modal.
pub(super) const MODAL: &str = "+";

pub(super) fn content(card: &Card, mentions: &str) -> Fitted {
    fit(card, MAX_CONTENT, |card| {
        // The question comes early: the start of a message is what a notification shows.
        let question = Some(escape(card.question.trim())).filter(|text| !text.is_empty());
        let question = question.map(|text| format!("**{text}**")).unwrap_or_default();
        let mut lines =
            vec![format!("{mentions}{question}"), format!("-# {}", escape(&card.heading))];
        lines.extend(card.blocks().into_iter().map(|(is_code, block)| {
            match is_code {
                // Nothing escapes a backtick in a fence, so no two may touch.
                true => format!(
                    "```\n{}\n```",
                    block.replace("``", "`\u{200b}`").replace("``", "`\u{200b}`")
                ),
                false => block
                    .lines()
                    .map(|line| escape(line).replace('>', r"\>"))
                    .collect::<Vec<_>>()
                    .join("\n"),
            }
        }));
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
    })
}

/// Returns whether the card may be too long for one message. A post also mentions the allowed
/// users, so this leaves room for as many mentions as a post can have.
pub(crate) fn may_cut(card: &Card) -> bool {
    content(card, &"<@00000000000000000000> ".repeat(super::MAX_MENTIONS)).attachment.is_some()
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
