//! Shortens a card to what a notification can show, and decides whether that may have buttons.

use bots::{Button, Card, Purpose, Tone};
use serde::{Deserialize, Serialize};

use crate::wording::first_line;

/// Every system shows this much of a notification that has been opened.
const MAX_CHARS: usize = 200;
const MAX_LINES: usize = 5;
const TITLE_CHARS: usize = 80;
const LABEL_CHARS: usize = 24;

/// A card as a notification.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Brief {
    pub key: String,
    pub id: String,
    pub title: String,
    pub text: String,
    /// Either nothing, or the plain refusal and then the plain approval. A system may press a lone
    /// or first button when the notification itself is clicked.
    pub buttons: Vec<Button>,
}

impl Brief {
    /// `spell_out` makes hidden characters visible, before the text is measured.
    pub fn of(card: &Card, spell_out: impl Fn(&str) -> String) -> Self {
        let said = if card.purpose == Purpose::Prompt { "" } else { &card.text };
        let parts = [&*card.question, &card.body, said].map(&spell_out);
        let lines = parts.iter().flat_map(|part| part.lines()).filter(|own| !own.trim().is_empty());
        let whole: Vec<&str> = lines.collect();
        let shown = whole[..whole.len().min(MAX_LINES)].join("\n");
        let mut text: String = shown.chars().take(MAX_CHARS).collect();
        let is_whole = whole.len() <= MAX_LINES && text.len() == shown.len();
        text.extend((!is_whole).then_some('…'));
        let buttons = plain_answers(card).filter(|_| is_whole).into_iter().flatten();
        Brief {
            key: card.key.clone(),
            id: card.id.clone(),
            title: first_line(&spell_out(&card.heading), TITLE_CHARS),
            text,
            buttons: buttons.map(|own| Button { label: spell_out(&own.label), ..own }).collect(),
        }
    }
}

/// Whatever needs a second tap says so in a note, and so does every other warning. A notification
/// has no room for those.
fn plain_answers(card: &Card) -> Option<[Button; 2]> {
    let only = |tone: Tone| {
        let is_it = |own: &&Button| own.tone == tone && own.entry.is_some() && own.input.is_none();
        let [button] = card.buttons.iter().filter(is_it).collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(button.clone())
    };
    let (refusal, approval) = (only(Tone::Refuse)?, only(Tone::Approve)?);
    let entry = card.entries.iter().find(|entry| Some(entry.number) == approval.entry)?;
    let is_plain = card.purpose == Purpose::Prompt
        && card.notes.is_empty()
        // An option that takes text shows that the question is more than a yes or a no.
        && card.buttons.iter().all(|own| own.entry.is_none() || own.input.is_none())
        && entry.description.is_none()
        && approval.label.chars().count() <= LABEL_CHARS;
    is_plain
        .then(|| [Button { label: first_line(&refusal.label, LABEL_CHARS), ..refusal }, approval])
}

#[cfg(test)]
mod tests {
    use bots::Entry;

    use super::*;

    fn card(body: &str) -> Card {
        let options = [("Yes", Tone::Approve), ("Always", Tone::Plain), ("No", Tone::Refuse)];
        let mut card = Card { question: "Run it?".into(), body: body.into(), ..Card::default() };
        for ((label, tone), number) in options.into_iter().zip(1..) {
            let label = label.to_owned();
            card.entries.push(Entry { number, label: label.clone(), ..Entry::default() });
            card.buttons.push(Button { label, tone, entry: Some(number), ..Button::default() });
        }
        card
    }

    fn labels(card: &Card) -> Vec<String> {
        Brief::of(card, str::to_owned).buttons.into_iter().map(|own| own.label).collect()
    }

    #[test]
    fn only_what_is_shown_whole_and_has_no_warning_gets_buttons() {
        assert_eq!(labels(&card("ls")), ["No", "Yes"]);
        let warned = Card { notes: vec!["This cannot be undone.".into()], ..card("ls") };
        let mut without_refusal = card("ls");
        without_refusal.buttons.pop();
        for card in [warned, without_refusal, card(&"가".repeat(200)), card(&"a\n".repeat(5))] {
            assert!(labels(&card).is_empty(), "{card:?}");
        }
    }
}
