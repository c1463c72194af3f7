//! Joins what a hook has reported to the dialog on the screen, where only keys can answer it.
//!
//! A wrong join would show one command and approve another, so the screen must confirm a report.

use std::time::Duration;

use super::question::Question;
use super::{Ask, Stage};
use crate::context::Context;
use crate::conversation::{Shown, letters};
use crate::rules::ToolCall;

/// A dialog follows its report within this time, or never.
const REPORT_LIFETIME: Duration = Duration::from_secs(10);
const MAX_WAITING: usize = 8;

pub struct HookReport {
    pub call: ToolCall,
    /// The screen shows enough of the call to be certain that this is its dialog.
    pub is_sure: bool,
    /// Another report has fitted the same rows.
    has_rival: bool,
}

impl HookReport {
    /// The dialog has gained `row`, which can settle whether this is its report, either way.
    pub fn judge_again(&mut self, row: &str, shown: &str) {
        // A diff's rows start with their line numbers.
        let row = letters(row);
        let row = row.trim_start_matches(|c: char| c.is_ascii_digit());
        let has_row = letters(self.call.shown()).contains(row);
        self.is_sure = has_row && !self.has_rival && Shown::text(shown).confirms(&self.call);
    }
}

/// The reports whose dialogs have not been seen yet.
#[derive(Default)]
pub struct HookReports(Vec<(Duration, ToolCall)>);

impl HookReports {
    pub fn add(&mut self, call: ToolCall, now: Duration) {
        self.0.insert(0, (now, call));
        self.0.truncate(MAX_WAITING);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Attaches the fitting report to the ask, and gives whether the ask's report has changed.
    /// `seen` is when the dialog was seen, which can be long before its card.
    pub fn join(&mut self, ask: &mut Ask, seen: Duration, context: &Context) -> bool {
        self.0.retain(|(at, _)| seen < *at + REPORT_LIFETIME);
        if self.0.is_empty() || ask.question.is_keypad() || !matches!(ask.stage, Stage::Open) {
            return false;
        }
        let shown = Shown::text(&ask.question.text());
        let is_whole = ask.question.prompt().is_some_and(|prompt| !prompt.context_hidden);
        let confirmed: Vec<usize> =
            (0..self.0.len()).filter(|index| shown.confirms(&self.0[*index].1)).collect();
        if let Some(report) = &mut ask.report {
            // The next dialog may have taken its place, and differ only in what is hidden.
            report.has_rival |=
                confirmed.iter().any(|index| self.0[*index].1.detail != report.call.detail);
            return report.has_rival && std::mem::take(&mut report.is_sure);
        }
        let (index, is_sure) = match (&confirmed[..], self.0.len()) {
            ([index], _) => (*index, true),
            ([], 1) if !is_whole => (0, false),
            _ => return false,
        };
        let (_, call) = self.0.remove(index);
        ask.is_irreversible |= context.policy.irreversible.is_call(&call);
        ask.report = Some(HookReport { call, is_sure, has_rival: false });
        true
    }
}

impl Question {
    /// Gives whether this is the dialog of that very call: it shows the whole command, or the same
    /// files.
    pub fn is_dialog_of(&self, call: &ToolCall) -> bool {
        let text = self.text();
        let Some(command) = call.command.as_deref().filter(|_| call.paths.is_empty()) else {
            return Shown::text(&text).confirms(call);
        };
        let rows: Vec<String> = text.lines().map(letters).collect();
        let command = letters(command);
        (0..rows.len()).any(|first| {
            let mut rest = Some(&command[..]);
            rows[first..].iter().any(|row| {
                rest = rest.and_then(|rest| rest.strip_prefix(&row[..]));
                rest.is_some_and(str::is_empty)
            })
        })
    }
}
