//! This module holds the input that all readers share, and collects their evidence.

use std::cell::RefCell;

use super::{Evidence, State, legend};
use crate::answer::Key;
use crate::facts::Facts;
use crate::profile::{Pattern, Profile};
use crate::prompt::{Meaning, Prompt};
use crate::screen::{Line, Screen};

/// No pane is this large. With the cursor kept below it, no sum of places can overflow.
const MAX_PLACE: usize = 1 << 24;
/// A secret's label stands within this many last lines, while its repetition is asked for.
const REPEAT_LINES: usize = 4;

/// Everything that a reader looks at, and the evidence that it has noted.
pub(super) struct Scene<'a> {
    pub screen: &'a Screen,
    pub facts: &'a Facts,
    pub profile: &'a Profile,
    /// The line of each row, down to the last that is not blank.
    pub lines: Vec<Line<'a>>,
    pub width: usize,
    /// The cursor's column and row within the capture.
    pub cursor: Option<(usize, usize)>,
    evidence: RefCell<Vec<Evidence>>,
}

impl<'a> Scene<'a> {
    pub fn new(screen: &'a Screen, facts: &'a Facts, profile: &'a Profile) -> Self {
        let height = (0..screen.height()).rfind(|row| !screen.row(*row).is_empty());
        let lines: Vec<Line> =
            (0..height.map_or(0, |row| row + 1)).map(|r| screen.line(r)).collect();
        // Unless a rule spans it, the widest row says little about a narrow screen's width.
        let widest = || lines.iter().map(|l| if l.is_rule() { l.end() } else { l.end().max(80) });
        let width = facts.cols.or_else(|| widest().max()).unwrap_or(80);
        let history = facts.scrollback.unwrap_or(0);
        let cursor =
            facts.cursor.map(|(x, y)| (x.min(MAX_PLACE), y.saturating_add(history).min(MAX_PLACE)));
        Scene { screen, facts, profile, lines, width, cursor, evidence: RefCell::default() }
    }

    /// Returns the last `count` lines that are not blank, from the bottom up.
    pub fn bottom(&self, count: usize) -> impl Iterator<Item = &Line<'a>> {
        self.lines.iter().rev().filter(|line| !line.is_blank()).take(count)
    }

    /// Returns the number of rows down to the bottom of the pane, or 0 if that is not known.
    pub fn height(&self) -> usize {
        self.facts.rows.unwrap_or(0).saturating_add(self.top_row())
    }

    /// Returns the pane's first row. The rows above it are history.
    pub fn top_row(&self) -> usize {
        self.facts.scrollback.unwrap_or(0)
    }

    pub fn top_line(&self) -> Option<&Line<'a>> {
        self.lines.get(self.top_row())
    }

    /// Some programs take the whole screen without switching to the alternate one. They take keys,
    /// have drawn the last row, and keep their cursor above it.
    pub fn is_full_screen(&self) -> bool {
        self.facts.alternate_screen == Some(true)
            || self.facts.line_mode() == Some(false)
                && self.lines.len() == self.height()
                && self.visible_cursor().is_some_and(|(_, row)| row + 3 < self.height())
    }

    pub fn visible_cursor(&self) -> Option<(usize, usize)> {
        self.cursor.filter(|_| self.facts.cursor_visible == Some(true))
    }

    /// Returns the visible cursor, or a hidden one that a full-screen program has put on the caret
    /// that it draws behind the text of its last row, or behind a question over a legend.
    pub fn caret(&self) -> Option<(usize, usize)> {
        let is_drawn = |&(column, row): &(usize, usize)| {
            let lit = || self.screen.cells(row).filter(|cell| cell.style.inverse);
            self.facts.alternate_screen == Some(true)
                && row + 1 == self.height()
                && row < self.lines.len()
                && lit().map(|cell| cell.column).eq([column])
        };
        let is_over_legend = |&(column, row): &(usize, usize)| {
            self.lines.get(row).is_some_and(|own| {
                own.text.ends_with('?') && own.end() == column && legend::is_below(self, own)
            })
        };
        self.visible_cursor().or(self.cursor.filter(|own| is_drawn(own) || is_over_legend(own)))
    }

    /// Returns the visible cursor, unless it is in the last cell. A program that cannot hide its
    /// cursor puts it there.
    pub fn cursor_in_use(&self) -> Option<(usize, usize)> {
        self.visible_cursor()
            .filter(|(column, row)| [column, row].map(|at| at + 1) != [self.width, self.height()])
    }

    pub fn cursor_may_be_on(&self, line: &Line) -> bool {
        self.cursor.is_none_or(|(_, row)| row == line.row)
    }

    pub fn is_hint(&self, line: &Line) -> bool {
        self.profile.dialog.footer.matches(line.text)
    }

    /// Returns whether a list's own words show that it is a dialog, where its frame does not.
    pub fn has_question_or_refusal(&self, prompt: &Prompt) -> bool {
        self.profile.dialog.asks_for_choice.matches(&prompt.question)
            || prompt.options.iter().any(|option| self.profile.options.no.matches(&option.label))
    }

    pub fn has_yes_and_no<'w>(&self, mut answers: impl Iterator<Item = &'w str> + Clone) -> bool {
        let wording = &self.profile.line;
        answers.clone().any(|answer| wording.yes_word.matches(answer))
            && answers.any(|answer| wording.no_word.matches(answer))
    }

    pub fn asks_for_secret(&self, question: &str) -> bool {
        let wording = &self.profile.line;
        let names_secret = |text| matches_beside(&wording.secret, &wording.about_secret, text);
        let follows_secret = || self.bottom(REPEAT_LINES).any(|line| names_secret(line.text));
        names_secret(question)
            || wording.repeats.matches(question) && follows_secret()
            || self.is_behind_relay() && wording.often_hidden.matches(question)
    }

    /// OpenSSL asks again with `Verifying - Enter PEM pass phrase:`, so a secret is never such a label.
    pub fn announces_work(&self, label: &str) -> bool {
        let status = &self.profile.status;
        status.announces_work.matches(label)
            && !status.no_verb.matches(label)
            && !self.asks_for_secret(label)
    }

    /// Returns whether the question asks for an entry of the menu above it.
    pub fn asks_for_entry(&self, question: &str) -> bool {
        let wording = &self.profile.line;
        matches_beside(&wording.chooses, &wording.other_number, question)
    }

    /// Returns whether the answer may have slashes in it, as a path or a date has.
    pub fn takes_slashes(&self, question: &str) -> bool {
        let wording = &self.profile.line;
        matches_beside(&wording.takes_slashes, &wording.names_kind, question)
    }

    /// Returns whether the question asks for something that no list above it has.
    pub fn asks_for_own_answer(&self, question: &str) -> bool {
        let wording = &self.profile.line;
        (wording.wants_text.matches(question) || wording.other_number.matches(question))
            && !self.asks_for_entry(question)
    }

    /// Returns whether the terminal's mode is that of the program on the screen. Behind ssh, every
    /// program seems to take keys.
    pub fn is_local(&self) -> bool {
        let facts = self.facts;
        facts.tty.is_some() && !facts.is_relayed()
            || facts.reading() == Some(true)
            || facts.has_only_scripts()
            || self.has_own_name()
    }

    /// Returns whether the program on the screen has another terminal, as behind ssh, sudo or docker.
    pub fn is_behind_relay(&self) -> bool {
        self.facts.is_relayed() && !self.is_local()
    }

    /// Many programs set their terminal just as ssh does. Only their names tell them from a relay.
    pub fn has_own_name(&self) -> bool {
        let mut programs =
            self.facts.foreground().iter().filter(|name| *name != "script").peekable();
        programs.peek().is_some() && !programs.any(|name| self.profile.status.relays.matches(name))
    }

    pub fn has_multiplexer(&self) -> bool {
        self.facts.foreground().iter().any(|name| self.profile.status.multiplexers.matches(name))
    }

    /// Returns whether the program on the screen surely has the pane's own terminal. GNU screen
    /// passes its terminal on without setting it as a relay does.
    pub fn has_no_relay(&self) -> bool {
        self.facts.has_no_relay() && !self.has_multiplexer()
    }

    /// Returns whether a script has started the program, and so is held up while that waits.
    pub fn is_started_by_script(&self) -> bool {
        self.facts.foreground().first().is_some_and(|starter| starter == "script")
    }

    pub fn has_only_shells(&self) -> bool {
        self.facts.foreground().iter().all(|name| self.profile.status.shells.matches(name))
    }

    pub fn is_script_or_shell(&self, process: &str) -> bool {
        process == "script" || self.profile.status.shells.matches(process)
    }

    pub fn supports(&self, reason: &'static str) {
        self.note(Evidence::For(reason));
    }

    pub fn against(&self, reason: &'static str) {
        self.note(Evidence::Against(reason));
    }

    /// Gives up on a structure, and says why.
    pub fn reject<T>(&self, reason: &'static str) -> Option<T> {
        self.against(reason);
        None
    }

    fn note(&self, evidence: Evidence) {
        let mut noted = self.evidence.borrow_mut();
        if !noted.contains(&evidence) {
            noted.push(evidence);
        }
    }

    pub fn into_evidence(self) -> Vec<Evidence> {
        self.evidence.into_inner()
    }

    /// Completes a prompt with what every structure needs: the options' places and meanings, and
    /// the screen's width.
    pub fn finish(&self, mut prompt: Prompt) -> State {
        let wording = &self.profile.options;
        let first_place = prompt.options.first().and_then(|first| first.number).unwrap_or(0);
        for (option, place) in prompt.options.iter_mut().zip(first_place as isize..) {
            option.place = place;
            option.key =
                option.key.or(wording.escapes.matches(&option.label).then_some(Key::Escape));
            if wording.no.matches(&option.label) {
                option.meaning = Some(Meaning::No);
            } else {
                option.meaning = wording.yes.matches(&option.label).then_some(Meaning::Yes);
                option.lasting |=
                    option.checked.is_none() && wording.lasting.matches(&option.label);
            }
        }
        prompt.scroll.windowed = prompt.has_more_options();
        prompt.width = self.width;
        State::Prompt(Box::new(prompt))
    }
}

/// Returns whether `wanted` matches a part of the text that `other` does not.
fn matches_beside(wanted: &Pattern, other: &Pattern, text: &str) -> bool {
    let taken = other.find(text).map_or(0..0, |own| own.range());
    wanted.matches(&text[..taken.start]) || wanted.matches(&text[taken.end..])
}
