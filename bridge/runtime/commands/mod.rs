//! Carries out what people ask of the bridge in a chat, other than answering a prompt.
//!
//! Commands run side by side. The task of each service keeps a person's messages in their order.

mod controls;
mod conversation;
mod focus;
mod jobs;
mod launch;
mod listings;
mod notes;
mod open_diffs;
mod pager;
mod reopen;
mod review;
mod sessions;
mod start;
pub mod tools;
mod voice;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use bots::{Card, Purpose, Response};
use engine::command::{self, Command};
use engine::model::{
    Actor, AuditEntry, Channel, ChatMessage, Choices, Decision, Place, SessionInfo, Verdict,
};
use engine::scope::Can;
use engine::{AnswerAttempt, Event, HERE_SECONDS, Refusal, SessionId, Whereabouts, new_key};
use futures_util::future::BoxFuture;
use open_diffs::OpenDiffs;
use rust_i18n::t;

use super::board::Board;
use super::checkpoints::Checkpointer;
use super::engine_handle::Accepted;
use super::scheduler::Scheduler;
use super::{Handles, desk};
use crate::clock;
use crate::files::Received;

/// How long a command waits for the engine to see that a pane has come or gone.
const PANE_CHANGE_WAIT: Duration = Duration::from_secs(8);

/// The person who has given a command, and the place where they gave it.
pub struct Caller {
    pub actor: Actor,
    pub place: Place,
    /// The session in whose thread they wrote, or to whose message they replied.
    pub session: Option<SessionId>,
    /// A key for the command, which is the same if its message is delivered twice.
    pub key: String,
    pub files: Vec<Received>,
    pub message: Option<ChatMessage>,
}

pub struct Commands {
    handles: Handles,
    checkpointer: Arc<Checkpointer>,
    scheduler: Arc<Scheduler>,
    board: Arc<Board>,
    diffs: Mutex<OpenDiffs>,
    /// Each `/new` holds this for reading until the engine has seen its session.
    launches: tokio::sync::RwLock<()>,
    /// The conversations that have been resumed lately, each with its session. Until its agent has
    /// taken it up, nothing else shows that such a conversation is open.
    reopened: tokio::sync::Mutex<Vec<(String, SessionId)>>,
    /// Voice notes take turns, since a transcription may use every core.
    transcribing: tokio::sync::Mutex<()>,
}

/// The reply of a command to its caller.
enum Reply {
    Nothing,
    /// A short notice, which a service may show only for a moment.
    Line(String),
    Card(Box<Card>),
    /// A question that the caller must answer before the command can go on.
    Choices(Box<Choices>),
}

impl Reply {
    fn line(text: impl Into<String>) -> Self {
        Reply::Line(text.into())
    }

    fn card(card: Card) -> Self {
        Reply::Card(Box::new(card))
    }

    fn choices(card: Card, choices: impl IntoIterator<Item = (String, Command)>) -> Self {
        Reply::Choices(Box::new(Choices { card, choices: choices.into_iter().collect() }))
    }
}

impl Commands {
    pub fn new(
        handles: Handles,
        checkpointer: Arc<Checkpointer>,
        scheduler: Arc<Scheduler>,
        board: Arc<Board>,
    ) -> Self {
        Commands {
            handles,
            checkpointer,
            scheduler,
            board,
            diffs: Mutex::default(),
            launches: Default::default(),
            reopened: Default::default(),
            transcribing: Default::default(),
        }
    }

    /// Passes an answer to the engine, after a checkpoint if it is for a tool call.
    pub async fn answer(&self, actor: Actor, attempt: AnswerAttempt) -> Result<Accepted, Refusal> {
        self.checkpointer.before_answer(&attempt).await;
        self.handles.engine.send(Event::Answer { actor, attempt }).await
    }

    /// Runs a command. A card in reply is sent to the caller, and the response names it.
    ///
    /// The future is boxed, or each front end would get its own copy of every command's code.
    pub fn run<'a>(
        &'a self,
        command: Command,
        caller: &'a Caller,
    ) -> BoxFuture<'a, Option<Response>> {
        Box::pin(async move {
            match self.carry_out(command, caller).await {
                Ok(reply) => self.deliver(reply, caller).await,
                Err(error) => Some(Response::Notice(format!("{error:#}"))),
            }
        })
    }

    async fn deliver(&self, reply: Reply, caller: &Caller) -> Option<Response> {
        let Handles { engine, publisher, .. } = &self.handles;
        let author = &caller.actor.author;
        match reply {
            Reply::Nothing => None,
            Reply::Line(line) => Some(Response::Done(line)),
            Reply::Card(mut card) => {
                // Whoever has given a command is looking, so its answer never rings.
                card.is_silent = true;
                self.put_in_view(&mut card, caller).await;
                let key = card.key.clone();
                publisher.tell(&author.service, *card, &caller.place).await;
                Some(Response::Shown(key))
            }
            Reply::Choices(mut choices) => {
                self.put_in_view(&mut choices.card, caller).await;
                let key = choices.card.key.clone();
                let offer = Event::Offer {
                    choices,
                    author: author.clone(),
                    place: caller.place.clone(),
                    message: caller.message.clone(),
                };
                Some(match engine.send(offer).await {
                    Ok(_) => Response::Shown(key),
                    Err(refusal) => Response::Notice(refusal.to_string()),
                })
            }
        }
    }

    /// A service that groups its cards shows only a session's own cards in that session's view.
    async fn put_in_view(&self, card: &mut Card, caller: &Caller) {
        if card.purpose == Purpose::Note {
            card.purpose = Purpose::Result;
        }
        if let Some(session) = &caller.session
            && caller.actor.capabilities.groups_by_topic
            && card.topic.is_none()
        {
            card.topic =
                self.handles.engine.session(session).await.and_then(|view| view.info.topic());
        }
    }

    async fn carry_out(&self, command: Command, caller: &Caller) -> Result<Reply> {
        let scope = &caller.actor.scope;
        // The commands that are not named here are checked once their folders are known.
        match &command {
            Command::Jobs | Command::Job(_) | Command::Log(_) => scope.require(Can::View, None)?,
            Command::Away(_)
            | Command::Here
            | Command::Run { .. }
            | Command::RunAnyway { .. }
            | Command::Snooze(_)
            | Command::Forget(_)
            | Command::Pause(_)
            | Command::Resume(_)
            | Command::StopRun(_) => scope.require(Can::All, None)?,
            _ => {}
        }
        match command {
            Command::Help => Ok(Reply::card(command::help())),
            Command::Board => {
                self.board.post(&caller.actor.author.service, &caller.place).await;
                Ok(Reply::Nothing)
            }
            Command::Away(is_away) => {
                let whereabouts = if is_away { Whereabouts::Away } else { Whereabouts::ByKeyboard };
                desk::set_whereabouts(&self.handles, whereabouts).await?;
                Ok(Reply::line(t!(if is_away { "away.on" } else { "away.off" })))
            }
            Command::Here => {
                let until = clock::now().unix + HERE_SECONDS;
                desk::set_whereabouts(&self.handles, Whereabouts::Here { until }).await?;
                Ok(Reply::line(t!("away.here")))
            }
            Command::New(text) => self.start(&text, false, caller).await,
            Command::NewInNewFolder(text) => self.start(&text, true, caller).await,
            Command::Focus(text) => self.focus(&text, caller).await,
            Command::Pipeline(id, verb) => self.act_on_pipeline(&id, verb, caller).await,
            Command::Continue(words) => self.list_old(&words, caller).await,
            Command::Reopen(id) => self.reopen(&id, caller).await,
            Command::Session { to, verb, argument } => {
                self.steer(&to, verb, &argument, caller).await
            }
            Command::Close(session) => self.close(&session, caller).await,
            Command::Answer { id, action, text } => {
                let tap = AnswerAttempt::Tap { id, action, text: Some(text), selected: Vec::new() };
                self.answer_with_text(tap, caller).await
            }
            Command::Notes(command) => self.act_on_notes(command, caller).await,
            Command::Tool(command) => self.act_on_tool(command, caller).await,
            Command::Transcribe => self.offer_voice_note(caller).await,
            Command::Review(review) => self.review(review, caller).await,
            Command::Pending => Ok(Reply::card(self.pending(scope).await)),
            Command::Show(key) => self.show(key, scope).await,
            Command::Audit => self.audit_trail(scope).await.map(Reply::card),
            Command::Rules => self.list_rules(scope).await.map(Reply::card),
            Command::Revoke(id) => self.revoke(&id, scope).await.map(Reply::card),
            Command::Jobs => self.list_jobs().await,
            Command::Job(job) => self.show_job(&job).await,
            Command::Run { job, after } => self.run_job(&job, after.as_deref()).await,
            Command::RunAnyway { job, after } => {
                self.scheduler.run_now(&job, Some(&after), true).await.map(Reply::Line)
            }
            Command::Snooze(text) => self.snooze(&text).await,
            Command::Forget(job) => self.scheduler.forget(&job).await.map(Reply::Line),
            Command::Pause(job) => self.set_paused(&job, true).await,
            Command::Resume(job) => self.set_paused(&job, false).await,
            Command::StopRun(run) => self.scheduler.stop(&run).await.map(Reply::Line),
            Command::Log(run) => self.show_log(&run).await,
        }
    }

    /// Adds the start or the closing of a session to the audit trail.
    async fn audit(
        &self,
        command: String,
        verdict: Verdict,
        session: &SessionInfo,
        caller: &Caller,
    ) {
        let decision = Decision {
            id: new_key(),
            author: caller.actor.author.clone(),
            answer: command,
            keys: Vec::new(),
            verdict: Some(verdict),
        };
        self.handles
            .engine
            .audit(AuditEntry::new(session, Channel::Command, t!("audit.command"), decision))
            .await;
    }
}
