//! Takes what people do on a service, and passes it to the engine or runs it as a command.

use std::sync::Arc;
use std::time::Duration;

use bots::{Act, Event, Failure, Message, MessageRef, Response, Spot};
use engine::command::Command;
use engine::model::{Actor, Author, ChatMessage, Place};
use engine::secrets::Masked;
use engine::{AnswerAttempt, NOTICE_ID, Refusal, SessionId, new_key};
use rust_i18n::t;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until};

use super::access::Access;
use super::{QUEUED_ACTS, ServiceTask};
use crate::clock;
use crate::runtime::commands::Caller;

const CODE_CHECK_INTERVAL: Duration = Duration::from_secs(15);
/// A message that took longer than this to arrive has waited through downtime.
const MAX_AGE_SECONDS: i64 = 120;

/// How long an outage lasts before the cards warn of it. A shorter one is not worth the edits.
const WARNING_DELAY: Duration = Duration::from_secs(3);

/// A command that a person has given.
pub(super) struct CommandRequest {
    pub command: Command,
    pub caller: Caller,
    /// The command was given in a chat that others may read, so its reply goes to the usual chat.
    pub is_elsewhere: bool,
    /// It was picked on a card of choices.
    pub is_chosen: bool,
}

enum QueuedEvent {
    Act(Actor, Box<Act>, oneshot::Sender<Response>),
    Deleted(MessageRef),
}

impl ServiceTask {
    pub(super) async fn receive_all(
        self: Arc<Self>,
        mut events: mpsc::Receiver<Event>,
        mut access: Access,
    ) -> Option<Failure> {
        let messages = self.clone().queue();
        let commands = self.clone().queue();
        let mut code_check = tokio::time::interval(CODE_CHECK_INTERVAL);
        // This is when the cards get their warning, if the service still gets no events by then.
        let mut warning_at = None;
        let mut is_deaf = false;
        loop {
            let event = tokio::select! {
                event = events.recv() => event?,
                () = sleep_until(warning_at.unwrap_or_else(Instant::now)), if warning_at.is_some() => {
                    self.change_outbox(|outbox| outbox.warn(Some(t!("note.deaf").into())));
                    warning_at = None;
                    continue;
                }
                _ = code_check.tick() => {
                    access.offer_code();
                    continue;
                }
            };
            let (person, act, respond) = match event {
                Event::Ready { start_link } => {
                    tracing::info!("{} is connected", self.title());
                    access.ready(start_link);
                    continue;
                }
                Event::Disconnected(failure) => {
                    self.handles.health.note(self.name, failure.to_string(), false);
                    if !std::mem::replace(&mut is_deaf, true) {
                        warning_at = Some(Instant::now() + WARNING_DELAY);
                    }
                    continue;
                }
                Event::Connected => {
                    warning_at = None;
                    is_deaf = false;
                    self.change_outbox(|outbox| {
                        outbox.warn(None);
                        outbox.end_outage();
                    });
                    continue;
                }
                // A deletion goes through the queue, so that it cannot overtake its message.
                Event::Deleted(message) => {
                    _ = messages.try_send(QueuedEvent::Deleted(message));
                    continue;
                }
                Event::Act { person, act, respond } => (person, act, respond),
                _ => continue,
            };
            // A message that is not for the bot is ignored, since people also talk to each other.
            if let Act::Say(message) | Act::Edit(message) = &act
                && !message.is_addressed
                && self.session_of(message).await.is_none()
            {
                continue;
            }
            let actor = match access.admit(&person, &act).await {
                Ok(scope) => {
                    let author =
                        Author { service: self.name.into(), user: person.id, name: person.name };
                    Actor { author, scope, capabilities: self.capabilities }
                }
                Err(notice) => {
                    if let Some(notice) = notice {
                        self.tell(respond, notice);
                    }
                    continue;
                }
            };
            // A service that guards against double taps itself is trusted, since it also sees when
            // a card moves.
            if let Act::Press { id, action, text: None, .. } = &act
                && !self.capabilities.guards_double_taps
                && self.double_taps().is_too_soon(
                    &actor.author.user,
                    id,
                    action,
                    clock::now().steady,
                )
            {
                self.tell(respond, t!("refusal.too_soon"));
                continue;
            }
            // Commands and messages each keep their order in a queue of their own, so that a
            // download or a command cannot hold up an answer.
            let queue = match &act {
                Act::Press { id, .. } if id == NOTICE_ID => &commands,
                Act::Say(_) | Act::Edit(_) => &messages,
                _ => {
                    self.pass_on(QueuedEvent::Act(actor, Box::new(act), respond)).await;
                    continue;
                }
            };
            match queue.try_reserve() {
                Ok(room) => room.send(QueuedEvent::Act(actor, Box::new(act), respond)),
                Err(_) => self.tell(respond, t!("refusal.too_fast")),
            }
        }
    }

    fn queue(self: Arc<Self>) -> mpsc::Sender<QueuedEvent> {
        let (queue, mut waiting) = mpsc::channel(QUEUED_ACTS);
        tokio::spawn(async move {
            while let Some(incoming) = waiting.recv().await {
                self.pass_on(incoming).await;
            }
        });
        queue
    }

    async fn pass_on(self: &Arc<Self>, incoming: QueuedEvent) {
        let (actor, act, respond) = match incoming {
            QueuedEvent::Act(actor, act, respond) => (actor, *act, respond),
            QueuedEvent::Deleted(message) => return drop(self.amend(&message, None).await),
        };
        match self.act(actor, act).await {
            Ok(None) => {}
            Ok(Some(request)) if !request.command.is_slow() => self.run(request, respond).await,
            Ok(Some(request)) => {
                let room = self.slow_commands.clone().try_acquire_owned();
                // A choice has used up its card, so it must run. Only so many cards are open.
                if room.is_err() && !request.is_chosen {
                    return self.tell(respond, t!("refusal.too_fast"));
                }
                let task = self.clone();
                tokio::spawn(async move {
                    task.run(request, respond).await;
                    drop(room);
                });
            }
            Err(refusal @ Refusal::NeedsText) => {
                _ = respond.send(Response::AskText(refusal.to_string()))
            }
            Err(refusal) => self.tell(respond, refusal.to_string()),
        }
    }

    async fn run(&self, request: CommandRequest, respond: oneshot::Sender<Response>) {
        match self.commands.run(request.command, &request.caller).await {
            Some(Response::Done(line)) => _ = respond.send(Response::Done(self.mask(line))),
            Some(Response::Notice(line)) => self.tell(respond, line),
            _ if request.is_elsewhere => self.tell(respond, t!("answered_at_home")),
            Some(shown) => _ = respond.send(shown),
            None => {}
        }
    }

    fn tell(&self, respond: oneshot::Sender<Response>, line: impl Into<String>) {
        _ = respond.send(Response::Notice(self.mask(line.into())));
    }

    /// Every line for a person goes through here, because an error can quote anything.
    fn mask(&self, line: String) -> String {
        Masked::new(line, &self.handles.masker).into_inner()
    }

    /// Passes an answer to the engine at once, and gives a command back to be run.
    async fn act(&self, actor: Actor, act: Act) -> Result<Option<CommandRequest>, Refusal> {
        if let Act::Say(Message { sent_at, .. }) | Act::Press { sent_at: Some(sent_at), .. } = act
            && clock::now().unix - sent_at > MAX_AGE_SECONDS
        {
            return Err(Refusal::notice(t!("refusal.late_reply")));
        }
        match act {
            Act::Press { id, action, spot, text, .. } if id == NOTICE_ID => {
                let mut command = Command::parse(&action)
                    .ok_or_else(|| Refusal::notice(t!("refusal.not_open")))?;
                if let Some(place) = command.button_text() {
                    *place =
                        text.filter(|text| !text.trim().is_empty()).ok_or(Refusal::NeedsText)?;
                }
                Ok(Some(self.tapped(command, None, actor, &spot).await))
            }
            Act::Press { id, action, text, selected, spot, .. } => {
                let attempt = AnswerAttempt::Tap { id, action, text, selected };
                match self.commands.answer(actor.clone(), attempt).await?.command {
                    Some(chosen) => {
                        let request =
                            self.tapped(chosen.command, chosen.message, actor, &spot).await;
                        Ok(Some(CommandRequest { is_chosen: true, ..request }))
                    }
                    None => Ok(None),
                }
            }
            Act::Say(message) => self.read(actor, message).await,
            Act::Edit(message) => self.amend(&message.id, Some(&message)).await.map(|()| None),
            _ => Ok(None),
        }
    }

    async fn tapped(
        &self,
        command: Command,
        message: Option<ChatMessage>,
        actor: Actor,
        spot: &Spot,
    ) -> CommandRequest {
        let view = spot.thread.as_ref().filter(|_| self.capabilities.groups_by_topic);
        let caller = Caller {
            place: self.place_of(spot, &actor.author.user).await.unwrap_or(Place::Asked(None)),
            session: view.map(|thread| SessionId(thread.0.clone())),
            actor,
            key: new_key(),
            files: Vec::new(),
            message,
        };
        CommandRequest { command, caller, is_elsewhere: false, is_chosen: false }
    }
}
