//! Follows the last line of a pane from one capture to the next. Where the system does not tell whether
//! a program reads, one screen cannot show if that line is still open.

use pane_parser::{Reading, State};

use crate::terminal::Snapshot;

/// What earlier captures have shown about the line.
#[derive(Clone, Copy, PartialEq)]
pub enum LastLine {
    /// Nothing, so the parser's word stands.
    AsShown,
    /// It is a question that has taken its Enter.
    Answered,
    /// It has echoed a key of a card, and may still need its Enter.
    Typed,
}

/// The last row with text, and the cursor.
struct End {
    text: String,
    column: usize,
    /// How many rows under that text the cursor is.
    gap: usize,
}

impl LastLine {
    /// `has_stood` says that `old` shows a question that was no frame half drawn. `has_own_key` says that
    /// a card has sent a key to it.
    pub fn follow(
        self,
        old: &Snapshot,
        new: &Snapshot,
        has_stood: bool,
        has_own_key: bool,
    ) -> Self {
        let is_followed = self != LastLine::AsShown || has_stood || has_own_key;
        if !is_followed
            || matches!(new.reading.state, State::Prompt(_) | State::Working)
            || is_reader_known(new)
        {
            return LastLine::AsShown;
        }
        let Some((before, now)) = End::of(old).zip(End::of(new)) else { return LastLine::AsShown };
        let has_same_text = now.text == before.text;
        let has_stayed = has_same_text && (now.column, now.gap) == (before.column, before.gap);
        let is_same_row = before.gap > 0 || now.text.starts_with(&before.text);
        // Another width breaks the last line at another place.
        let is_broken_anew = old.size() != new.size()
            && (now.text.ends_with(&before.text) || before.text.ends_with(now.text.trim_start()));
        if has_stayed || is_broken_anew {
            self
        } else if has_same_text && now.gap > before.gap {
            LastLine::Answered
        } else if has_own_key && is_same_row && (now.column, now.gap) == (before.column + 1, 0) {
            LastLine::Typed
        } else {
            LastLine::AsShown
        }
    }

    /// Gives whether a screen that shows no prompt gets the fallback card.
    pub fn waits(self, reading: &Reading) -> bool {
        match self {
            LastLine::AsShown => reading.may_be_asking(),
            LastLine::Answered => reading.has_stopped_script,
            LastLine::Typed => true,
        }
    }
}

/// An event loop listens to the terminal whether or not it asks.
fn is_reader_known(snapshot: &Snapshot) -> bool {
    let tty = snapshot.status.facts.tty.as_ref();
    tty.is_some_and(|own| own.reading.is_some() && !own.only_listens)
}

impl End {
    /// Gives `None` for a program that draws its screen, and so hides its cursor or keeps it anywhere.
    fn of(snapshot: &Snapshot) -> Option<End> {
        let facts = &snapshot.status.facts;
        let prints = (facts.cursor_visible, facts.alternate_screen) == (Some(true), Some(false));
        let (column, row) = facts.cursor.filter(|_| prints)?;
        let screen = snapshot.screen();
        let last = (0..screen.height()).rfind(|row| !screen.row(*row).is_empty())?;
        let gap = (row + snapshot.scrollback()).checked_sub(last)?;
        Some(End { text: screen.row(last).to_owned(), column, gap })
    }
}
