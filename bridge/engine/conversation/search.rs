//! Decides which conversation a pane shows, where nothing names it. A wrong choice would send one
//! conversation's text to another's thread, so any doubt means no choice.

use std::time::Duration;

use super::{Conversation, Shown};

/// An agent writes its transcript up to half a second after it has drawn its screen. Until then,
/// another conversation with the same words could be the only one that fits.
const WRITE_DELAY: Duration = Duration::from_millis(600);

/// Codex can be set to put this many characters of its conversation's id into the pane's title.
pub const TITLED_ID_CHARS: usize = 29;

/// The conversation that has fitted best so far, and since when.
#[derive(Default)]
pub struct Search(Option<(String, Duration)>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finding {
    Nothing,
    /// One conversation fits, but has not done so for long enough.
    Likely,
    /// The candidate with this index is the pane's conversation.
    Certain(usize),
}

impl Search {
    pub fn has_favourite(&self) -> bool {
        self.0.is_some()
    }

    /// The candidates are the conversations of this agent in the pane's folder that have changed
    /// since its process started, and that no other pane has.
    pub fn judge(&mut self, candidates: &[&Conversation], shown: &Shown, now: Duration) -> Finding {
        let counts: Vec<usize> = candidates.iter().map(|own| own.count_on(shown)).collect();
        let indices = || 0..candidates.len();
        let is_only = |index: &usize| {
            let is_rival = |other: usize| {
                other != *index
                    && (counts[other] >= counts[*index] || candidates[other].is_on(shown))
            };
            candidates[*index].is_on(shown) && !indices().any(is_rival)
        };
        let found = indices().find(is_only);
        self.0.take_if(|(id, _)| found.is_none_or(|index| candidates[index].id != *id));
        let Some(index) = found else { return Finding::Nothing };
        let (_, since) = self.0.get_or_insert_with(|| (candidates[index].id.clone(), now));
        if now >= *since + WRITE_DELAY { Finding::Certain(index) } else { Finding::Likely }
    }
}
