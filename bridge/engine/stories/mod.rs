//! Short stories on a simulated clock. Each plays one race, or one rule about time, step by step.

mod choices;
mod desk;
mod following;
mod hook_reports;
mod recorded_calls;
mod requests;
mod screens;
mod targets;
mod turns;
mod working_day;

use std::sync::Arc;
use std::time::Duration;

use bots::Card;
use futures_util::FutureExt;
use pane_parser::{Facts, Profiles, Screen, last_turn, read};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::command::Command;
use crate::context::Policy;
use crate::conversation::{Conversation, Recorded, TranscriptEvent};
use crate::dispatch::{Dispatcher, Instruction, Io};
use crate::effects::{SessionEvent, Update};
use crate::event::{AnswerAttempt, Event};
use crate::ids::RequestId;
use crate::model::{
    Actor, AgentEvent, AgentResponse, AskRecord, AuditEntry, Changes, Outcome, SendResult,
    Transcript,
};
use crate::refusal::Refusal;
use crate::rules::{Action, Rule, ToolCall};
use crate::secrets::Masker;
use crate::state::Engine;
use crate::terminal::{PaneId, PaneStatus, Snapshot};
use crate::time::Now;

const DIALOG: &str = "? Deploy?\n❯ Yes\n  No\n\nenter to select";
const STEPS: [&str; 4] = ["make fetch", "make configure", "make documentation", "make install-all"];

const GRACE: Duration = Duration::from_secs(10);
const REQUEST: RequestId = RequestId(1);

/// An engine, and all that it has done so far.
#[derive(Default)]
struct Story {
    dispatcher: Option<Dispatcher>,
    now: Now,
    /// When someone last pressed a key in the pane.
    typed_at: i64,
    is_disk_full: bool,
    /// The present state of each card.
    cards: Vec<Card>,
    /// Each state of each notice.
    notices: Vec<Card>,
    desk_lines: Vec<String>,
    conversation: Conversation,
    keys: usize,
    records: Vec<AskRecord>,
    responses: Vec<AgentResponse>,
    commands: Vec<Command>,
    events: Vec<SessionEvent>,
    audit: Vec<AuditEntry>,
    grants: usize,
}

impl Io for Story {
    fn now(&self) -> Now {
        self.now
    }

    async fn store(&mut self, changes: &Changes) -> bool {
        if !self.is_disk_full {
            self.audit.extend(changes.audit.iter().map(|entry| (**entry).clone()));
            self.grants += changes.grants.len();
        }
        !self.is_disk_full
    }

    async fn perform(&mut self, instruction: Instruction) -> Option<Event> {
        match &instruction {
            Instruction::ShowAsk(record) => {
                self.cards.retain(|old| old.key != record.card.key);
                self.cards.push(record.card.clone());
                self.records.push((***record).clone());
            }
            Instruction::ShowNotice(notice) => self.notices.push((*notice.card).clone()),
            Instruction::ShowAtDesk(line) => self.desk_lines.push((**line).clone()),
            Instruction::Press(_) => self.keys += 1,
            Instruction::Respond(_, AgentResponse::Pass) => {}
            Instruction::Respond(_, response) => self.responses.push(response.clone()),
            Instruction::Run(chosen) => {
                self.commands.push(chosen.command.clone());
                return instruction.result(SendResult::Sent);
            }
            Instruction::Publish(Update::Session(_, event)) if *event != SessionEvent::Changed => {
                self.events.push(event.clone())
            }
            _ => {}
        }
        None
    }
}

impl Story {
    fn new() -> Self {
        let mut story =
            Story { now: Now { steady: Duration::ZERO, unix: 1000 }, ..Story::default() };
        story.restart(Vec::new());
        story
    }

    /// Starts a new engine with these stored asks. Its rules allow `ls` and deny `curl`.
    fn restart(&mut self, stored: Vec<AskRecord>) {
        let rule = |action, command: &str| Rule {
            action,
            command: Some(command.into()),
            ..Rule::default()
        };
        let rules = vec![rule(Action::Allow, "ls"), rule(Action::Deny, "curl")];
        let policy = Policy { grace: GRACE, rules, shows_progress: true, ..Policy::default() };
        let random = StdRng::seed_from_u64(self.records.len() as u64);
        self.dispatcher = Some(Dispatcher::new(Engine::new(policy, random)));
        for record in stored {
            self.send(Event::AskRestored(Box::new(record)));
        }
    }

    fn send(&mut self, event: Event) -> Option<Refusal> {
        let mut dispatcher = self.dispatcher.take().unwrap();
        let result = dispatcher.dispatch(event, self).now_or_never().unwrap();
        self.dispatcher = Some(dispatcher);
        result.err()
    }

    fn wait(&mut self, milliseconds: u64) {
        self.now.steady += Duration::from_millis(milliseconds);
        self.now.unix = 1000 + self.now.steady.as_secs() as i64;
    }

    /// The pane shows `text`, this many milliseconds after the last event.
    fn see(&mut self, after: u64, text: &str) -> Arc<Snapshot> {
        self.wait(after);
        let snapshot = Arc::new(self.snapshot(text));
        self.send(Event::Seen(snapshot.clone()));
        snapshot
    }

    /// Like `see`, for a program behind ssh that has left the cursor at the end of `text`.
    fn see_relayed(&mut self, after: u64, text: &str) {
        self.wait(after);
        let cursor = [text.rsplit('\n').next().unwrap().len(), text.matches('\n').count()];
        let facts = serde_json::json!({
            "cols": 80, "rows": 24, "cursor": cursor, "cursor_visible": true, "alternate_screen": false,
            "tty": { "line_mode": false, "echo": false, "relayed": true, "foreground": ["ssh"] },
        });
        let snapshot = self.snapshot_with(text, serde_json::from_value(facts).unwrap());
        self.send(Event::Seen(Arc::new(snapshot)));
    }

    fn snapshot(&self, text: &str) -> Snapshot {
        self.snapshot_with(text, Facts::default())
    }

    fn snapshot_with(&self, text: &str, facts: Facts) -> Snapshot {
        let screen = Screen::decode(text.as_bytes()).unwrap();
        Snapshot {
            pane: PaneId::default(),
            taken: self.now.steady,
            clock: self.now.unix,
            capture: text.into(),
            reading: read(&screen, &facts, Profiles::built_in()),
            turn: last_turn(&screen, &facts, Profiles::built_in()),
            status: PaneStatus { facts, typed_at: self.typed_at, ..PaneStatus::default() },
        }
    }

    /// Shows `text` for long enough to get a card, and gives the newest card.
    fn settle(&mut self, text: &str) -> Card {
        self.see(10, text);
        self.see(2000, text);
        self.cards.last().unwrap().clone()
    }

    fn hear(&mut self, event: AgentEvent) {
        self.send(Event::Agent { session: PaneId::default().session_id(), event });
    }

    /// A hook reports that a dialog asks about this command.
    fn report(&mut self, command: &str) {
        self.hear(AgentEvent::DialogShown(shell_call(command)));
    }

    /// The agent's transcript gains this record, and is read.
    fn record(&mut self, id: &str, recorded: Recorded) {
        let event = TranscriptEvent::new(id, self.now.unix, recorded);
        self.conversation.apply(event, &Masker::default());
        self.conversation.describe_open_calls(|_, command| command.as_str().map(shell_call));
        let transcript = Transcript::Read(Arc::new(self.conversation.clone()));
        self.hear(AgentEvent::Transcript { group: None, transcript });
    }

    fn record_call(&mut self, id: &str, command: &str) {
        self.record(
            id,
            Recorded::Call { tool: "Bash".into(), subject: command.into(), input: command.into() },
        );
    }

    fn tap(&mut self, card: &Card) -> Option<Refusal> {
        self.press(card, &card.buttons[0].action)
    }

    fn press(&mut self, card: &Card, action: &str) -> Option<Refusal> {
        let attempt = AnswerAttempt::Tap {
            id: card.id.clone(),
            action: action.to_owned(),
            text: None,
            selected: Vec::new(),
        };
        self.send(Event::Answer { actor: Actor::default(), attempt })
    }

    fn outcomes(&self) -> Vec<Outcome> {
        self.records.iter().filter_map(|record| record.outcome).collect()
    }
}

fn shell_call(command: &str) -> ToolCall {
    ToolCall { command: Some(command.into()), detail: command.into(), ..ToolCall::default() }
}

fn agents_dialog(rows: &[&str]) -> String {
    let rows: String = rows.iter().map(|row| format!("   {row}\n")).collect();
    format!(
        "{}\n Bash command\n\n{rows}\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n tab to amend",
        "─".repeat(40)
    )
}

/// An agent's input box, while it works or at rest.
fn input_box(is_working: bool) -> String {
    let footer = if is_working { "esc to interrupt" } else { "? for shortcuts" };
    format!("{0}\n❯\u{a0}\n{0}\n  ⏸ manual mode on · {footer}", "─".repeat(40))
}

/// A dialog for [`STEPS`], with the first of them behind a count.
fn folded(hidden: usize) -> String {
    laid_out(hidden, &STEPS[hidden..])
}

fn laid_out(hidden: usize, rows: &[&str]) -> String {
    let rows = rows.join("\n");
    let text = format!("... {hidden} hidden ...\n{rows}\nRun this?\n❯ 1. Yes\n  2. No");
    let framed: String = text.lines().map(|row| format!("│ {row:30} │\n")).collect();
    format!("╭{0}╮\n{framed}╰{0}╯", "─".repeat(32))
}
