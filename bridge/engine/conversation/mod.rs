//! A conversation is what has been read from an agent's transcript: the latest messages and steps,
//! the todos and the usage. The screen alone decides that a dialog is open. This adds detail.

mod event;
mod evidence;
mod history;
mod search;
#[cfg(test)]
mod tests;
mod usage;

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

pub use event::{Recorded, SUBAGENT_TOOL, Todo, TodoState, TranscriptEvent};
pub use evidence::{Shown, letters};
pub use history::HistoryPage;
pub use search::{Finding, Search, TITLED_ID_CHARS};
use serde_json::Value;
pub use usage::{PlanLimit, Usage};

use crate::rules::ToolCall;
use crate::secrets::Masker;
use crate::wording::first_line;

/// Past either limit, the oldest items are forgotten.
const MAX_ITEMS: usize = 600;
const MAX_BYTES: usize = 256 * 1024;
/// This many items stay whatever their size, so that a long reply is whole.
const MIN_ITEMS: usize = 8;
const MAX_TODOS: usize = 100;
const SUBJECT_CHARS: usize = 100;
const TITLE_CHARS: usize = 60;

/// The text of messages, steps, todos and the title has been masked.
#[derive(Clone, Debug, Default)]
pub struct Conversation {
    /// The agent's own id for the conversation.
    pub id: String,
    pub file: Option<PathBuf>,
    /// The transcript has earlier items than these.
    pub is_cut: bool,
    pub todos: Vec<Todo>,
    pub usage: Usage,
    title: Option<String>,
    is_titled_by_person: bool,
    first_request: Option<String>,
    items: VecDeque<Arc<Item>>,
    /// How many items have been forgotten. With this, an item's place is a number that lasts.
    forgotten: usize,
    /// The forgotten items, if someone wants the whole conversation.
    earlier: Option<Vec<Arc<Item>>>,
    /// The id and the place of a message that has no text yet. opencode may write that text only
    /// after the call that follows it.
    unwritten: Option<(String, usize)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub id: String,
    /// The second in which the agent has recorded the item.
    pub at: i64,
    /// The name of the subagent that the item belongs to.
    pub subagent: Option<String>,
    pub kind: ItemKind,
    /// The message, or the first line of a step's command or file.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ItemKind {
    Request,
    Message,
    Error,
    Interrupted,
    CommandOutput,
    Compacted,
    /// A step is one tool call.
    Step {
        tool: String,
        state: StepState,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum StepState {
    /// The call runs, or waits for approval. No transcript tells which.
    Open {
        input: Value,
        call: Option<Box<ToolCall>>,
    },
    Done,
    Failed,
    /// The call is no longer open, and its result has not been read.
    Unknown,
}

/// A call that may be the one that a dialog asks about.
pub struct OpenCall<'a> {
    pub id: &'a str,
    pub call: Option<&'a ToolCall>,
    /// The last thing that the caller has said in this turn, before the call.
    pub said: Option<&'a str>,
    /// The turn has started a subagent, whose own calls may be in no transcript that is read.
    pub follows_subagent: bool,
}

/// The replies that an agent has given since some time.
#[derive(Debug, Default, PartialEq)]
pub struct Replies {
    /// The replies to earlier requests, after which the agent has gone on without a rest.
    pub earlier: Vec<String>,
    pub last: Option<String>,
    pub is_error: bool,
    pub is_interrupted: bool,
}

impl Item {
    pub fn is_open(&self) -> bool {
        matches!(self.kind, ItemKind::Step { state: StepState::Open { .. }, .. })
    }

    pub fn starts_subagent(&self) -> bool {
        matches!(&self.kind, ItemKind::Step { tool, .. } if tool == SUBAGENT_TOOL)
    }

    pub fn is_step(&self) -> bool {
        matches!(self.kind, ItemKind::Step { .. })
    }
}

impl Conversation {
    pub fn new(id: String, file: Option<PathBuf>) -> Self {
        Conversation { id, file, ..Conversation::default() }
    }

    /// Makes a conversation that forgets nothing, for a person who reads it from its start.
    pub fn whole(id: String) -> Self {
        Conversation { id, earlier: Some(Vec::new()), ..Conversation::default() }
    }

    /// Gives every item that is kept, oldest first.
    pub fn all_items(&self) -> impl Iterator<Item = &Arc<Item>> {
        self.earlier.iter().flatten().chain(&self.items)
    }

    /// An event that has been applied before changes nothing.
    pub fn apply(&mut self, event: TranscriptEvent, masker: &Masker) {
        let TranscriptEvent { id, at, subagent, recorded } = event;
        let (kind, text) = match recorded {
            Recorded::Request(text) => {
                let text = masker.mask_markdown(&text);
                if self.first_request.is_none() && subagent.is_none() {
                    self.first_request = Some(first_line(&text, TITLE_CHARS));
                }
                (ItemKind::Request, text)
            }
            Recorded::Message(text) if text.trim().is_empty() => {
                self.unwritten.take_if(|(old, _)| *old != id);
                self.unwritten.get_or_insert((id, self.forgotten + self.items.len()));
                return;
            }
            Recorded::Message(text) => (ItemKind::Message, masker.mask_markdown(&text)),
            Recorded::Error(text) => (ItemKind::Error, masker.mask(&text)),
            Recorded::CommandOutput(text) => (ItemKind::CommandOutput, masker.mask(&text)),
            Recorded::Interrupted => {
                self.end_steps(|_| true, StepState::Unknown);
                (ItemKind::Interrupted, String::new())
            }
            Recorded::Compacted => {
                self.usage.context_tokens = None;
                (ItemKind::Compacted, String::new())
            }
            Recorded::Call { tool, subject, input } => (
                ItemKind::Step { tool, state: StepState::Open { input, call: None } },
                first_line(&masker.mask(&subject), SUBJECT_CHARS),
            ),
            Recorded::CallEnded { has_failed } => {
                let state = if has_failed { StepState::Failed } else { StepState::Done };
                // Codex records the end of a call twice, and only once with its outcome.
                let has_failed = |step: &Item| {
                    matches!(step.kind, ItemKind::Step { state: StepState::Failed, .. })
                };
                self.end_steps(|step| step.id == id && !has_failed(step), state);
                return self.forget_diffs();
            }
            // The lost record may have been a call, whose dialog must not be taken for another's.
            Recorded::Unreadable => return self.end_steps(|_| true, StepState::Unknown),
            Recorded::Rewound => {
                let place = self.items.iter().rposition(|item| item.id == id);
                return self.items.truncate(place.unwrap_or(self.items.len()));
            }
            Recorded::Todos(todos) => {
                let masked = |todo: Todo| Todo {
                    text: first_line(&masker.mask(&todo.text), SUBJECT_CHARS),
                    ..todo
                };
                self.todos = todos.into_iter().take(MAX_TODOS).map(masked).collect();
                return;
            }
            Recorded::Usage(usage) if subagent.is_none() => return self.usage.update(usage),
            Recorded::Usage(_) => return,
            Recorded::Title { text, is_by_person } => {
                if !text.trim().is_empty() && is_by_person >= self.is_titled_by_person {
                    self.title = Some(first_line(&masker.mask(&text), TITLE_CHARS));
                    self.is_titled_by_person = is_by_person;
                }
                return;
            }
        };
        let subagent = subagent.map(|name| first_line(&masker.mask(&name), TITLE_CHARS));
        self.add(Item { id, at, subagent, kind, text });
    }

    fn add(&mut self, item: Item) {
        let known =
            self.items.iter_mut().rev().find(|old| old.id == item.id && !item.id.is_empty());
        match known {
            Some(old) if old.is_step() && !old.is_open() => {}
            Some(old) => *old = Arc::new(Item { at: old.at, ..item }),
            None => {
                // A call from before a crash or a refusal may have no result.
                if item.kind == ItemKind::Request && item.subagent.is_none() {
                    let is_own = |step: &Item| step.subagent.is_none() && !step.starts_subagent();
                    self.end_steps(is_own, StepState::Unknown);
                }
                let is_late = |(id, _): &mut (String, usize)| *id == item.id && !id.is_empty();
                let place = self.unwritten.take_if(is_late).map(|(_, place)| place);
                let index = place.map_or(usize::MAX, |place| place.saturating_sub(self.forgotten));
                self.items.insert(index.min(self.items.len()), Arc::new(item));
            }
        }
        let mut bytes: usize = self.items.iter().map(|item| item.text.len()).sum();
        while self.items.len() > MAX_ITEMS || bytes > MAX_BYTES && self.items.len() > MIN_ITEMS {
            let Some(oldest) = self.items.pop_front() else { break };
            bytes -= oldest.text.len();
            self.earlier.iter_mut().for_each(|earlier| earlier.push(oldest.clone()));
            self.forgotten += 1;
            self.is_cut = true;
        }
    }

    /// A call that has ended may have changed the files that other calls are about to edit.
    fn forget_diffs(&mut self) {
        for item in self.items.iter_mut().filter(|item| item.is_open()) {
            if let ItemKind::Step { state: StepState::Open { call, .. }, .. } =
                &mut Arc::make_mut(item).kind
            {
                call.take_if(|call| !call.paths.is_empty());
            }
        }
    }

    fn end_steps(&mut self, is_ended: impl Fn(&Item) -> bool, new: StepState) {
        for item in self.items.iter_mut().filter(|item| item.is_step() && is_ended(item)) {
            if (item.is_open() || new != StepState::Unknown)
                && let ItemKind::Step { state, .. } = &mut Arc::make_mut(item).kind
            {
                *state = new.clone();
            }
        }
    }

    /// Fills in the whole call of each open step that lacks it. This is a step of its own because
    /// an edit's diff needs its file, which is not worth reading for calls that are long over.
    pub fn describe_open_calls(&mut self, describe: impl Fn(&str, &Value) -> Option<ToolCall>) {
        let is_bare = |item: &Item| {
            matches!(item.kind, ItemKind::Step { state: StepState::Open { call: None, .. }, .. })
        };
        for item in self.items.iter_mut().filter(|item| is_bare(item)) {
            if let ItemKind::Step { tool, state: StepState::Open { input, call } } =
                &mut Arc::make_mut(item).kind
            {
                *call = describe(tool, input).map(Box::new);
            }
        }
    }

    /// Gives the agent's title for the conversation, or else the start of its first request.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref().or(self.first_request.as_deref()).filter(|title| !title.is_empty())
    }

    /// Gives the items of the agent itself, without those of its subagents.
    pub fn own_items(&self) -> impl DoubleEndedIterator<Item = &Item> {
        self.items.iter().map(|item| &**item).filter(|item| item.subagent.is_none())
    }

    pub fn items_since(&self, since: i64) -> impl DoubleEndedIterator<Item = &Item> {
        self.items.iter().map(|item| &**item).filter(move |item| item.at >= since)
    }

    pub fn last_request(&self) -> Option<&Item> {
        self.own_items().rfind(|item| item.kind == ItemKind::Request)
    }

    /// Gives whether the agent has said this more than once since the last request.
    pub fn has_repeated(&self, text: &str) -> bool {
        let since_request =
            self.own_items().rev().take_while(|item| item.kind != ItemKind::Request);
        since_request.filter(|item| item.kind == ItemKind::Message && item.text == text).count() > 1
    }

    pub fn last_message(&self) -> Option<&Item> {
        self.own_items().rfind(|item| item.kind == ItemKind::Message)
    }

    pub fn open_calls(&self) -> Vec<OpenCall<'_>> {
        let mut calls = Vec::new();
        for (index, item) in self.items.iter().enumerate() {
            let ItemKind::Step { state: StepState::Open { call, .. }, .. } = &item.kind else {
                continue;
            };
            let earlier =
                self.items.range(..index).rev().filter(|own| own.subagent == item.subagent);
            let mut in_turn = earlier.take_while(|own| own.kind != ItemKind::Request);
            let follows_subagent = in_turn.clone().chain([item]).any(|own| own.starts_subagent());
            let said = in_turn.find(|own| own.kind == ItemKind::Message).map(|own| &*own.text);
            calls.push(OpenCall { id: &item.id, call: call.as_deref(), said, follows_subagent });
        }
        calls
    }

    /// A reply is what the agent has said after its last step for a request.
    pub fn replies_in(&self, seconds: RangeInclusive<i64>) -> Replies {
        let mut replies = Replies::default();
        for item in self.own_items().filter(|item| seconds.contains(&item.at)) {
            let before = replies.last.take().filter(|_| !replies.is_error);
            replies.last = match &item.kind {
                ItemKind::Message | ItemKind::Error => Some(
                    before.map_or(item.text.clone(), |text| format!("{text}\n\n{}", item.text)),
                ),
                ItemKind::Request => {
                    replies.earlier.extend(before);
                    None
                }
                ItemKind::CommandOutput | ItemKind::Compacted => before,
                ItemKind::Step { .. } | ItemKind::Interrupted => None,
            };
            replies.is_error = item.kind == ItemKind::Error;
            replies.is_interrupted = item.kind == ItemKind::Interrupted;
        }
        replies
    }
}
