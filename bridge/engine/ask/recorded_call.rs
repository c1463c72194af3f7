//! Adds to an ask what the agent's transcript says about it: the words before the call, and the
//! whole call.
//!
//! A wrong join would show one command and approve another. So the dialog must confirm the call,
//! and no other call may fit it.

use std::collections::VecDeque;

use super::{AnswerRoute, Ask};
use crate::context::Context;
use crate::conversation::{Conversation, OpenCall, SUBAGENT_TOOL, Shown};
use crate::rules::ToolCall;

/// A card shows this much of the end of what the agent has said.
const SAID_CHARS: usize = 600;
const REMEMBERED_CALLS: usize = 20;

#[derive(Clone, PartialEq)]
pub struct RecordedCall {
    id: String,
    pub call: ToolCall,
}

/// The calls whose dialogs are over. A transcript records a result a moment late, and meanwhile the
/// next dialog must not be taken for the last one's.
#[derive(Default)]
pub struct AskedCalls(VecDeque<String>);

impl AskedCalls {
    pub fn add(&mut self, ask: &Ask) {
        self.0.extend(ask.recorded.as_ref().map(|recorded| recorded.id.clone()));
        self.0.drain(..self.0.len().saturating_sub(REMEMBERED_CALLS));
    }

    /// Gives the calls that a dialog may be about now. A subagent stays open for as long as it
    /// works, and its own calls are the ones that ask.
    pub fn others<'a>(&self, conversation: Option<&'a Conversation>) -> Vec<OpenCall<'a>> {
        let mut calls = conversation.map(Conversation::open_calls).unwrap_or_default();
        calls.retain(|open| {
            !self.0.iter().any(|id| id == open.id)
                && open.call.is_none_or(|call| call.tool != SUBAGENT_TOOL)
        });
        calls
    }
}

impl Ask {
    /// Gives whether the card must be drawn again.
    pub fn join_transcript(&mut self, calls: &[OpenCall], context: &mut Context) -> bool {
        let Some(prompt) = self.question.prompt().filter(|_| self.is_open()) else { return false };
        if calls.is_empty() && self.recorded.is_none() {
            return false;
        }
        let shown = Shown::text(&self.question.text());
        let fits = |open: &&OpenCall| {
            open.call.is_some_and(|call| shown.is_dialog_for(call, !prompt.context_hidden))
        };
        let fitting: Vec<&OpenCall> = calls.iter().filter(fits).collect();
        // A dialog cannot confirm a call that has no command and no file, such as a question.
        let may_fit = |open: &&OpenCall| {
            !open.follows_subagent
                && open.call.is_none_or(|call| call.command.is_none() && call.paths.is_empty())
        };
        let speakers = match fitting.is_empty() {
            true => calls.iter().filter(may_fit).collect(),
            false => fitting.clone(),
        };
        // Calls that were made together have the same words before them.
        let said = speakers.first().and_then(|first| first.said);
        let said = said.filter(|_| speakers.iter().all(|open| open.said == said)).map(on_one_line);
        let recorded = match (&fitting[..], &self.route) {
            ([OpenCall { id, call: Some(call), .. }], AnswerRoute::Keys { .. }) => {
                Some(RecordedCall { id: (*id).to_owned(), call: (*call).clone() })
            }
            _ => None,
        };
        if (&said, &recorded) == (&self.said, &self.recorded) {
            return false;
        }
        // A dialog that is shown whole is the same question with or without its record.
        let changes_question =
            prompt.context_hidden && recorded != self.recorded && !self.has_report();
        let is_irreversible =
            recorded.as_ref().is_some_and(|own| context.policy.irreversible.is_call(&own.call));
        let is_graver = is_irreversible && !self.is_irreversible;
        if (changes_question || is_graver) && self.stored.is_some() {
            self.renew(context);
        }
        self.is_irreversible |= is_irreversible;
        self.said = said;
        self.recorded = recorded;
        true
    }

    fn has_report(&self) -> bool {
        self.report.is_some()
    }

    /// Gives the call from the transcript, unless a hook has reported one, which counts for more.
    pub(super) fn recorded_call(&self) -> Option<&ToolCall> {
        self.recorded.as_ref().filter(|_| !self.has_report()).map(|recorded| &recorded.call)
    }
}

/// With a line break, the agent's words could imitate the command that the card asks about.
fn on_one_line(said: &str) -> String {
    let line = said.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth_back(SAID_CHARS) {
        Some((at, _)) => format!("…{}", &line[at..]),
        None => line,
    }
}
