//! A model of an agent, which works, asks, gets drafts from its keyboard, and exits.
//!
//! Like the programs, it does not change its screen by itself just after a key was dropped.

use std::time::Duration;

use pane_parser::{Input, Key};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::steering::SECRET;
use super::tmux::{Frame, tmux_clock};
use super::{ASKERS, HEADLESS, HOOKED, OUTSIDE, World};
use crate::Io;
use crate::conversation::{Conversation, Recorded, TranscriptEvent};
use crate::event::KeyPurpose;
use crate::ids::RequestId;
use crate::model::{AgentEvent, Footer, Transcript, TurnResult};
use crate::rules::ToolCall;
use crate::secrets::Masker;
use crate::terminal::PaneId;

/// The commands that the rules of the simulation allow and deny.
pub const ALLOWED: &str = "cargo test";
pub const DENIED: &str = "curl evil";
pub const COMMANDS: [&str; 6] =
    [ALLOWED, DENIED, "make docs", "make docs", "make lint", "make all"];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Doing {
    #[default]
    Resting,
    Working,
    Gone,
}

/// One asking of an agent. Its serial stands in its text after a `#`, where the judge finds it.
pub struct Call {
    pub serial: usize,
    pub command: &'static str,
    /// The connection on which it waits.
    pub request: Option<RequestId>,
    /// Its hook only asks the rules, and its dialog comes afterwards.
    pub only_rules_can_answer: bool,
    pub drawn_at: Option<Duration>,
}

#[derive(Default)]
pub struct ModelAgent {
    pub pane: PaneId,
    pub doing: Doing,
    pub call: Option<Call>,
    /// The connection of a hook whose dialog the keyboard has answered.
    pub stale_request: Option<RequestId>,
    pub is_attached: bool,
    pub said: Option<TurnResult>,
    conversation: Conversation,
    pub pinned_until: Duration,
    asked: usize,
    /// The text in its input box.
    pub text: String,
    pub typed_at: i64,
}

impl Call {
    pub fn tool_call(&self) -> ToolCall {
        let detail = format!("{}\n   #{}", self.command, self.serial);
        ToolCall {
            tool: "Bash".into(),
            command: Some(self.command.into()),
            detail,
            ..ToolCall::default()
        }
    }
}

impl ModelAgent {
    pub fn new(asker: usize) -> Self {
        ModelAgent {
            pane: PaneId { number: asker as u32, ..PaneId::default() },
            asked: asker,
            ..ModelAgent::default()
        }
    }

    pub fn frame(&self, now: Duration) -> Frame {
        let rule = "─".repeat(40);
        let input_box =
            |footer| format!("{rule}\n❯\u{a0}{}\n{rule}\n  ⏸ manual mode on · {footer}", self.text);
        let (command, text) = match (self.doing, self.dialog(now)) {
            _ if self.pane.number as usize == HEADLESS => {
                ("panetap", "[#] It runs headless.".into())
            }
            (Doing::Gone, _) => ("bash", "$ ".into()),
            (_, Some(call)) => {
                let options = "❯ 1. Yes\n   2. No\n\n Esc to cancel · Tab to amend";
                let detail = call.tool_call().detail;
                ("claude", format!("{rule}\n Bash command\n\n   {detail}\n\n Proceed?\n {options}"))
            }
            (Doing::Working, None) => ("claude", input_box("esc to interrupt")),
            (Doing::Resting, None) => ("claude", input_box("? for shortcuts")),
        };
        Frame {
            id: self.pane.clone(),
            text,
            command: Some(command),
            history: 0,
            typed_at: self.typed_at,
        }
    }

    fn dialog(&self, now: Duration) -> Option<&Call> {
        self.call.as_ref().filter(|call| call.drawn_at.is_some_and(|time| time <= now))
    }
}

impl World {
    pub fn an_agent_acts(&mut self) {
        let asker = *[HOOKED, HOOKED, HOOKED, HOOKED, HEADLESS, HEADLESS, OUTSIDE]
            .choose(&mut self.random)
            .unwrap();
        let (now, dice) = (self.time, self.random.random_range(0..100));
        let agent = self.agent(asker);
        match (agent.doing, agent.call.is_some(), dice) {
            _ if now < agent.pinned_until => {}
            (Doing::Gone, ..) => agent.doing = Doing::Resting,
            (_, _, 0..4) => self.exit(asker),
            (_, true, 4..40) if asker == HOOKED => self.answer_at_keyboard(),
            (_, true, 4..20) => {
                self.withdraw_call(asker);
            }
            (_, true, _) => {}
            (_, false, 4..12) if asker == HOOKED => {
                agent.text = if agent.text.contains("draft") {
                    String::new()
                } else {
                    format!("{}draft", agent.text)
                };
                agent.typed_at = tmux_clock(now);
            }
            (Doing::Resting, false, 12..16) => self.report(asker, AgentEvent::TurnGoesOn),
            (Doing::Resting, false, 16..50) => {}
            (Doing::Working, false, 12..50) => self.end_turn(asker),
            (Doing::Resting, false, _) => {
                self.start_turn(asker);
                self.begin_call(asker);
            }
            (Doing::Working, false, _) => self.begin_call(asker),
        }
    }

    pub fn start_turn(&mut self, asker: usize) {
        self.agent(asker).doing = Doing::Working;
        self.report(asker, AgentEvent::TurnStarted { hook_answers: asker == HOOKED, info: None });
        self.report_status(asker);
    }

    pub fn end_turn(&mut self, asker: usize) {
        self.withdraw_call(asker);
        let text = ["Done.", "Shall I push?"].choose(&mut self.random).unwrap().to_string();
        let said = TurnResult { id: self.next_number().to_string(), text, ..TurnResult::default() };
        self.agent(asker).doing = Doing::Resting;
        self.agent(asker).said = Some(said.clone());
        self.record(asker, &said.id, Recorded::Message(said.text.clone()));
        // No hook reports the end of a turn that was interrupted.
        if self.random.random_bool(0.8) {
            self.report(asker, AgentEvent::FilesChanged(Footer::default()));
            self.report(asker, AgentEvent::TurnEnded(said));
        }
        self.report_status(asker);
    }

    fn begin_call(&mut self, asker: usize) {
        self.withdraw_call(asker);
        let command = *COMMANDS.choose(&mut self.random).unwrap();
        let only_rules_can_answer = asker == HOOKED && self.random.random_bool(0.2);
        let drawn_at =
            (asker == HOOKED && !only_rules_can_answer).then_some(self.time + self.up_to(200));
        let agent = self.agent(asker);
        agent.asked += ASKERS;
        agent.call = Some(Call {
            serial: agent.asked,
            command,
            request: None,
            only_rules_can_answer,
            drawn_at,
        });
        let number = self.next_number();
        self.record(asker, &format!("said {number}"), Recorded::Message(format!("I use {SECRET}")));
        let subject = format!("{command} {SECRET}");
        self.record(
            asker,
            &format!("call {number}"),
            Recorded::Call { tool: "Bash".into(), subject, input: command.into() },
        );
        self.send_request(asker);
    }

    /// The bridge often reads a record only with a later one, and no result is ever recorded.
    fn record(&mut self, asker: usize, id: &str, recorded: Recorded) {
        let event = TranscriptEvent::new(id, self.now().unix, recorded);
        let conversation = &mut self.agent(asker).conversation;
        conversation.apply(event, &Masker::default());
        conversation.describe_open_calls(|_, command| {
            Some(ToolCall { command: command.as_str().map(str::to_owned), ..ToolCall::default() })
        });
        let transcript = Transcript::Read(conversation.clone().into());
        if self.random.random_bool(0.6) {
            self.report(asker, AgentEvent::Transcript { group: None, transcript });
        }
    }

    fn answer_at_keyboard(&mut self) {
        let now = self.time;
        let agent = self.agent(HOOKED);
        if agent.dialog(now).is_none() {
            return;
        }
        agent.typed_at = tmux_clock(now);
        self.end_dialog();
    }

    /// The hook of the dialog may go on waiting, since nothing tells it that the dialog has gone.
    fn end_dialog(&mut self) {
        let agent = self.agent(HOOKED);
        let Some(call) = agent.call.take() else { return };
        agent.stale_request = call.request;
        if self.random.random() {
            self.report(HOOKED, AgentEvent::CallRan(call.tool_call().detail));
        }
    }

    fn exit(&mut self, asker: usize) {
        self.withdraw_call(asker);
        if asker == HEADLESS {
            self.report(asker, AgentEvent::DriverGone);
        }
        let agent = self.agent(asker);
        agent.doing = Doing::Gone;
        agent.text.clear();
        agent.said = None;
        agent.conversation = Conversation::default();
        agent.is_attached = false;
        // A driver takes its pane with it.
        agent.pane.pid += u32::from(asker == HEADLESS);
    }

    pub fn key_reaches_agent(&mut self, input: &Input, purpose: KeyPurpose) {
        let now = self.time;
        let agent = &mut self.agents[0];
        if purpose == KeyPurpose::Answer {
            let serial = agent.dialog(now).map(|call| call.serial);
            let answer = match input {
                Input::Key(Key::Char('1')) => "Yes",
                Input::Key(Key::Char('2')) => "No",
                other => panic!("{other:?} is no key of the dialog"),
            };
            self.judge.key_arrived(HOOKED, serial, Some(answer.into()));
            return self.end_dialog();
        }
        self.judge.require(
            agent.doing != Doing::Gone && agent.dialog(now).is_none(),
            "a message went into a dialog or a shell",
        );
        if *input == Input::Key(Key::Escape) {
            agent.doing = Doing::Resting;
            return self.withdraw_call(HOOKED);
        }
        self.judge.require(!agent.text.contains("draft"), "a message was typed on top of a draft");
        let old = std::mem::take(&mut agent.text);
        match input {
            Input::Paste(text) => {
                self.judge.require(old.is_empty(), "a message was added to other text");
                agent.text.clone_from(text);
            }
            Input::Key(Key::Control('c')) => {
                self.judge.require(!old.is_empty(), "Ctrl-C in an empty box has ended the agent")
            }
            Input::Key(Key::Enter) => {
                if agent.doing == Doing::Working {
                    self.judge.message_arrives_in_turn(&old);
                }
                self.judge.message_arrived(HOOKED, &old);
                self.start_turn(HOOKED);
            }
            other => panic!("{other:?} is no key of the input box"),
        }
    }
}
