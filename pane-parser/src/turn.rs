//! This module reads what an agent has said since it was last asked something.

use crate::facts::Facts;
use crate::profile::{Pattern, Profiles};
use crate::screen::{Colour, Screen, width};

/// Text that starts further in than this, just above the input box, is a hint at the right edge.
const HINT_COLUMN: usize = 20;

/// The most columns that an agent leaves free beside its text.
const MARGINS: usize = 8;

/// What stands below so many blank rows is a notice at the bottom of the screen.
const GAP: &str = "\n\n\n\n\n";

/// The end of an agent's turn, as far as the screen shows it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Turn {
    /// The agent's last message, or its error. The text is empty if it has said nothing yet.
    pub text: String,
    /// Whether that is an API error or a usage limit.
    pub is_error: bool,
    /// Whether a refusal or a key has cut the turn short.
    pub is_interrupted: bool,
    /// Whether the request that began the turn is on the screen too.
    pub is_whole: bool,
    /// Whether the start of the text may have scrolled off.
    pub is_cut: bool,
    /// Whether the screen or its title has the agent's own mark for the end of a turn. `None` if
    /// its profile names no such mark.
    pub has_ended: Option<bool>,
    /// Whether subagents still work in the background. The agent goes on when they have finished.
    pub has_subagents: bool,
}

/// Reads the agent's last turn. Returns `None` unless a known agent's input box is on the screen.
/// The agent may still be working.
pub fn last_turn(screen: &Screen, facts: &Facts, profiles: &Profiles) -> Option<Turn> {
    let (profile, _) = profiles.recognise(screen, facts)?;
    let marks = &profile.turn;
    let text = screen.text();
    let above = &text[..profile.status.input_box.find(text)?.start()];
    let mut rows = rows_within_margin(above, screen, &marks.margin);
    let is_hint = |row: &str| row.len() - row.trim_start().len() > HINT_COLUMN;
    while rows
        .pop_if(|row| row.is_empty() || is_hint(row) || marks.above_box.matches(row))
        .is_some()
    {}
    // What stands above the banner is from before the conversation was cleared.
    let banner = rows.iter().rposition(|row| marks.banner.matches(row));
    let mut transcript = rows[banner.unwrap_or(0)..].join("\n");
    if let Some(start) = marks.notice.find(&transcript).map(|notice| notice.start()) {
        transcript.truncate(transcript[..start].trim_end().len());
    }

    // A request runs on to the next blank row.
    let request_end =
        |at: usize| transcript[at..].find("\n\n").map_or(transcript.len(), |gap| at + gap);
    let request = marks.request.find_last(&transcript).map(|found| request_end(found.start()));
    let is_shaded =
        |row: &usize| screen.cells(*row).any(|cell| cell.style.background != Colour::Default);
    let shaded = marks.shades_requests.then(|| (0..rows.len()).rfind(is_shaded)).flatten();
    let request = request.or(shaded.map(|row| rows[..=row].join("\n").len().min(transcript.len())));
    let reply = marks.reply.find_last(&transcript).filter(|found| Some(found.start()) > request);
    let start = reply.map(|found| found.end()).or(request);
    // The banner's own rows are nothing that the agent has said.
    let start = start.unwrap_or(banner.map_or(0, |_| request_end(0)));
    let error = marks.error.find_last(&transcript).filter(|found| found.end() > start);
    let said = transcript[error.map_or(start, |found| found.start())..].trim_start_matches('\n');
    // What stands under the mark for the end of the turn is a tip or a list of tasks.
    let said = &said[..marks.ended.find(said).map_or(said.len(), |mark| mark.start())];
    let said = said.split(GAP).next().unwrap_or("").lines().filter(|row| !marks.noise.matches(row));
    let has_end_mark = marks.ended.matches(&transcript)
        || marks.ended_title.matches(facts.title.as_deref().unwrap_or(""));
    Some(Turn {
        text: unindent(said.collect(), reply.is_some() || error.is_some()),
        is_error: error.is_some(),
        is_interrupted: marks.interrupted.matches(&transcript[start..]),
        is_whole: request.is_some(),
        is_cut: request.is_none() && reply.is_none() && error.is_none(),
        has_ended: (marks.ended.is_set() || marks.ended_title.is_set()).then_some(has_end_mark),
        has_subagents: !has_end_mark && marks.subagents.matches(text),
    })
}

/// Returns the rows of `text`, which is the top of the screen, without a scrollbar or a sidebar.
fn rows_within_margin<'a>(text: &'a str, screen: &Screen, margin: &Pattern) -> Vec<&'a str> {
    let column_of = |at: usize| width(text[..at].rsplit('\n').next().unwrap_or(""));
    // In a narrow pane, a sidebar's content moves to the top left.
    let column =
        margin.find(text).map(|mark| column_of(mark.start())).filter(|at| *at > HINT_COLUMN);
    let cut = |(index, row): (usize, &'a str)| {
        let (line, row) = (screen.line(index), row.trim_end_matches(' '));
        let lost = column.map_or(0, |column| line.split_at_col(column).1.text.len());
        row[..row.len().saturating_sub(lost)].trim_end()
    };
    text.lines().enumerate().map(cut).collect()
}

/// Removes the rows' common indentation. The first row has lost its own if it followed a mark.
pub(crate) fn unindent(rows: Vec<&str>, follows_mark: bool) -> String {
    let indent = |row: &str| row.len() - row.trim_start_matches(' ').len();
    let full = rows.iter().skip(follows_mark.into()).filter(|row| !row.is_empty());
    let common = full.map(|row| indent(row)).min().unwrap_or(0);
    let rows: Vec<&str> = rows.iter().map(|row| &row[indent(row).min(common)..]).collect();
    rows.join("\n").trim().to_owned()
}

impl Turn {
    /// The text without the line breaks that a pane of this many columns has put into its prose.
    pub fn unwrapped(&self, columns: usize) -> String {
        let is_prose = |word: &str| {
            let is_number = word.trim_end_matches(['.', ')']).parse::<u32>().is_ok();
            !is_number && word.starts_with(|c: char| c.is_alphanumeric() || "(\"'`".contains(c))
        };
        let mut text = String::new();
        let mut above = "";
        for row in self.text.lines() {
            let first = row.split_whitespace().next().unwrap_or("");
            // A row was wrapped if the next word would not have fitted on it.
            if width(above) + width(first) + MARGINS >= columns
                && !above.is_empty()
                && is_prose(first)
            {
                text.extend([" ", row.trim_start()]);
            } else {
                text.extend(["\n", row]);
            }
            above = row;
        }
        text.trim_start().to_owned()
    }
}
