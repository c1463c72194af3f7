//! What people do on a service, on its way to the engine or the desk.

use std::sync::Arc;
use std::time::Duration;

use bots::{Act, Event, Failure, MAX_FILE_BYTES, Message, MessageRef, Response, Upload};
use engine::chat::Place;
use engine::command::{Command, NOTICE_ID, Review, Verb, new_key, tag};
use engine::model::{Actor, Author};
use engine::{Edit, PAGE, Refusal, Request, Source};
use rust_i18n::t;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until};

use super::access::Access;
use super::{QUEUED_ACTS, ServiceTask};
use crate::clock;
use crate::config::Chat;
use crate::files::{self, Received};
use crate::runtime::commands::{Caller, CommandRequest};

const CODE_CHECK: Duration = Duration::from_secs(15);
/// A message that took longer than this to arrive has waited through downtime.
const MAX_AGE_SECONDS: i64 = 120;

/// A shorter outage is not worth an edit of each card.
const WARNING_DELAY: Duration = Duration::from_secs(3);

/// How long a card must have been there for text beside it to be meant for it.
const READING_TIME: Duration = Duration::from_secs(2);

enum Heard {
    Act(Actor, Box<Act>, oneshot::Sender<Response>),
    Deleted(MessageRef),
}

impl ServiceTask {
    pub(super) async fn hear_all(
        self: Arc<Self>,
        mut heard: mpsc::Receiver<Event>,
        mut access: Access,
    ) -> Option<Failure> {
        let (messages, commands) = (self.clone().lane(), self.clone().lane());
        let mut code_check = tokio::time::interval(CODE_CHECK);
        // When to warn the cards, and whether the service is out of hearing.
        let (mut warning_at, mut is_deaf) = (None, false);
        loop {
            let event = tokio::select! {
                event = heard.recv() => event?,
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
                Event::Deaf(failure) => {
                    self.handles.health.note(self.name, failure.to_string(), false);
                    if !std::mem::replace(&mut is_deaf, true) {
                        warning_at = Some(Instant::now() + WARNING_DELAY);
                    }
                    continue;
                }
                Event::Hearing => {
                    (warning_at, is_deaf) = (None, false);
                    self.change_outbox(|outbox| {
                        outbox.warn(None);
                        outbox.end_outage();
                    });
                    continue;
                }
                // It must not overtake the message itself.
                Event::Deleted(message) => {
                    _ = messages.try_send(Heard::Deleted(message));
                    continue;
                }
                Event::Act { person, act, respond } => (person, act, respond),
                _ => continue,
            };
            // People also talk to each other.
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
                    Actor { author, scope, capabilities: self.connector.capabilities() }
                }
                Err(notice) => {
                    _ = notice.map(|notice| respond.send(Response::Notice(notice)));
                    continue;
                }
            };
            // The page has a guard of its own, which also sees a card move.
            if let Act::Press { id, action, text: None, .. } = &act
                && self.name != PAGE
                && self.double_taps().is_too_soon(
                    &actor.author.user,
                    id,
                    action,
                    clock::now().steady,
                )
            {
                _ = respond.send(Response::Notice(t!("refusal.too_soon").into()));
                continue;
            }
            // Each kind keeps its order. A download or a command must not hold up an answer.
            let lane = match &act {
                Act::Press { id, .. } if id == NOTICE_ID => &commands,
                Act::Say(_) | Act::Edit(_) => &messages,
                _ => {
                    self.pass_on(Heard::Act(actor, Box::new(act), respond)).await;
                    continue;
                }
            };
            match lane.try_reserve() {
                Ok(room) => room.send(Heard::Act(actor, Box::new(act), respond)),
                Err(_) => _ = respond.send(Response::Notice(t!("refusal.too_fast").into())),
            }
        }
    }

    fn lane(self: Arc<Self>) -> mpsc::Sender<Heard> {
        let (lane, mut waiting) = mpsc::channel(QUEUED_ACTS);
        tokio::spawn(async move {
            while let Some(heard) = waiting.recv().await {
                self.pass_on(heard).await;
            }
        });
        lane
    }

    async fn pass_on(&self, heard: Heard) {
        let (actor, act, respond) = match heard {
            Heard::Act(actor, act, respond) => (actor, *act, respond),
            Heard::Deleted(message) => return drop(self.amend(&message, None).await),
        };
        _ = match self.act(actor, act).await {
            Ok(()) => return,
            Err(refusal @ Refusal::NeedsText) => {
                respond.send(Response::AskText(refusal.to_string()))
            }
            Err(refusal) => respond.send(Response::Notice(refusal.to_string())),
        };
    }

    /// `Err` is anything to tell the person.
    async fn act(&self, actor: Actor, act: Act) -> Result<(), Refusal> {
        if let Act::Say(Message { sent_at, .. }) | Act::Press { sent_at: Some(sent_at), .. } = act
            && clock::now().unix - sent_at > MAX_AGE_SECONDS
        {
            return Err(Refusal::notice(t!("refusal.late_reply")));
        }
        match act {
            Act::Press { id, action, spot, text, .. } if id == NOTICE_ID => {
                let mut command = Command::parse(&action)
                    .ok_or_else(|| Refusal::notice(t!("refusal.not_open")))?;
                if let Command::Review(Review::Note { text: note, .. }) = &mut command {
                    *note =
                        text.filter(|text| !text.trim().is_empty()).ok_or(Refusal::NeedsText)?;
                }
                let session = spot
                    .thread
                    .as_ref()
                    .filter(|_| self.name == PAGE)
                    .map(|thread| thread.0.clone());
                let place =
                    self.place_of(&spot, &actor.author.user).await.unwrap_or(Place::Asked(None));
                let caller = Caller {
                    actor,
                    place,
                    session,
                    key: new_key(),
                    files: Vec::new(),
                    message: None,
                };
                self.ask_desk(|done| CommandRequest::Chat { caller, command, done }).await
            }
            Act::Press { id, action, text, selected, .. } => {
                self.answer(actor, Request::Press { id, action, text, selected }).await
            }
            Act::Say(message) => self.read(actor, message).await,
            Act::Edit(message) => {
                let edit =
                    Edit { text: self.for_agent(&message), further_parts: message.further_parts };
                self.amend(&message.id, Some(edit)).await
            }
            _ => Ok(()),
        }
    }

    async fn amend(&self, message: &MessageRef, edit: Option<Edit>) -> Result<(), Refusal> {
        let source = self.source_id(message);
        self.ask_desk(|done| CommandRequest::Amended { source, edit, done }).await
    }

    fn source_id(&self, message: &MessageRef) -> String {
        format!("{} {}", self.name, message.0)
    }

    /// Marks around a secret would keep it from being masked, and a command takes none.
    fn for_agent(&self, Message { text, marked_up, .. }: &Message) -> String {
        let is_plain = !self.masker.find(text).is_empty()
            || text.strip_prefix('/').and_then(Command::parse).is_some();
        marked_up.as_ref().filter(|_| !is_plain).unwrap_or(text).clone()
    }

    /// A message is a command, or else an answer to a card, or else for an agent.
    async fn read(&self, actor: Actor, message: Message) -> Result<(), Refusal> {
        let card = self.key_of(message.reply_to.as_ref()).await;
        let session = self.session_of(&message).await;
        let for_agent = self.for_agent(&message);
        let source = self.source_of(&message, session.as_deref()).await;
        let Message { id, text, files, spot, sent_at, reply_to, .. } = message;
        let key = tag(&format!("{} {} {sent_at} {text}", self.name, id.0));
        let place = self.place_of(&spot, &actor.author.user).await;
        let is_elsewhere = place.is_none();
        let (place, message) =
            (place.unwrap_or(Place::Asked(None)), Some((source, for_agent.clone())));
        let mut caller = Caller { actor, place, session, key, files: Vec::new(), message };
        if let Some(session) = &caller.session {
            self.remember(&id, session).await;
        }
        let after_slash = text.strip_prefix('/').filter(|_| files.is_empty());
        let command = match (after_slash.and_then(Command::parse), card) {
            (Some(command), _) => command,
            _ if text.is_empty() && files.is_empty() => {
                let may_be_withheld = self.name == Chat::Discord.name() && !spot.is_direct;
                let words = if may_be_withheld { "refusal.unreadable" } else { "refusal.no_text" };
                return Err(Refusal::notice(t!(words)));
            }
            // To a text prompt, "/tmp" is an answer.
            (None, Some(key)) if files.is_empty() => {
                let request = Request::Reply { key: key.clone(), text, sent_at };
                return match self.answer(caller.actor.clone(), request).await {
                    Err(Refusal::Unclear(why)) => {
                        self.ask_back(caller, Some(key), for_agent, why).await
                    }
                    answered => answered,
                };
            }
            (None, _) if let Some(name) = after_slash.and_then(command_name) => {
                return Err(Refusal::notice(t!("help.unknown", name = name)));
            }
            (None, _) if caller.session.is_none() && !files.is_empty() => {
                return Err(Refusal::notice(t!("file.no_session")));
            }
            (None, _) => {
                if let Some(session) = caller.session.clone().filter(|_| files.is_empty()) {
                    let (open, is_read) = self.open_prompt(&session, sent_at);
                    // A reply to another message is not meant for the card.
                    let seen = open.clone().filter(|_| is_read && reply_to.is_none());
                    let remark = Request::Remark { session, seen, text, sent_at };
                    match self.answer(caller.actor.clone(), remark).await {
                        Err(Refusal::NotAnAnswer) => {}
                        Err(Refusal::Unclear(why)) => {
                            return self.ask_back(caller, open, for_agent, why).await;
                        }
                        answered => return answered,
                    }
                }
                for upload in files {
                    caller.files.push(self.download(upload).await?);
                }
                // Without a session, its first word must not be taken for a name.
                Command::on(caller.session.as_deref().unwrap_or(""), Verb::Say, &for_agent)
            }
        };
        self.ask_desk(|done| CommandRequest::Chat { caller, command, done }).await?;
        if is_elsewhere { Err(Refusal::notice(t!("answered_at_home"))) } else { Ok(()) }
    }

    /// Asks what the caller has meant. A reply to that question is another try at the prompt.
    async fn ask_back(
        &self,
        caller: Caller,
        prompt: Option<String>,
        text: String,
        why: String,
    ) -> Result<(), Refusal> {
        if let Some(prompt) = prompt {
            self.outbox().ask_back(caller.key.clone(), prompt);
        }
        self.ask_desk(|done| CommandRequest::Unclear { caller, text, why, done }).await
    }

    /// The key of the session's open card, and whether it could be read before `sent_at`.
    fn open_prompt(&self, session: &str, sent_at: i64) -> (Option<String>, bool) {
        let (outbox, now) = (self.outbox(), clock::now());
        let Some((key, shown_at)) = outbox.prompt_of(session) else { return (None, false) };
        let on_its_way = Duration::from_secs((now.unix - sent_at).max(0) as u64);
        (
            Some(key.to_owned()),
            shown_at.is_some_and(|at| at + READING_TIME + on_its_way <= now.steady),
        )
    }

    async fn source_of(&self, message: &Message, session: Option<&str>) -> Source {
        // Who replies to an older message of the session may not have read what came after it.
        let mut written_at = message.sent_at;
        if let Some((to, session)) = message.reply_to.as_ref().zip(session)
            && self
                .store
                .last_post(self.name, session)
                .await
                .is_ok_and(|last| last.is_some_and(|last| last != *to))
        {
            written_at = 0;
        }
        Source {
            id: self.source_id(&message.id),
            written_at,
            further_parts: message.further_parts,
            ..Source::default()
        }
    }

    async fn download(&self, upload: Upload) -> Result<Received, Refusal> {
        if upload.size > MAX_FILE_BYTES {
            return Err(Refusal::notice(files::too_large()));
        }
        let name = upload.name.clone();
        let content = self.connector.fetch(upload).await;
        Ok(Received {
            name,
            content: content
                .map_err(|cause| Refusal::notice(t!("file.not_fetched", cause = cause)))?,
        })
    }

    async fn answer(&self, actor: Actor, request: Request) -> Result<(), Refusal> {
        self.handles.answer(actor, request).await.map(drop)
    }

    async fn ask_desk(
        &self,
        errand: impl FnOnce(oneshot::Sender<Option<String>>) -> CommandRequest,
    ) -> Result<(), Refusal> {
        let (done, line) = oneshot::channel();
        _ = self.handles.errands.send(errand(done)).await;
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

/// The first word, if it looks like a command and not like a path.
fn command_name(after_slash: &str) -> Option<&str> {
    let word = after_slash.split(|c: char| c.is_whitespace() || c == '@').next()?;
    (!word.is_empty() && !word.contains(['/', '.'])).then_some(word)
}
