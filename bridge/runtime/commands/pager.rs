//! Splits a diff into pages that fit a phone: the list of files, and then each hunk.

use std::ops::Range;

use bots::{Button, Card, Entry, MAX_ENTRIES};
use engine::command::{Command, Part, Review};
use engine::secrets::Masker;
use rust_i18n::t;

use crate::checkpoints::{Change, TurnRecord};
use crate::runtime::checkpoints::cards;

const PAGE_ROWS: usize = 30;
/// The most characters on a page. With the card's other lines, they fit one message on Discord.
const PAGE_CHARS: usize = 1300;
const ROW_CHARS: usize = 240;

pub(super) struct Pager {
    /// The parts of the card that every page has.
    pub card: Card,
    /// The diff's turn, or `None` for the diff against HEAD, which cannot be undone.
    turn: Option<TurnRecord>,
    files: Vec<ChangedFile>,
    /// The pages of the hunks, which follow the pages of the file list.
    pages: Vec<HunkPage>,
}

struct ChangedFile {
    path: String,
    name: String,
    counts: String,
    is_edit: bool,
    hunks: usize,
    first_page: usize,
}

#[derive(Default)]
struct HunkPage {
    file: usize,
    /// The hunk's index, and its lines in the file.
    hunk: Option<(usize, Range<usize>)>,
    rows: Vec<String>,
    is_cut: bool,
}

impl Pager {
    pub fn new(card: Card, turn: Option<TurnRecord>, changes: &[Change], masker: &Masker) -> Self {
        let mut pager = Pager { card, turn, files: Vec::new(), pages: Vec::new() };
        for (file, change) in changes.iter().enumerate() {
            let hunks = change.hunks();
            let text = cards::patch(std::slice::from_ref(change), masker);
            pager.files.push(ChangedFile {
                path: change.path().to_owned(),
                name: cards::name(change),
                counts: cards::counts(change),
                is_edit: change.is_edit(),
                hunks: hunks.len(),
                first_page: pager.pages.len(),
            });
            pager.pages.extend(hunks.is_empty().then(|| HunkPage { file, ..HunkPage::default() }));
            let rows: Vec<&str> = text.lines().collect();
            for (index, hunk) in hunks.into_iter().enumerate() {
                let lines = if hunk.new.is_empty() { hunk.old } else { hunk.new };
                pager.add_hunk(file, (index, lines), rows.get(hunk.rows).unwrap_or_default());
            }
        }
        pager
    }

    pub fn draw(&self, number: usize) -> Option<Card> {
        let mut card = self.card.clone();
        let count = self.list_pages() + self.pages.len();
        let turn_to = |page: usize, label: &str| {
            let button =
                Command::Review(Review::Page { pager: self.card.key.clone(), page }).button(label);
            // Two buttons may lead to one page, and Discord refuses equal actions.
            Button { action: format!("{} {label}", button.action), ..button }
        };
        let mut own = Vec::new();
        if number < self.list_pages() {
            for (index, file) in
                self.files.iter().enumerate().skip(number * MAX_ENTRIES).take(MAX_ENTRIES)
            {
                let number = index + 1;
                card.entries.push(Entry {
                    number,
                    label: file.name.clone(),
                    description: Some(file.counts.clone()),
                    ..Entry::default()
                });
                card.buttons.push(Button {
                    entry: Some(number),
                    ..turn_to(self.list_pages() + file.first_page, &number.to_string())
                });
            }
            own.extend(self.turn.iter().map(|turn| cards::undo_button(turn, Part::AgentChanges)));
        } else {
            let page = self.pages.get(number - self.list_pages())?;
            let file = &self.files[page.file];
            card.question = format!("{} · {}", file.name, file.counts);
            card.body = page.rows.join("\n");
            let place = page.hunk.as_ref().map(|(index, lines)| {
                t!(
                    "diff.hunk",
                    number = index + 1,
                    count = file.hunks,
                    first = lines.start + 1,
                    last = lines.end
                )
            });
            card.notes = place
                .into_iter()
                .chain(page.is_cut.then(|| t!("diff.cut")))
                .map(String::from)
                .collect();
            let note = Command::Review(Review::Note {
                pager: card.key.clone(),
                page: number,
                text: String::new(),
            });
            own.extend([
                turn_to(page.file / MAX_ENTRIES, &t!("button.files")),
                note.button(t!("button.note")),
            ]);
            let hunk = page
                .hunk
                .as_ref()
                .filter(|_| file.is_edit)
                .map(|(index, _)| Part::Hunk(page.file, *index));
            let parts = hunk.into_iter().chain([Part::File(page.file)]);
            own.extend(
                parts.filter_map(|part| Some(cards::undo_button(self.turn.as_ref()?, part))),
            );
        }
        card.notes.push(t!("diff.page", number = number + 1, count = count).into());
        card.buttons.extend(number.checked_sub(1).map(|page| turn_to(page, "◀")));
        card.buttons.extend((number + 1 < count).then(|| turn_to(number + 1, "▶")));
        card.buttons.extend(own);
        Some(card)
    }

    /// The file that a page shows, and the lines of its hunk.
    pub fn place(&self, number: usize) -> Option<(&str, Option<Range<usize>>)> {
        let page = self.pages.get(number.checked_sub(self.list_pages())?)?;
        Some((&self.files[page.file].path, page.hunk.clone().map(|(_, lines)| lines)))
    }

    fn list_pages(&self) -> usize {
        self.files.len().div_ceil(MAX_ENTRIES)
    }

    fn add_hunk(&mut self, file: usize, hunk: (usize, Range<usize>), rows: &[&str]) {
        let new_page = || HunkPage { file, hunk: Some(hunk.clone()), ..HunkPage::default() };
        let mut page = new_page();
        let mut chars = 0;
        for row in rows {
            let cut = row.char_indices().nth(ROW_CHARS).map(|(at, _)| format!("{}…", &row[..at]));
            let length = row.chars().take(ROW_CHARS).count() + 1;
            if page.rows.len() == PAGE_ROWS || chars + length > PAGE_CHARS {
                self.pages.push(std::mem::replace(&mut page, new_page()));
                chars = 0;
            }
            chars += length;
            page.is_cut |= cut.is_some();
            page.rows.push(cut.unwrap_or_else(|| (*row).to_owned()));
        }
        self.pages.push(page);
    }
}
