//! This module decides whether two readings show the same prompt. The highlight, ticks and typed
//! text play no part.

use std::borrow::Cow;

use once_cell::sync::Lazy;
use regex::Regex;

use crate::prompt::{Choice, NeedsEnter, Prompt, Role, Scroll, Widget};

/// The pattern of a running timer. Its word boundaries are ASCII, which keeps the regex engine on
/// its fast path.
const TIMER: &str =
    r"(?:[(\[]|, |[·•] |(?-u:\b)in )(?:[0-9]+[hm] ?)*[0-9.]+(?: ?s(?:ec(?:ond)?s?)?(?-u:\b)|초)";

/// Removes timers, since a question may count down the time that is left to answer it.
fn without_timers(question: &str) -> Cow<'_, str> {
    static TIMERS: Lazy<Regex> = Lazy::new(|| Regex::new(TIMER).expect("a valid pattern"));
    TIMERS.replace_all(question, "")
}

/// Removes spinners and running clocks, which change while a screen asks the same thing.
pub fn without_animation(text: &str) -> Cow<'_, str> {
    static ANIMATION: Lazy<Regex> = Lazy::new(|| {
        let spinner = r"^[ │]*[⠁-⣿◐◓◑◒◜-◡✻✽✶✳✢·•◦●⏺] |^  | [⠁-⣿◐◓◑◒◜-◡]$";
        let clock = r"(?-u:\b)[0-9]{1,2}:[0-9]{2}:[0-9]{2}(?-u:\b)";
        // A picture in blocks may move beside the text.
        let picture = "^[ ░▒▓█]{8,}";
        Regex::new(&format!("(?m){picture}|{spinner}|{TIMER}|{clock}")).expect("a valid pattern")
    });
    ANIMATION.replace_all(text, "")
}

/// Returns the characters other than white space, which survive a change of line breaks.
pub(crate) fn squeezed(text: &str) -> impl DoubleEndedIterator<Item = char> {
    text.chars().filter(|c| !c.is_whitespace())
}

impl Prompt {
    /// Returns this prompt with the highlight, ticks and typed text of `fresh`, or `None` if
    /// `fresh` is another prompt. Every option keeps its index, and none is added.
    ///
    /// A list that scrolls is known by its question, its context and the rows seen so far.
    pub fn refreshed(&self, fresh: &Prompt) -> Option<Prompt> {
        let mut merged = self.merged(fresh, Leeway::default())?;
        let known = self.options.len();
        if merged.options.len() > known {
            merged.options.truncate(known);
            merged.highlighted = merged.highlighted.filter(|index| *index < known);
            merged.scroll.above = true;
            merged.scroll.below = true;
        }
        Some(merged)
    }

    /// Returns whether the pane has been resized since this prompt was read.
    pub fn was_read_at_other_width(&self, width: usize) -> bool {
        self.width != width
    }

    /// Works like [`Prompt::refreshed`], but appends the rows that have scrolled into view.
    pub(crate) fn merged(&self, fresh: &Prompt, leeway: Leeway) -> Option<Prompt> {
        // White space can change what a command does, so it counts unless the text was rewrapped.
        let rewrapped = self.width != fresh.width;
        let same = |a: &str, b: &str| a == b || rewrapped && squeezed(a).eq(squeezed(b));
        // A long answer on the last row pushes the top of the context off the screen.
        let scrolled = leeway.pasted.is_some()
            && matches!(self.widget, Widget::Line { .. })
            && self.context.ends_with(&fresh.context);
        let is_typed_below = leeway.pasted.is_some_and(|text| self.has_answer_below(fresh, text));
        // A full-screen program may search or complete while its answer is typed.
        let is_completing = self.may_take_one_key
            && leeway.pasted.is_some_and(|text| self.line_grew_by(fresh, text));
        if !scrolled && !is_typed_below && !is_completing && !same(&self.context, &fresh.context) {
            return None;
        }
        if let Some(pasted) =
            leeway.pasted.filter(|text| is_typed_below || self.line_grew_by(fresh, text))
        {
            let typed = Some(pasted.to_owned());
            let mut grown = Prompt { typed, rows: fresh.rows.clone(), ..self.clone() };
            // A terminal that has changed its mode may have been given to the next reader.
            if let (Widget::Line { enter, .. }, Widget::Line { enter: now, .. }) =
                (&mut grown.widget, &fresh.widget)
                && enter != now
            {
                let is_same_reader = [*enter, *now]
                    .iter()
                    .all(|own| matches!(own, NeedsEnter::IfStillAsking | NeedsEnter::NotReading));
                *enter = if is_same_reader { *now } else { NeedsEnter::Unknown };
            }
            return Some(grown);
        }
        let windowed = self.scroll.windowed || fresh.scroll.windowed;
        if self.kind != fresh.kind
            || std::mem::discriminant(&self.widget) != std::mem::discriminant(&fresh.widget)
            || self.context_hidden != fresh.context_hidden
            || !same(&without_timers(&self.question), &without_timers(&fresh.question))
            || !windowed && self.options.len() != fresh.options.len()
        {
            return None;
        }

        let mut options = self.options.clone();
        let mut highlighted = None;
        let places = self.places_of(fresh, windowed, leeway)?;
        for (index, (row, place)) in fresh.options.iter().zip(places).enumerate() {
            let at = options.iter().position(|known| known.place == place).unwrap_or_else(|| {
                options.push(Choice { place, ..row.clone() });
                options.len() - 1
            });
            let known = &mut options[at];
            let is_field = fresh.is_editing(index) || leeway.typed_row == Some(at);
            if !is_field && !same_row(known, row, same) {
                return None;
            }
            known.checked = row.checked;
            if !is_field && known.description.is_none() && known.label == row.label {
                known.description.clone_from(&row.description);
            }
            if fresh.highlighted == Some(index) {
                highlighted = Some(at);
            }
        }
        let scroll = Scroll {
            above: self.scroll.above && fresh.scroll.above,
            below: self.scroll.below && fresh.scroll.below,
            windowed,
        };
        let submit_focused = fresh.submit_focused.or(self.submit_focused.map(|_| false));
        let mut merged = Prompt { options, highlighted, scroll, submit_focused, ..fresh.clone() };
        // A default is there from the start, so plain brackets that come later have been typed.
        if let Some(start) = merged.hint.take_if(|_| fresh.is_hint_plain && self.hint.is_none()) {
            merged.typed = merged.typed.map(|rest| format!("{start} {rest}").trim_end().to_owned());
        }
        if !rewrapped {
            merged.question.clone_from(&self.question);
        }
        if rewrapped && !windowed {
            for (known, row) in merged.options.iter_mut().zip(&fresh.options) {
                known.label.clone_from(&row.label);
                known.description.clone_from(&row.description);
            }
        }
        Some(merged)
    }

    /// Returns the place in this prompt's list of each row that `fresh` shows.
    fn places_of(&self, fresh: &Prompt, windowed: bool, leeway: Leeway) -> Option<Vec<isize>> {
        if !windowed {
            return Some(self.options.iter().map(|known| known.place).collect());
        }
        if self.options[0].number.is_some() {
            return Some(fresh.options.iter().map(|row| row.place).collect());
        }
        let known_places = |row: &Choice| -> Vec<isize> {
            self.options
                .iter()
                .filter(|known| known.label == row.label)
                .map(|own| own.place)
                .collect()
        };
        let only_place = |row| <[isize; 1]>::try_from(known_places(row)).ok().map(|[own]| own);
        let has_same_labels = || {
            self.options.iter().map(|own| &own.label).eq(fresh.options.iter().map(|own| &own.label))
        };
        let mut rows = fresh.options.iter().zip(0..);
        let mut next = match rows.find_map(|(row, index)| Some(only_place(row)? - index)) {
            Some(first) => first,
            // A walk must not take a run of equal rows for the end of the list.
            None if has_same_labels() && !leeway.walking => self.options[0].place,
            // Our own arrow key took the list round to its other end.
            None if leeway.walking => self.options.iter().map(|known| known.place).max()? + 1,
            None => return None,
        };
        let mut places = Vec::new();
        for row in &fresh.options {
            let place = match known_places(row)[..] {
                [] => next,
                [only] => only,
                // Rows with one label are told apart only by the rows around them.
                ref several => several.contains(&next).then_some(next)?,
            };
            // A row that has come into view may have the label of another one.
            if places.contains(&place) {
                return None;
            }
            places.push(place);
            next = place + 1;
        }
        Some(places)
    }

    /// Returns whether `fresh` is this line with `text` typed at its end, however the longer line
    /// has been read.
    pub(crate) fn line_grew_by(&self, fresh: &Prompt, text: &str) -> bool {
        match (&self.widget, &fresh.widget) {
            (Widget::Line { text: before, .. }, Widget::Line { text: after, .. }) => {
                squeezed(&without_timers(before))
                    .chain(squeezed(&without_timers(text)))
                    .eq(squeezed(&without_timers(after)))
            }
            _ => false,
        }
    }

    /// Returns whether `fresh` is this line with the start of `text` typed at its end, and not all.
    pub(crate) fn line_lacks_end_of(&self, fresh: &Prompt, text: &str) -> bool {
        let (Widget::Line { text: before, .. }, Widget::Line { text: after, .. }) =
            (&self.widget, &fresh.widget)
        else {
            return false;
        };
        let mut whole = squeezed(before).chain(squeezed(text));
        squeezed(after).count() > squeezed(before).count()
            && squeezed(after).all(|own| whole.next() == Some(own))
            && whole.next().is_some()
    }

    /// Returns whether `fresh` is `text` alone, on the row under this line. A question that was printed
    /// with its line break gets its answer there. In line mode, the program has not yet seen it.
    fn has_answer_below(&self, fresh: &Prompt, text: &str) -> bool {
        let [Some(before), Some(after)] = [self, fresh].map(|prompt| match &prompt.widget {
            Widget::Line { text, enter: NeedsEnter::Yes } => Some(text),
            _ => None,
        }) else {
            return false;
        };
        let mut above = squeezed(&fresh.context).rev();
        squeezed(after).eq(squeezed(text))
            && squeezed(before).rev().all(|c| above.next() == Some(c))
    }

    /// Returns whether option `index` is an open text field, whose text has replaced its label.
    pub(crate) fn is_editing(&self, index: usize) -> bool {
        self.typed.is_some() && self.highlighted == Some(index)
    }
}

/// Differences that a delivery has caused itself.
#[derive(Clone, Copy, Default)]
pub(crate) struct Leeway<'a> {
    pub pasted: Option<&'a str>,
    pub typed_row: Option<usize>,
    pub walking: bool,
}

fn same_row(known: &Choice, row: &Choice, same: impl Fn(&str, &str) -> bool) -> bool {
    match (&known.description, &row.description) {
        _ if known.role == Role::Text && row.role == Role::Text => true,
        (Some(a), Some(b)) => {
            same(&known.label, &row.label)
                && (same(a, b) || has_hint_more(a, b) || has_hint_more(b, a))
        }
        // Some lists show a row's hint only at times, or in the same style as its label.
        (Some(hint), None) if row.label == format!("{} {hint}", known.label) => true,
        (None, Some(hint)) if known.label == format!("{} {hint}", row.label) => true,
        _ => same(&known.label, &row.label),
    }
}

/// Returns whether `longer` is `description` with the hint in brackets that only the row in focus has.
fn has_hint_more(longer: &str, description: &str) -> bool {
    longer
        .strip_prefix(description)
        .is_some_and(|hint| hint.starts_with(" (") && hint.ends_with(')'))
}
