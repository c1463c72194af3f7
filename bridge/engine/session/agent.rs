//! An `Agent` holds the messages that wait for the agent in a pane, and follows its turns.

use std::sync::Arc;
use std::time::Duration;

use pane_parser::{Mode, State};
use rust_i18n::t;

use super::command_result::RunningCommand;
use super::driver::DriverState;
use super::progress::ShownProgress;
use super::saved::digest;
use super::turn::{OpenTurn, Rest};
use super::turn_reply::reply_of;
use super::typing::Typing;
use super::watch::Watch;
use crate::context::Context;
use crate::conversation::Conversation;
use crate::event::SessionCommand;
use crate::ids::SessionId;
use crate::model::{
    AgentEvent, Author, Footer, QueuedInput, SavedSession, SendResult, Transcript, TurnResult,
    TurnState,
};
use crate::refusal::Refusal;
use crate::terminal::{Origin, Snapshot};

/// A turn that no snapshot has shown at work may have ended this long before one showed it idle.
const UNSEEN_TURN_SECONDS: i64 = 10;

pub struct Agent {
    pub(super) session: SessionId,
    pub saved: SavedSession,
    /// The saved session as it was last stored.
    stored: SavedSession,
    /// Whether the pane has been captured since the bridge started.
    is_seen: bool,
    pub(super) typing: Option<Typing>,
    /// Since when the agent has stood at its input box.
    pub(super) rest: Option<Rest>,
    /// The reply that a hook has reported, until the screen shows that the turn is over.
    pub(super) hook_result: Option<TurnResult>,
    pub(super) open_turn: Option<OpenTurn>,
    pub(super) footer: Option<Footer>,
    pub transcript: Transcript,
    pub(super) progress: Option<ShownProgress>,
    /// The agent's own command that has been submitted, until the agent is at rest again.
    pub(super) running_command: Option<RunningCommand>,
    /// When a person last began to close the session, on the steady clock.
    pub(super) closed_at: Option<Duration>,
    /// The second in which the agent was last seen at its input box, with nothing to tell.
    pub(super) seen_idle_at: Option<i64>,
    /// The last reply that came from a hook, a driver or the transcript.
    pub reply: Option<Arc<str>>,
    pub(super) driver: Option<DriverState>,
    /// The last reply from any source, and the second in which it was sent.
    pub(super) last_words: Option<(String, i64)>,
    pub(super) watch: Watch,
}

/// What else is going on in the agent's pane.
#[derive(Clone, Copy)]
pub struct PaneUse {
    /// Nothing else is using the pane's keyboard.
    pub is_free: bool,
    pub has_keypad: bool,
    /// A request of the agent waits for a person.
    pub has_request: bool,
    /// A request or a prompt on the screen waits for a person.
    pub is_asking: bool,
}

impl Agent {
    pub fn new(snapshot: &Snapshot, saved: Option<SavedSession>, context: &mut Context) -> Self {
        let mut saved = saved.unwrap_or_else(|| {
            let is_started = snapshot.status.origin == Origin::Agent;
            SavedSession {
                is_agent: is_started,
                is_followed: is_started,
                ..SavedSession::default()
            }
        });
        let stored = saved.clone();
        saved.recover(context);
        Agent {
            session: snapshot.pane.session_id(),
            saved,
            stored,
            is_seen: false,
            typing: None,
            rest: None,
            hook_result: None,
            open_turn: None,
            footer: None,
            transcript: Transcript::Unknown,
            progress: None,
            running_command: None,
            closed_at: None,
            seen_idle_at: None,
            reply: None,
            driver: None,
            last_words: None,
            watch: Watch::default(),
        }
    }

    pub fn is_agent(&self) -> bool {
        self.saved.is_agent
    }

    pub fn has_driver(&self) -> bool {
        self.driver.is_some()
    }

    pub fn conversation(&self) -> Option<&Conversation> {
        self.transcript.conversation().map(|conversation| &**conversation)
    }

    /// Gives the models that a headless agent offers. Others have a picker on their screen.
    pub fn models(&self) -> Vec<(String, String)> {
        self.driver.as_ref().map(|driver| driver.status.models.clone()).unwrap_or_default()
    }

    pub fn is_typing(&self) -> bool {
        self.typing.is_some()
    }

    pub fn queued(&self) -> usize {
        self.saved.queue.len()
    }

    /// Gives the agent's current mode and all of its modes, as far as they are known.
    pub fn modes(&self, snapshot: &Snapshot) -> (Option<Mode>, Option<Vec<Mode>>) {
        match &self.driver {
            Some(driver) => (driver.status.mode, Some(driver.status.modes.clone())),
            None => (
                snapshot.mode(),
                snapshot.reading.input_box.as_ref().map(|input| input.modes.clone()),
            ),
        }
    }

    pub fn handle_event(&mut self, event: AgentEvent, snapshot: &Snapshot, context: &mut Context) {
        match event {
            AgentEvent::TurnStarted { info, .. } => {
                self.saved.agent = info.or(self.saved.agent.take());
                self.note_turn_start(context);
            }
            AgentEvent::TurnGoesOn => self.note_open_turn(context),
            AgentEvent::FilesChanged(footer) => self.footer = Some(footer),
            AgentEvent::TurnEnded(result) => {
                self.saved.context_window = result.context_window.or(self.saved.context_window);
                self.note_turn_end(result, context)
            }
            // Another agent may have taken the pane while the transcript was being read.
            AgentEvent::Transcript { group, .. } if group != self.saved.group => {}
            AgentEvent::Transcript { transcript, .. } => {
                let id = transcript.conversation().map(|conversation| conversation.id.clone());
                if let Some(id) = id.filter(|id| !id.is_empty())
                    && self.saved.conversation.replace(id.clone()) != Some(id)
                {
                    // What was said in it elsewhere, while this pane stood idle, is no new reply.
                    let idle_until = self.seen_idle_at.map(|at| at - UNSEEN_TURN_SECONDS);
                    self.saved.rested_at = self.saved.rested_at.max(idle_until);
                }
                self.transcript = transcript;
            }
            AgentEvent::DriverStatus(status) => self.follow_driver(status, snapshot, context),
            AgentEvent::DriverReplied(result) => self.driver_replied(result, snapshot, context),
            AgentEvent::DriverGone => {
                self.driver_replied(SendResult::Unknown, snapshot, context);
                self.driver = None;
                self.leave(snapshot, context);
            }
            AgentEvent::DialogShown(_) | AgentEvent::CallRan(_) => {}
        }
        self.store(snapshot, context);
    }

    /// Notes which program is in the pane. `last` is the snapshot before this one.
    pub fn observe(&mut self, snapshot: &Snapshot, last: &Snapshot, context: &mut Context) {
        let command = &snapshot.status.facts.current_command;
        let group = snapshot.status.facts.tty.as_ref().and_then(|tty| tty.group);
        // One agent can replace another unseen, as while the bridge is down. Between two snapshots
        // that are close, another command in the foreground is more likely a helper of the same
        // agent.
        let is_first_snapshot = !std::mem::replace(&mut self.is_seen, true);
        if self.saved.group.zip(group).is_some_and(|(old, new)| old != new)
            && (is_first_snapshot || self.saved.command == *command)
        {
            self.leave(snapshot, context);
        }
        let saved = &mut self.saved;
        if self.driver.is_some() {
            saved.is_agent = true;
            saved.command = None;
            saved.group = None;
        } else if snapshot.reading.is_agent {
            // A reply from before the agent was found is not new, and neither are the same words at
            // another width.
            if saved.turn == TurnState::None
                && (saved.command.is_none() || snapshot.size() != last.size())
            {
                saved.last_reply =
                    reply_of(snapshot).map(|reply| digest(&reply.text)).unwrap_or_default();
            }
            saved.is_agent = true;
            saved.command = command.clone();
            saved.group = group;
        } else if saved.command.is_some()
            && (saved.command != *command
                || snapshot.reading.state == State::Idle && !snapshot.reading.is_covered)
        {
            // What was written for this agent is not for the next program in its pane.
            self.leave(snapshot, context);
            return;
        }
        if saved.is_agent {
            saved.name_after(snapshot);
            // A clock that has been set back must not make new replies look old.
            saved.rested_at = Some(saved.rested_at.unwrap_or(i64::MAX).min(context.now.unix));
        }
        if snapshot.status.typed_at > last.status.typed_at {
            saved.is_unread = false;
            saved.own_draft = None;
            saved.is_steered = false;
        }
    }

    /// Takes the next step with the queue and the turn.
    pub fn go_on(&mut self, snapshot: &Arc<Snapshot>, pane: PaneUse, context: &mut Context) {
        if self.has_driver() {
            self.command_driver(snapshot, pane.is_asking, context);
        }
        if self.is_followed_on_screen() {
            self.go_on_typing(snapshot, pane.is_free, context);
            self.close_panel(snapshot, pane.is_free, context);
            let is_at_rest = self.follow_turn(snapshot, pane.is_free, context);
            self.serve_queue(snapshot, is_at_rest, pane, context);
        }
        // After a restart, the driver of a headless agent may never attach again.
        if !self.is_followed_on_screen() || snapshot.is_headless() {
            self.follow_unseen_turn(snapshot, pane.has_request, context);
        }
        self.show_progress(snapshot, pane.is_asking, context);
        self.ring_if_unread(snapshot, context);
        self.follow_watch(snapshot, pane.is_asking, context);
        self.store(snapshot, context);
    }

    pub fn steer(
        &mut self,
        author: Author,
        command: SessionCommand,
        snapshot: &Arc<Snapshot>,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        match command {
            SessionCommand::Keypad => {}
            SessionCommand::Close => {
                self.saved.is_watched = false;
                self.expect_end(context.now)
            }
            SessionCommand::Read => self.saved.is_unread = false,
            SessionCommand::Mute(is_muted) => self.saved.is_muted = is_muted,
            SessionCommand::Watch(is_on) => self.set_watch(is_on, snapshot),
            SessionCommand::Withdraw(key) => self.withdraw(&key, context)?,
            SessionCommand::Release(key) => self.release(&key)?,
            _ if !self.saved.is_agent => return Err(Refusal::notice(t!("refusal.no_agent"))),
            SessionCommand::Queue { key, task, source } => {
                self.enqueue(QueuedInput::new(key, task, source, author), snapshot, context)?
            }
            SessionCommand::Stop(Some(key)) if !self.has_progress_card(&key) => {
                return Err(Refusal::notice(t!("refusal.turn_is_over")));
            }
            SessionCommand::Stop(_) if self.has_driver() => {
                self.stop_driver(author, snapshot, context)?
            }
            SessionCommand::Stop(_) => self.stop_on_screen(author, snapshot, context.now)?,
        }
        self.store(snapshot, context);
        Ok(())
    }

    /// Notes that a prompt is being answered remotely, so the turn that follows is to be reported.
    pub fn expect_reply(&mut self) {
        if self.saved.is_agent {
            self.saved.turn = self.saved.turn.max(TurnState::Perhaps);
        }
    }

    fn leave(&mut self, snapshot: &Snapshot, context: &mut Context) {
        self.interrupt(snapshot, context);
        self.exit(snapshot, context);
        // A message that a service delivers again is not for the next agent either.
        let recent = self.saved.recent.clone();
        let SavedSession { is_muted, is_watched, .. } = self.saved;
        let kept = SavedSession { is_muted, is_watched, recent, ..SavedSession::default() };
        std::mem::replace(&mut self.saved, kept).close_queue_and_thread(context);
        self.rest = None;
        self.hook_result = None;
        self.footer = None;
        self.reply = None;
        self.last_words = None;
        self.transcript = Transcript::Unknown;
        self.running_command = None;
    }

    /// Every change of the agent ends with this, which publishes a new turn and stores the rest.
    pub(super) fn store(&mut self, snapshot: &Snapshot, context: &mut Context) {
        if self.is_in_turn() {
            self.start_turn(context);
        }
        if self.saved != self.stored {
            self.stored.clone_from(&self.saved);
            let saved = context.masked(self.saved.clone());
            context.effects.changes.sessions.insert(snapshot.pane.clone(), Some(saved));
        }
    }
}
