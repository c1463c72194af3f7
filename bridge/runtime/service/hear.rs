//! What people do on a service, on its way to the engine or the desk.

use std::sync::Arc;
use std::time::Duration;

use bots::{Act, Event, Failure, MessageRef, Person, Response};
use rust_i18n::t;
use tokio::sync::{mpsc, oneshot};

use super::Link;
use crate::clock;
use crate::command::{Command, NOTICE_ID};
use crate::engine::{Actor, Refusal, Request};
use crate::runtime::access::Access;
use crate::runtime::desk::Errand;
use crate::runtime::hub::Call;

const CODE_CHECK: Duration = Duration::from_secs(15);
/// A message that took longer than this to arrive has waited through downtime.
const MAX_AGE_SECONDS: i64 = 120;

impl Link {
    pub(super) async fn hear_all(
        self: Arc<Self>,
        mut heard: mpsc::Receiver<Event>,
        mut access: Access,
    ) -> Option<Failure> {
        let mut code_check = tokio::time::interval(CODE_CHECK);
        loop {
            let event = tokio::select! {
                event = heard.recv() => event?,
                _ = code_check.tick() => {
                    access.offer_code();
                    continue;
                }
            };
            match event {
                Event::Ready { start_link } => {
                    tracing::info!("{} is connected", self.title());
                    access.ready(start_link);
                }
                Event::Act { person, act, respond } => match access.admit(&person, &act).await {
                    // Taps keep their order. A reply or a command may have to wait, and must not hold them up.
                    Ok(()) if matches!(&act, Act::Press { id, .. } if id != NOTICE_ID) => {
                        self.clone().pass_on(person, act, respond).await
                    }
                    Ok(()) => _ = tokio::spawn(self.clone().pass_on(person, act, respond)),
                    Err(Some(notice)) => _ = respond.send(Response::Notice(notice)),
                    Err(None) => {}
                },
                _ => {}
            }
        }
    }

    async fn pass_on(
        self: Arc<Self>,
        person: Person,
        act: Act,
        respond: oneshot::Sender<Response>,
    ) {
        if let Err(Refusal(response)) = self.act(person, act).await {
            _ = respond.send(response);
        }
    }

    /// `Err` is anything to tell the person.
    async fn act(&self, person: Person, act: Act) -> Result<(), Refusal> {
        if let Act::Say { sent_at, .. } | Act::Press { sent_at: Some(sent_at), .. } = act
            && clock::now().unix - sent_at > MAX_AGE_SECONDS
        {
            return Err(Refusal::notice(t!("refusal.late_reply")));
        }
        let request = match act {
            Act::Press { id, action, .. } if id == NOTICE_ID => return self.command(&action).await,
            Act::Press { id, action, text, selected, .. } => {
                Request::Press { id, action, text, selected }
            }
            Act::Say { text, reply_to, sent_at, .. } => {
                match (self.key_of(reply_to.as_ref()).await, text.strip_prefix('/')) {
                    // To a text prompt, "/tmp" is an answer.
                    (Some(key), _) => Request::Reply { key, text, sent_at },
                    (None, Some(command)) => return self.command(command).await,
                    (None, None) if reply_to.is_some() => {
                        return Err(Refusal::notice(t!("refusal.not_open")));
                    }
                    (None, None) => return Err(Refusal::notice(t!("refusal.not_a_reply"))),
                }
            }
            _ => return Ok(()),
        };
        let (taken, answer) = oneshot::channel();
        let actor = Actor { service: self.name, user: person.id, name: person.name };
        _ = self.inlets.calls.send(Call::Request { actor, request, taken }).await;
        answer.await.map_or(Ok(()), |taken| taken.map(drop))
    }

    async fn command(&self, text: &str) -> Result<(), Refusal> {
        let command = Command::parse(text).ok_or_else(|| Refusal::notice(t!("command.help")))?;
        let (done, line) = oneshot::channel();
        _ = self.inlets.errands.send(Errand::Chat { service: self.name, command, done }).await;
        line.await.ok().flatten().map_or(Ok(()), |line| Err(Refusal::notice(line)))
    }

    async fn key_of(&self, message: Option<&MessageRef>) -> Option<String> {
        let message = message?;
        let known = || self.outbox().key_of(message).map(str::to_owned);
        if known().is_none() {
            drop(self.sending.lock().await);
        }
        known()
    }
}
