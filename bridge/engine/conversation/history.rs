//! Writes a conversation out for `/history`, a page at a time.

use rust_i18n::t;

use super::{Conversation, Item, ItemKind};

/// A page ends with the message that takes it past this size.
const PAGE_BYTES: usize = 2500;

pub struct HistoryPage {
    /// The page in Markdown. Each message is a quote, so that none can pose as another speaker.
    pub text: String,
    /// The number to give for the page before this one, if there is one.
    pub earlier: Option<usize>,
}

impl Conversation {
    /// Gives the page that ends before the item with this number, or else the last page.
    pub fn history(&self, before: Option<usize>) -> HistoryPage {
        let end = before.map_or(usize::MAX, |number| number.saturating_sub(self.forgotten));
        let end = end.min(self.items.len());
        let mut start = end;
        let mut bytes = 0;
        while start > 0 && bytes < PAGE_BYTES {
            start -= 1;
            let item = &self.items[start];
            bytes += if item.is_step() || item.subagent.is_some() { 0 } else { item.text.len() };
        }
        let items = self.items.range(start..end).filter(|item| item.subagent.is_none());
        let items: Vec<&Item> = items.map(|item| &**item).collect();
        let runs = items.chunk_by(|one, next| one.is_step() && next.is_step());
        HistoryPage {
            text: runs.filter_map(paragraph).collect::<Vec<_>>().join("\n\n"),
            earlier: (start > 0).then_some(self.forgotten + start),
        }
    }
}

/// Writes one item, or a run of steps.
fn paragraph(run: &[&Item]) -> Option<String> {
    let quote = |speaker: &str, text: &str| {
        let lines: String = text.split(['\n', '\r']).map(|line| format!("\n> {line}")).collect();
        format!("### {}{lines}", t!(speaker))
    };
    let Item { kind, text, .. } = run[0];
    Some(match kind {
        ItemKind::Request => quote("history.person", &escaped(text)),
        ItemKind::Message => quote("history.agent", text),
        ItemKind::Error => quote("history.error", &escaped(text)),
        ItemKind::Step { .. } => format!("*{}*", t!("progress.steps", count = run.len())),
        ItemKind::Interrupted => format!("*{}*", t!("history.interrupted")),
        ItemKind::Compacted => format!("*{}*", t!("history.compacted")),
        ItemKind::CommandOutput => return None,
    })
}

/// What a person has typed is not Markdown.
fn escaped(text: &str) -> String {
    let escape = |c: char| c.is_ascii_punctuation().then_some('\\').into_iter().chain([c]);
    text.lines()
        .map(|line| line.trim_start().chars().flat_map(escape).collect())
        .collect::<Vec<String>>()
        .join("\n")
}
